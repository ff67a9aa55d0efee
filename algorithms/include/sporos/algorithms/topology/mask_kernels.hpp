// What the topology operations share: kernels over a grid's bricks that switch whole masks on, or pick them to go.
#pragma once

#include <sporos/containers/traversal/activation.hpp>

namespace sporos::detail {

// Calls f(a bit of the brick that starts at `origin`, the cell that it is an image of) for each of the brick's cells.
// start_piece(first cell, whether it is across a seam) comes before each run of them in one brick, and may return false
// to skip it.
template <class Tree, class Start, class F>
SPOROS_INLINE void for_each_image_of(const Topology<Tree>& tree, const Coord<Tree::rank>& origin,
                                     const Start& start_piece, const F& f) {
  using Brick = BrickOf<Tree>;
  using Point = Coord<Tree::rank>;
  tree.for_each_piece(
      {origin, origin + Brick::extents()}, Brick::extents(), [&](const auto& piece, const Point& shift) {
        if (!start_piece(tree.shifted(piece.lo, shift), shift != Point())) return;
        Brick::for_each_point(
            piece, [&](const Point& c) { f(static_cast<unsigned>(Brick::index(c - origin)), tree.shifted(c, shift)); });
      });
}

template <class Tree>
SPOROS_INLINE MaskOf<Tree> own_active_mask(const Topology<Tree>& tree, const Coord<Tree::rank>& origin) {
  const uint32_t brick = tree.find_brick(origin);
  if constexpr (Topology<Tree>::has_leaf_masks) {
    return MaskOf<Tree>::load(tree.template mask_word<Topology<Tree>::leaf>(brick, 0));
  } else {
    return brick == 0 ? MaskOf<Tree>{} : MaskOf<Tree>::inside(origin, tree.domain);
  }
}

template <class Tree>
SPOROS_HOST_NOINLINE SPOROS_FUNCTION MaskOf<Tree> active_mask_of_image(const Topology<Tree>& tree,
                                                                       Coord<Tree::rank> origin) {
  if (!tree.crosses(tree.ragged, {origin, origin + BrickOf<Tree>::extents()}))
    return own_active_mask(tree, tree.wrap(origin));
  MaskOf<Tree> cells;
  uint32_t brick = 0;
  for_each_image_of(
      tree, origin, [&](const auto& first, bool /*is_image*/) { return (brick = tree.find_brick(first)) != 0; },
      [&](unsigned bit, const auto& c) { cells.words[bit / 64] |= uint64_t{tree.is_active_in(brick, c)} << bit % 64; });
  return cells;
}

// The active cells of the brick that starts at `origin`, in a kernel that activates none.
template <class Tree>
SPOROS_INLINE MaskOf<Tree> active_mask(const Topology<Tree>& tree, const Coord<Tree::rank>& origin) {
  if (tree.crosses(tree.periodic, {origin, origin + BrickOf<Tree>::extents()})) [[unlikely]] {
    return active_mask_of_image(tree, origin);
  }
  return own_active_mask(tree, origin);
}

// Activates those of the cells that are in the domain. Returns their brick, or 0 if there are none.
template <class Tree>
SPOROS_INLINE uint32_t activate_mask(const Activator<Tree>& tree, const Coord<Tree::rank>& origin, MaskOf<Tree> cells) {
  if (!cells.any()) return 0;
  cells = cells & MaskOf<Tree>::inside(origin, tree.domain);
  const uint32_t brick = cells.any() ? tree.make_brick(origin) : 0;
  if (brick == 0) return 0;
  tree.prefetch_mask(brick);
  static_for<MaskOf<Tree>::count>([&](int w) { tree.activate_word(brick, w, cells.words[w]); });
  return brick;
}

template <class Tree>
SPOROS_HOST_NOINLINE SPOROS_FUNCTION void activate_across_seams(const Activator<Tree>& tree, Coord<Tree::rank> origin,
                                                                const MaskOf<Tree>& cells) {
  if (!tree.crosses(tree.ragged, {origin, origin + BrickOf<Tree>::extents()})) {
    activate_mask(tree, tree.wrap(origin), cells);
    return;
  }
  uint32_t brick = 0;
  for_each_image_of(
      tree, origin, [&](const auto& /*first*/, bool is_image) { return brick = 0, is_image; },
      [&](unsigned bit, const auto& c) {
        if ((cells.words[bit / 64] >> bit % 64 & 1) == 0 || !tree.domain.contains(c)) return;
        if (brick == 0) brick = tree.make_brick(c);
        tree.activate_in(brick, c);
      });
}

// The others: activates the cells that these are images of.
template <class Tree>
SPOROS_INLINE void activate_images(const Activator<Tree>& tree, const Coord<Tree::rank>& origin,
                                   const MaskOf<Tree>& cells) {
  if (tree.crosses(tree.periodic, {origin, origin + BrickOf<Tree>::extents()}) && cells.any()) [[unlikely]] {
    activate_across_seams(tree, origin, cells);
  }
}

template <class Tree, class Choose>
struct SelectMasks {
  BricksOf<Tree> bricks;
  Choose choose;
  uint64_t* selection;

  SPOROS_INLINE void operator()(int64_t n) const {
    prefetch_to_write(selection + int64_t{bricks.entries[n].node} * MaskOf<Tree>::count);
    bricks.store(n, choose(bricks.origin(n)), selection);
  }
};

// deactivate_if, where choose(origin) gives the mask of a brick's cells that go.
template <class Grid, class Choose>
void deactivate_masks(std::string_view label, const Grid& grid, const Choose& choose) {
  using Tree = typename Grid::tree_type;
  const Selection selection = grid.storage().select(Tree::shape.leaf());
  const auto bricks = listed_bricks(grid);
  parallel_for(label, RangePolicy(grid.space(), 0, bricks.count),
               SelectMasks<Tree, Choose>{bricks, choose, selection.words});
  grid.storage().remove(selection);
}

[[noreturn]] inline void throw_outside_domain(const GridStorage& grid, const Box<4>& box, int rank,
                                              std::string_view label) {
  throw DomainError(std::string(label) + ": the cells " + to_string(box, rank) + " reach outside the domain of grid '" +
                    grid.label() + "', " + to_string(grid.arrays().domain, rank));
}

// The copies of a lattice, laid out from 0, that a box overlaps.
template <class Lattice>
SPOROS_INLINE Box<Lattice::rank> copies_in(const Box<Lattice::rank>& box) {
  return {Lattice::quotient(box.lo), Lattice::quotient(box.hi - Lattice::Point::all(1)) + Lattice::Point::all(1)};
}

// Kernels on `grid` are about to read `other`.
template <class Grid, class Other>
void prepare_to_read(const Grid& grid, const Other& other) {
  static_assert(Grid::rank == Other::rank && std::same_as<typename Grid::memory_space, typename Other::memory_space>,
                "the two grids need the same rank and memory space; deep_copy moves a view between spaces");
  other.storage().refresh();
  if (grid.storage().space() != other.storage().space()) wait(other.space());
}

}  // namespace sporos::detail

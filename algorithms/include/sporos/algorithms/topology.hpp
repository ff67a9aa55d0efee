// Set operations on the active cells of grids, and changes of resolution. The first grid is the one that changes, and
// the two may have different trees.
#pragma once

#include <sporos/algorithms/detail/mask_kernels.hpp>
#include <sporos/algorithms/morphology.hpp>

namespace sporos {
namespace detail {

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

template <int R>
int64_t saturating_volume(const Box<R>& box) {
  double volume = 1;
  for (int axis = 0; axis < R; ++axis) volume *= static_cast<double>(box.hi[axis]) - box.lo[axis];
  return static_cast<int64_t>(min(volume, 0x1p62));
}

template <class Tree>
struct ActivateBox {
  using Brick = BrickOf<Tree>;

  Activator<Tree> tree;
  Box<Tree::rank> box;
  Box<Tree::rank> bricks = copies_in<Brick>(box);

  SPOROS_INLINE void operator()(int64_t n) const {
    Coord<Tree::rank> place = bricks.lo;
    static_for<Tree::rank>([&](int k) SPOROS_ALWAYS_INLINE {
      const int axis = Brick::nth_fastest(k);
      const int64_t extent = int64_t{bricks.hi[axis]} - bricks.lo[axis];
      place[axis] += static_cast<int>(n % extent);
      n /= extent;
    });
    activate_mask(tree, place * Brick::extents(), MaskOf<Tree>::inside(place * Brick::extents(), box));
  }
};

// The cells that a box covers once each cell is cut into `finer` parts, and `coarser` of those are joined.
template <int R>
SPOROS_INLINE Box<R> rescale(const Box<R>& box, const Coord<R>& finer, const Coord<R>& coarser) {
  const auto scaled = [&](const Coord<R>& c, int axis) { return saturate(int64_t{c[axis]} * finer[axis]); };
  return {Coord<R>::from([&](int axis) { return floor_div(scaled(box.lo, axis), coarser[axis]); }),
          Coord<R>::from(
              [&](int axis) { return floor_div(max(scaled(box.hi, axis), INT32_MIN + 1) - 1, coarser[axis]) + 1; })};
}

// Activates the cells that the active cells of a source brick cover at another scale.
template <class Tree, class SourceTree>
struct ActivateRescaled {
  using Point = Coord<Tree::rank>;
  using Brick = BrickOf<Tree>;
  using SourceBrick = BrickOf<SourceTree>;

  ListedBricks<SourceTree> sources;
  Activator<Tree> tree;
  Point finer;
  Point coarser;

  SPOROS_INLINE void operator()(int64_t n) const {
    const Point origin = sources.origin(n);
    if constexpr (std::same_as<Brick, SourceBrick>) {
      if (finer == coarser) {
        activate_mask(tree, origin, sources.mask(n));
        return;
      }
    }
    const Box<Tree::rank> source{origin, origin + SourceBrick::extents()};
    const Box<Tree::rank> image = intersection(rescale(source, finer, coarser), tree.domain);
    if (image.empty() || !sources.mask(n).any()) return;
    const bool is_full = !(~sources.mask(n)).any();
    Brick::for_each_point(copies_in<Brick>(image), [&](const Point& place) {
      const Point start = place * Brick::extents();
      activate_mask(tree, start, is_full ? MaskOf<Tree>::inside(start, image) : covered(n, source, start, image));
    });
  }

 private:
  // The part of the image in the brick that begins at `start`.
  SPOROS_INLINE MaskOf<Tree> covered(int64_t n, const Box<Tree::rank>& source, const Point& start,
                                     const Box<Tree::rank>& image) const {
    const Box<Tree::rank> target = intersection(image, {start, start + Brick::extents()});
    const Box<Tree::rank> feeding = intersection(rescale(target, coarser, finer), source);
    // What the k-th feeding cell of each axis covers. This takes the divisions out of the loop over the cells.
    Box<Tree::rank> covers[SourceBrick::longest_extent()];
    for (int k = 0; k < SourceBrick::longest_extent(); ++k) {
      const Point c = Point::from([&](int axis) { return min(feeding.lo[axis] + k, feeding.hi[axis] - 1); });
      const Box<Tree::rank> box = intersection(rescale<Tree::rank>({c, c + Point::all(1)}, finer, coarser), target);
      covers[k] = {box.lo - start, box.hi - start};
    }
    const uint64_t* active = sources.masks + n * SourceBrick::words();
    MaskOf<Tree> cells;
    SourceBrick::for_each_point(feeding, [&](const Point& c) {
      const auto from = static_cast<unsigned>(SourceBrick::index(c - source.lo));
      if ((active[from / 64] >> from % 64 & 1) == 0) return;
      const Point k = c - feeding.lo;
      Brick::for_each_point({Point::from([&](int axis) { return covers[k[axis]].lo[axis]; }),
                             Point::from([&](int axis) { return covers[k[axis]].hi[axis]; })},
                            [&](const Point& place) {
                              const auto bit = static_cast<unsigned>(Brick::index(place));
                              cells.words[bit / 64] |= uint64_t{1} << bit % 64;
                            });
    });
    return cells;
  }
};

template <class Grid, class Source>
void activate_rescaled(std::string_view label, const Grid& grid, const Source& source, const Coord<Grid::rank>& finer,
                       const Coord<Grid::rank>& coarser) {
  using Tree = typename Grid::tree_type;
  if (const Coord<Grid::rank> factors = finer * coarser;
      !Box<Grid::rank>{Coord<Grid::rank>::all(1), Coord<Grid::rank>::all(coord_limit + 1)}.contains(factors)) {
    throw DomainError(std::string(label) + ": the factors " + to_string(to_rank<4>(factors), Grid::rank) +
                      " must be from 1 to 2^30");
  }
  prepare_to_read(grid, source);
  // Each source cell must cover some cell of the domain. Only a fine cell that overhangs an odd edge may be left out.
  const Box<Grid::rank> allowed = grid.domain().empty() ? grid.domain() : rescale(grid.domain(), coarser, finer);
  if (!allowed.encloses(source.domain()) && source.active_count() > 0) {
    const Box<Grid::rank> used = source.bounding_box();
    if (!allowed.encloses(used))
      throw_outside_domain(grid.storage(), to_rank<4>(rescale(used, finer, coarser)), Grid::rank, label);
  }
  const ListedBricks<typename Source::tree_type> sources(source.storage());
  parallel_activate(
      label, grid, sources.count,
      ActivateRescaled<Tree, typename Source::tree_type>{sources, Activator<Tree>(grid.storage()), finer, coarser});
}

// The cells that are active in another grid, or those that are not.
template <class Tree, class OtherTree>
struct CellsOfOther {
  Topology<OtherTree> other;
  bool are_active;

  SPOROS_INLINE MaskOf<Tree> operator()(const Coord<Tree::rank>& origin) const {
    const MaskOf<Tree> active = active_mask(other, origin);
    return are_active ? active : ~active;
  }
  SPOROS_INLINE bool operator()(const Cell<Tree>& cell) const {
    return other.is_active_in(other.find_brick(cell.coord()), cell.coord()) == are_active;
  }
};

template <class Grid, class Other>
void remove_cells_of(std::string_view label, const Grid& grid, const Other& other, bool are_active) {
  using Tree = typename Grid::tree_type;
  using OtherTree = typename Other::tree_type;
  prepare_to_read(grid, other);
  const CellsOfOther<Tree, OtherTree> chosen{Topology<OtherTree>(other.storage().arrays()), are_active};
  if constexpr (std::same_as<BrickOf<Tree>, BrickOf<OtherTree>>) {
    deactivate_masks(label, grid, chosen);
  } else {
    deactivate_if(label, ActivePolicy(grid), chosen);
  }
}

// One factor for all axes, or one for each.
template <int R>
struct Factors {
  Factors(int factor) : values(Coord<R>::all(factor)) {}
  Factors(const Coord<R>& factors) : values(factors) {}
  template <class... I>
    requires(R > 1 && CoordParts<R, I...>)
  Factors(I... factors) : values(factors...) {}

  Coord<R> values;
};

}  // namespace detail

// Throws DomainError, and changes nothing, if the box reaches outside the domain.
template <class Tree, class Space>
void activate(const SparseGrid<Tree, Space>& grid, const Box<Tree::rank>& box) {
  if (!Coord<Tree::rank>::on_every_axis([&](int axis) { return box.lo[axis] <= box.hi[axis]; })) {
    throw DomainError("sporos::activate: the box " + detail::to_string(box) + " has lo above hi");
  }
  if (box.empty()) return;
  if (!grid.domain().encloses(box))
    detail::throw_outside_domain(grid.storage(), detail::to_rank<4>(box), Tree::rank, "sporos::activate");
  // A box that is too large fails here, at once.
  grid.reserve(
      detail::saturating_volume(detail::copies_in<typename detail::Level<Tree, Tree::shape.block_level()>::Span>(box)));
  const detail::ActivateBox<Tree> kernel{detail::Activator<Tree>(grid.storage()), box};
  parallel_activate("sporos::activate", grid, detail::saturating_volume(kernel.bricks), kernel);
}

// The union. Throws DomainError, and changes nothing, if `other` has cells outside the domain.
template <class Tree, class Space, class OtherTree, class OtherSpace>
void activate(const SparseGrid<Tree, Space>& grid, const SparseGrid<OtherTree, OtherSpace>& other) {
  detail::activate_rescaled("sporos::activate", grid, other, Coord<Tree::rank>::all(1), Coord<Tree::rank>::all(1));
}

// Removes, as deactivate_if does, the cells that are inactive in `other`.
template <class Tree, class Space, class OtherTree, class OtherSpace>
void intersect(const SparseGrid<Tree, Space>& grid, const SparseGrid<OtherTree, OtherSpace>& other) {
  detail::remove_cells_of("sporos::intersect", grid, other, false);
}

// Removes, as deactivate_if does, the cells that are active in `other`.
template <class Tree, class Space, class OtherTree, class OtherSpace>
void subtract(const SparseGrid<Tree, Space>& grid, const SparseGrid<OtherTree, OtherSpace>& other) {
  detail::remove_cells_of("sporos::subtract", grid, other, true);
}

// Activates floor_div(c, factors) in `coarse` for each active c of `fine`.
template <class Tree, class Space, class FineTree, class FineSpace>
void coarsen(const SparseGrid<Tree, Space>& coarse, const SparseGrid<FineTree, FineSpace>& fine,
             const std::type_identity_t<detail::Factors<Tree::rank>>& factors) {
  detail::activate_rescaled("sporos::coarsen", coarse, fine, Coord<Tree::rank>::all(1), factors.values);
}

// Activates each c of `fine`'s domain for which floor_div(c, factors) is active in `coarse`.
template <class Tree, class Space, class CoarseTree, class CoarseSpace>
void refine(const SparseGrid<Tree, Space>& fine, const SparseGrid<CoarseTree, CoarseSpace>& coarse,
            const std::type_identity_t<detail::Factors<Tree::rank>>& factors) {
  detail::activate_rescaled("sporos::refine", fine, coarse, factors.values, Coord<Tree::rank>::all(1));
}

}  // namespace sporos

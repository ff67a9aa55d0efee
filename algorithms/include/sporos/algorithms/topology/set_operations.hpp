// Set operations on the active cells of grids, and changes of resolution. The first grid is the one that changes, and
// the two may have different trees.
#pragma once

#include <sporos/algorithms/topology/activate_listed.hpp>
#include <sporos/algorithms/topology/morphology.hpp>
#include <sporos/algorithms/topology/rescale.hpp>

namespace sporos {
namespace detail {

template <int R>
int64_t saturating_volume(const Box<R>& box) {
  return static_cast<int64_t>(min(volume_of(box), 0x1p62));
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
    const MaskOf<Tree> cells = MaskOf<Tree>::inside(place * Brick::extents(), box);
    activate_mask(tree, place * Brick::extents(), cells);
    activate_images(tree, place * Brick::extents(), cells);
  }
};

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
    return static_cast<bool>(other.find(cell.coord())) == are_active;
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
void activate(const SparseGrid<Tree, Space>& grid, const Box<Tree::rank>& given) {
  Box<Tree::rank> box = given;
  if (!Coord<Tree::rank>::on_every_axis([&](int axis) { return box.lo[axis] <= box.hi[axis]; })) {
    throw DomainError("sporos::activate: the box " + detail::to_string(box) + " has lo above hi");
  }
  if (box.empty()) return;
  const Box<Tree::rank> domain = grid.domain();
  if (domain.empty() || !detail::to_rank<Tree::rank>(grid.storage().arrays().with_images()).encloses(box))
    detail::throw_outside_domain(grid.storage(), detail::to_rank<4>(box), Tree::rank, "sporos::activate");
  for (int axis = 0; axis < Tree::rank; ++axis) {
    if (int64_t{box.hi[axis]} - box.lo[axis] < int64_t{domain.hi[axis]} - domain.lo[axis]) continue;
    box.lo[axis] = domain.lo[axis];
    box.hi[axis] = domain.hi[axis];
  }
  // A box that is too large fails here, at once.
  grid.reserve(
      detail::saturating_volume(detail::copies_in<typename detail::Level<Tree, Tree::shape.block_level()>::Span>(box)));
  const detail::ActivateBox<Tree> kernel{detail::Activator<Tree>(grid.storage()), box};
  parallel_activate("sporos::activate", grid, detail::saturating_volume(kernel.bricks), kernel);
}

// Activates each Coord of a View in the grid's memory. As in a kernel, one outside the domain is a DomainError, and the
// others are activated all the same.
template <class Tree, class Space, detail::DenseView Coords>
void activate(const SparseGrid<Tree, Space>& grid, const Coords& coords) {
  using Kernel = detail::ActivateListed<SparseGrid<Tree, Space>, Coords>;
  static_assert(Coords::rank() == 1 && std::same_as<typename Coords::non_const_value_type, Coord<Tree::rank>> &&
                    std::same_as<typename Coords::memory_space, typename SparseGrid<Tree, Space>::memory_space>,
                "activate takes a View<Coord*> of the grid's rank, in its memory space");
  parallel_activate("sporos::activate", grid, detail::ceil_div(static_cast<int64_t>(coords.size()), Kernel::stretch),
                    Kernel{detail::Activator<Tree>(grid.storage()), coords});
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

// A level set's interior as it is now, from inside a kernel.
#pragma once

#include <sporos/openvdb/detail/side_watch.hpp>
#include <sporos/openvdb/detail/solid.hpp>

namespace sporos::detail {

// Nothing tells the host that a view's values have changed, and a kernel cannot rebuild a Solid. So this starts from
// the Solid that it was given, and casts its rays through the view itself.
template <class T, class Grid>
class LiveSolid {
  using Tree = typename Grid::tree_type;
  using Field = SparseView<T, Grid>;
  using Root = Level<Tree, 0>;
  static constexpr bool has_sparse_root = Root::kind == LevelKind::hash || Root::kind == LevelKind::pointer;

 public:
  LiveSolid(const Field& view, const Solid<typename Grid::memory_space>& solid)
      : solid_(solid), interior_(solid.set_of(solid.interior)), surface_(solid.set_of(solid.surface)) {
    if (!solid.is_known()) return;
    const Grid grid = view.grid();
    bounds_ = grid.bounding_box();
    sides_ = SideWatch<T, Grid>(view);
    watch_ = ChangeWatch(grid.storage());
    root_children_ = grid.storage().arrays().nodes[0].supply.counts;
    old_root_children_ = grid.storage().snapshot().lists[0].count;
  }

  SPOROS_INLINE bool is_known() const { return interior_.words != nullptr; }
  SPOROS_INLINE T value() const { return static_cast<T>(solid_.value); }
  SPOROS_INLINE const CellSet& old_interior() const { return interior_; }

  // For an unset cell.
  SPOROS_INLINE bool contains(const Grid& grid, const Field& view, const Coord<3>& c, bool was) const {
    return sides_.saw_none(view) ? was : vote(grid, view, c, was);
  }

 private:
  SPOROS_FUNCTION bool vote(const Grid& grid, const Field& view, const Coord<3>& c, bool was) const {
    const bool has_same_cells = !watch_.saw_switch();
    const Box<3> cells = has_same_cells ? bounds_ : grid.domain();
    if (!was && !cells.contains(c)) return false;
    const Box<3> bounds = within_reach(cells, c);
    const auto look = [&](int axis, int step) { return cast(grid, view, bounds, c, axis, step); };
    // Most samples are outside, and any one ray meets a band that has closed around its cell.
    if (!was && has_same_cells && look(2, 1).side <= 0) return false;
    return is_interior(was, solid_.votes_needed, look);
  }

  // A sparse root's domain may be too large to cross. But a band that encloses c, and keeps n children of the root away
  // from it, takes more than n * n of them.
  SPOROS_INLINE Box<3> within_reach(const Box<3>& box, [[maybe_unused]] const Coord<3>& c) const {
    if constexpr (has_sparse_root) {
      const int64_t children = max(old_root_children_, load_published(&root_children_->taken));
      int64_t n = 2;
      while (n * n < children) n *= 2;
      const auto end = [&](int axis, int64_t step) {
        const int64_t place = c[axis] + step * n * Root::Span::extents()[axis];
        return static_cast<int>(max<int64_t>(box.lo[axis], min<int64_t>(place, box.hi[axis])));
      };
      return {Coord<3>::from([&](int axis) { return end(axis, -1); }),
              Coord<3>::from([&](int axis) { return end(axis, 1); })};
    } else {
      return box;
    }
  }

  SPOROS_FUNCTION Sight cast(const Grid& grid, const Field& view, const Box<3>& bounds, Coord<3> c, int axis,
                             int step) const {
    // The steps that leave an aligned stretch of this length.
    const auto to_leave = [&](int length) {
      const int place = c[axis] - floor_div(c[axis], length) * length;
      return step > 0 ? length - place : place + 1;
    };
    c[axis] = step > 0 ? max(c[axis], bounds.lo[axis]) : min(c[axis], bounds.hi[axis] - 1);
    bool lost_surface = false;
    while (bounds.contains(c)) {
      const int empty = empty_length(grid, c, axis);
      const int8_t side = empty > 1 ? int8_t{0} : side_of(view(c), view.data()[0]);
      if (side != 0) return {side, (side > 0) != interior_.contains(c), lost_surface};
      const CellSet::Part part = surface_.part_at(c);
      lost_surface = lost_surface || surface_.contains(part, c);
      c[axis] += step * min(to_leave(empty), part.link == CellSet::none ? to_leave(part.side) : 1);
    }
    return {0, false, lost_surface};
  }

  // The length of the missing node at c, or 1.
  SPOROS_INLINE static int empty_length(const Grid& grid, const Coord<3>& c, int axis) {
    if constexpr (has_sparse_root) {
      if (grid.tree().template descend<0, 1, true>(0, c) == 0) return Root::Span::extents()[axis];
    }
    return grid.tree().find_brick(c) == 0 ? BrickOf<Tree>::extents()[axis] : 1;
  }

  Solid<typename Grid::memory_space> solid_;
  CellSet interior_, surface_;
  Box<3> bounds_;  // Of the cells that were active.
  ChangeWatch watch_;
  SideWatch<T, Grid> sides_;
  const SupplyCounts* root_children_ = nullptr;
  int64_t old_root_children_ = 0;
};

}  // namespace sporos::detail

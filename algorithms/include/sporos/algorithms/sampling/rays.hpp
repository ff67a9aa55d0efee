// The active cells along a ray. Cell c fills [c - 0.5, c + 0.5) on each axis, as it does for sample_nearest.
#pragma once

#include <sporos/algorithms/sampling/ray_walk.hpp>
#include <sporos/containers/fields/sparse_grid.hpp>
#include <sporos/containers/storage/change_watch.hpp>
#include <sporos/core/dispatch/signature.hpp>
#include <sporos/core/math/vec.hpp>
#include <sporos/core/memory/copy.hpp>

namespace sporos {

// The points origin + t * direction, in cells, for t from t_min to t_max. The direction may have any length.
template <std::floating_point Real, int R>
struct Ray {
  Vec<Real, R> origin;
  Vec<Real, R> direction;
  Real t_min = 0;
  Real t_max = static_cast<Real>(__builtin_huge_val());

  SPOROS_INLINE Vec<Real, R> at(Real t) const { return origin + t * direction; }
};

// Made on the host, and captured by kernels. It notes where the active cells are, so tracing throws once they change.
template <class Grid>
class RayTracer {
  static constexpr int rank = Grid::rank;
  using Tree = typename Grid::tree_type;
  using Space = typename Grid::execution_space;
  using Walk = detail::RayWalk<rank>;
  using Brick = detail::BrickOf<Tree>;
  static constexpr int leaf = Tree::shape.leaf();
  static constexpr bool is_hashed = detail::Level<Tree, 0>::kind == detail::LevelKind::hash;

 public:
  RayTracer() = default;

  explicit RayTracer(const Grid& grid)
      : tree_(grid.storage().arrays()),
        grid_(grid.shared_storage()),
        bounds_(bounds_of(grid)),
        changes_(grid.storage()) {
    if constexpr (is_hashed) {
      const detail::List roots = grid_->snapshot().lists[0];
      roots_ = View<detail::ListEntry*, Space>(grid.label() + "_ray_roots", roots.count);
      deep_copy(roots_, View<const detail::ListEntry*, Space>(roots.entries, roots.count));
    }
  }

  // Calls f(cell, t_enter, t_exit) for each active cell that the ray passes through, in order. If f returns true the
  // ray stops there, and so does this return true. f may also return nothing.
  template <class Real, class Function>
  SPOROS_INLINE bool trace(const Ray<Real, rank>& ray, const Function& f) const {
    detail::require_accessible<Space>();
    detail::require(!changes_.saw_switch(), "a RayTracer was used after its grid's cells changed: make a new one");
    size_t misses = 0;
    int64_t steps = 0;
    for (Walk walk(ray, bounds_); !walk.is_over();) {
      const Coord<rank> own = tree_.wrap(walk.cell());
      Box<rank> box;
      const uint32_t brick = descend<0>(0, own, box);
      if (tree_.periodic != 0) [[unlikely]] {
        detail::require(++steps < most_steps || detail::is_finite(ray.t_max),
                        "a ray goes round a periodic grid for ever: give it a t_max");
        box = intersection(box, tree_.domain);
        box = {walk.cell() - (own - box.lo), walk.cell() + (box.hi - own)};
      }
      if (brick != 0) {
        if (cross_brick<Real>(walk, brick, box, f)) return true;
        misses = 0;
        continue;
      }
      walk.skip(box);
      // No level is above a Hash<> root's children, so a long gap is crossed by searching them, once that is cheaper.
      if (is_hashed && tree_.periodic == 0 && ++misses > roots_.size() && !walk.is_over()) {
        jump_to_next_root(walk);
        misses = 0;
      }
    }
    return false;
  }

 private:
  static constexpr int64_t most_steps = 1 << 20;

  static Box<rank> bounds_of(const Grid& grid) {
    const Box<rank> cells = grid.bounding_box();
    return cells.empty() ? cells : detail::Seams<rank>{cells, grid.periodic().axes()}.with_images();
  }

  // The brick that holds c and its box; or 0, and the box of the largest empty node that holds c.
  template <int L>
  SPOROS_INLINE uint32_t descend(uint32_t node, const Coord<rank>& c, Box<rank>& box) const {
    using Level = detail::Level<Tree, L>;
    uint32_t child = 0;
    bool is_empty = false;
    if constexpr (Level::kind == detail::LevelKind::hash) {
      child = tree_.hash.find(tree_.root_key(c));
      is_empty = child == 0;
    } else {
      const uint32_t index = tree_.template child_index<L>(c);
      child = tree_.template child<L>(node, index);
      if constexpr (Level::kind == detail::LevelKind::pointer) is_empty = child == 0;
      if constexpr (Level::kind == detail::LevelKind::bitmasked) is_empty = !tree_.template is_set<L>(node, index);
    }
    if constexpr (L + 1 < leaf) {
      if (!is_empty) return descend<L + 1>(child, c, box);
    } else if constexpr (Level::kind == detail::LevelKind::dense && detail::Topology<Tree>::has_leaf_masks) {
      is_empty = has_no_cells(child);
    }
    box.lo = Level::Span::quotient(c) * Level::Span::extents();
    box.hi = box.lo + Level::Span::extents();
    return is_empty ? 0 : child;
  }

  SPOROS_INLINE bool has_no_cells(uint32_t brick) const {
    uint64_t any = 0;
    for (int w = 0; w < Brick::words(); ++w)
      any |= detail::load_published(tree_.template mask_word<leaf>(brick, 0) + w);
    return any == 0;
  }

  template <class Real, class Function>
  SPOROS_INLINE bool cross_brick(Walk& walk, uint32_t brick, const Box<rank>& box, const Function& f) const {
    do {
      const Cell<Tree> cell = tree_.find_in(brick, tree_.wrap(walk.cell()));
      const detail::Interval spent = walk.step();
      if (!cell || spent.empty()) continue;
      const auto enter = walk.template on_ray<Real>(spent.begin);
      const auto exit = walk.template on_ray<Real>(spent.end);
      if constexpr (std::is_void_v<decltype(f(cell, enter, exit))>) {
        detail::call<Space>(f, cell, enter, exit);
      } else if (detail::call<Space>(f, cell, enter, exit)) {
        return true;
      }
    } while (!walk.is_over() && box.contains(walk.cell()));
    return false;
  }

  // Only to a child that the ray has yet to enter: inside one, it just walks on.
  SPOROS_INLINE void jump_to_next_root(Walk& walk) const {
    Box<rank> next;
    double soonest = detail::endless;
    for (size_t n = 0; n < roots_.size(); ++n) {
      const Coord<rank> origin = detail::to_rank<rank>(roots_(n).origin);
      const Box<rank> box = intersection(bounds_, {origin, origin + detail::Level<Tree, 0>::Span::extents()});
      if (box.contains(walk.cell())) return;
      const detail::Interval time = walk.time_in(box);
      if (box.empty() || time.empty() || time.begin >= soonest) continue;
      soonest = time.begin;
      next = box;
    }
    if (next.empty()) return walk.stop();
    walk.jump_to(soonest, next);
  }

  detail::Topology<Tree> tree_;
  detail::Shared<detail::GridStorage> grid_;
  Box<rank> bounds_;
  detail::ChangeWatch changes_;
  View<detail::ListEntry*, Space> roots_;  // Of a Hash<> root only.
};

}  // namespace sporos

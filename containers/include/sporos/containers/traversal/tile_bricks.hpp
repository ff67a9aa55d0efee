// Where in the views the cells of a tile are, for a group that needs only a box of them.
#pragma once

#include <sporos/containers/traversal/halo.hpp>

namespace sporos::detail {

// Part of a group's scratch. A box is counted from the first cell of the middle brick.
template <class Tree, class Geometry>
class TileBricks {
  using Brick = BrickOf<Tree>;
  using Point = Coord<Tree::rank>;

 public:
  // The group needs a barrier after it.
  template <class Group>
  SPOROS_INLINE void find(const Group& group, const Topology<Tree>& tree, const Point& origin,
                          const Box<Tree::rank>& box) {
    group.for_each(Geometry::Around::volume(), [&](int k) SPOROS_ALWAYS_INLINE {
      bricks_[k] = part_in(k, box).empty() ? 0 : tree.find_brick(origin + Geometry::step(k) * Brick::extents());
    });
  }

  // The group calls f(index in the tile, index in the views) for each cell of the box.
  template <class Group, class F>
  SPOROS_INLINE void for_each(const Group& group, const Topology<Tree>& tree, const Point& origin,
                              const Box<Tree::rank>& box, const F& f) const {
    if (tree.crosses(tree.periodic, {origin + box.lo, origin + box.hi})) [[unlikely]] {
      return Geometry::for_each_image(group, tree, origin, box, f);
    }
    if constexpr (Group::is_one_thread) {
      for (int k = 0; k < Geometry::Around::volume(); ++k) {
        const int64_t first = first_cell(k) - Brick::index(Geometry::step(k) * Brick::extents());
        Geometry::for_each_cell(group, part_in(k, box), [&](const Point& c) SPOROS_ALWAYS_INLINE {
          f(Geometry::tile_index(c), first + Brick::index(c));
        });
      }
    } else {  // In one loop, so that the threads do not wait for memory once for each brick.
      group.for_each(Geometry::Padded::volume(), [&](int i) SPOROS_ALWAYS_INLINE {
        const Point c = Geometry::Padded::point(i) + Geometry::tile_cells().lo;
        if (box.contains(c))
          f(i, first_cell(Geometry::neighbour(Brick::quotient(c))) + Brick::index(Brick::remainder(c)));
      });
    }
  }

 private:
  SPOROS_INLINE int64_t first_cell(int k) const { return int64_t{bricks_[k]} * Brick::volume(); }
  SPOROS_INLINE static Box<Tree::rank> part_in(int k, const Box<Tree::rank>& box) {
    const Point shift = Geometry::step(k) * Brick::extents();
    return intersection(box, {shift, shift + Brick::extents()});
  }

  uint32_t bricks_[Geometry::Around::volume()];
};

}  // namespace sporos::detail

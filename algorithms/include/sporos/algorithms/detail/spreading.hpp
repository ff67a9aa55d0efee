// The cells that a shape reaches from those of a brick, by shifts of whole masks.
#pragma once

#include <sporos/algorithms/detail/mask_kernels.hpp>

namespace sporos::detail {

// Where a brick's cells reach with the offsets from Lo to Hi: on every axis at once, or on one at a time.
template <class Brick, int Lo, int Hi, bool OneAxis>
struct Spreading {
  using Mask = BrickMask<Brick>;

  // The part that lands in the brick `steps` away.
  SPOROS_INLINE static Mask into(const Mask& cells, const typename Brick::Point& steps) {
    const bool stays = steps == typename Brick::Point();
    Mask reached = OneAxis ? Mask{} : cells;
    static_for<Brick::rank>([&](auto axis) SPOROS_ALWAYS_INLINE {
      if constexpr (OneAxis) {
        if (stays || steps[axis] != 0) reached = reached | along<decltype(axis)::value>(cells, steps[axis]);
      } else {
        reached = along<decltype(axis)::value>(reached, steps[axis]);
      }
    });
    return reached;
  }

 private:
  template <int Axis>
  SPOROS_INLINE static Mask along(const Mask& cells, int step) {
    constexpr int extent = Brick::extents()[Axis];
    constexpr int first_step = floor_div(Lo, extent);
    Mask reached;
    static_for<ceil_div(Hi, extent) - first_step + 1>([&](auto n) SPOROS_ALWAYS_INLINE {
      constexpr int known_step = first_step + decltype(n)::value;
      if (step != known_step) return;
      static_for<Hi - Lo + 1>([&](auto k) SPOROS_ALWAYS_INLINE {
        reached = reached | cells.template moved<Axis, Lo + decltype(k)::value - known_step * extent>();
      });
    });
    return reached;
  }
};

template <class Shape>
inline constexpr bool is_star = !Shape::has_direction(Coord<2>(1, 1));

// Calls f(steps) for each brick that the shape reaches; unrolled where they are few, as they are for a star.
template <class Brick, class Shape, class F>
SPOROS_INLINE void for_each_reached(const F& f) {
  using Geometry = Halo<Brick, Shape>;
  if constexpr (is_star<Shape>) {
    Geometry::for_each_neighbour([&](int n) SPOROS_ALWAYS_INLINE { f(Geometry::step(n)); });
  } else {
    SPOROS_NO_UNROLL
    for (int n = 0; n < Geometry::Around::volume(); ++n) f(Geometry::step(n));
  }
}

// Activates the cells of the domain that are at an offset of the shape from these cells of a brick.
template <class Shape, class Tree>
SPOROS_INLINE void activate_around(const Activator<Tree>& tree, const Coord<Tree::rank>& origin,
                                   const MaskOf<Tree>& cells) {
  using Brick = BrickOf<Tree>;
  for_each_reached<Brick, Shape>([&](const Coord<Tree::rank>& steps) SPOROS_ALWAYS_INLINE {
    activate_mask(tree, origin + steps * Brick::extents(),
                  Spreading<Brick, Shape::lo, Shape::hi, is_star<Shape>>::into(cells, steps));
  });
}

}  // namespace sporos::detail

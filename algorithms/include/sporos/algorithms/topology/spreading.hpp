// The cells that a shape reaches from those of a brick, by shifts of whole masks.
#pragma once

#include <sporos/algorithms/topology/mask_kernels.hpp>

namespace sporos::detail {

// Where a brick's cells reach with the offsets of the shape, or with their opposites.
template <class Brick, class Shape, bool Mirrored = false>
struct Spreading {
  using Mask = BrickMask<Brick>;
  using Point = typename Brick::Point;

  // The part that lands in the brick `steps` away.
  SPOROS_INLINE static Mask into(const Mask& cells, const Point& steps) {
    const bool stays = steps == Point();
    if constexpr (!is_star<Shape> && !is_window<Shape>) return by_taps(cells, steps);
    Mask reached = is_star<Shape> ? Mask{} : cells;
    static_for<Brick::rank>([&](auto axis) SPOROS_ALWAYS_INLINE {
      if constexpr (is_star<Shape>) {
        if (stays || steps[axis] != 0) reached = reached | along<decltype(axis)::value>(cells, steps[axis]);
      } else {
        reached = along<decltype(axis)::value>(reached, steps[axis]);
      }
    });
    return reached;
  }

  // All that lands in one brick, where cells_at(steps) gives the cells of the brick that far from it. It is asked once
  // for each brick that can reach this one, or be reached from it.
  template <class CellsAt>
  SPOROS_INLINE static Mask from_around(const CellsAt& cells_at) {
    if constexpr (is_star<Shape>) {
      Mask reached = into(cells_at(Point()), Point());
      static_for<Brick::rank>([&](auto axis) SPOROS_ALWAYS_INLINE {
        static_for<2 * farthest(decltype(axis)::value)>([&](int n) SPOROS_ALWAYS_INLINE {
          Point steps;
          steps[axis] = n % 2 == 0 ? n / 2 + 1 : -n / 2 - 1;
          reached = reached | along<decltype(axis)::value>(cells_at(steps), -steps[axis]);
        });
      });
      return reached;
    } else if constexpr (is_window<Shape>) {
      return from_box<Brick::rank - 1>(cells_at, Point());
    } else {
      Mask reached;
      for_each_step([&](const Point& steps) { reached = reached | by_taps(cells_at(steps), -steps); });
      return reached;
    }
  }

  // Calls f(steps) for each brick that can reach this one, or be reached from it.
  template <class F>
  SPOROS_INLINE static void for_each_step(const F& f) {
    const Point most = Point::from([](int axis) { return farthest(axis); });
    Brick::for_each_point({-most, most + Point::all(1)}, [&](const Point& steps) {
      if (Shape::has_direction(steps) || Shape::has_direction(-steps)) f(steps);
    });
  }

 private:
  static constexpr int lo = Mirrored ? -Shape::hi : Shape::lo;
  static constexpr int hi = Mirrored ? -Shape::lo : Shape::hi;

  // In bricks.
  SPOROS_INLINE static constexpr int farthest(int axis) { return ceil_div(max(-lo, hi), Brick::extents()[axis]); }

  // A box spreads along one axis after another, so a row of bricks is joined before it moves along the next.
  template <int N, class CellsAt>
  SPOROS_INLINE static Mask from_box(const CellsAt& cells_at, Point steps) {
    if constexpr (N < 0) {
      return cells_at(steps);
    } else {
      constexpr int axis = Brick::nth_fastest(Brick::rank - 1 - N);
      Mask reached;
      SPOROS_NO_UNROLL
      for (steps[axis] = -farthest(axis); steps[axis] <= farthest(axis); ++steps[axis]) {
        reached = reached | along<axis>(from_box<N - 1>(cells_at, steps), -steps[axis]);
      }
      return reached;
    }
  }

  // A shape with no pattern spreads by one offset at a time.
  SPOROS_HOST_NOINLINE SPOROS_FUNCTION static Mask by_taps(const Mask& cells, const Point& steps) {
    using Own = Taps<Shape, Brick::rank>;
    Mask reached = steps == Point() ? cells : Mask{};
    SPOROS_NO_UNROLL
    for (int tap = 0; tap < Own::count; ++tap) {
      const Point distance = (Mirrored ? -Own::offset(tap) : Own::offset(tap)) - steps * Brick::extents();
      if (!Box<Brick::rank>{Point::all(1) - Brick::extents(), Brick::extents()}.contains(distance)) continue;
      Mask moved = cells;
      static_for<Brick::rank>([&](auto axis) SPOROS_ALWAYS_INLINE {
        constexpr int own = decltype(axis)::value;
        for (int left = distance[own]; left > 0; --left) moved = moved.template moved<own, 1>();
        for (int left = distance[own]; left < 0; ++left) moved = moved.template moved<own, -1>();
      });
      reached = reached | moved;
    }
    return reached;
  }

  template <int Axis>
  SPOROS_INLINE static Mask along(const Mask& cells, int step) {
    constexpr int extent = Brick::extents()[Axis];
    constexpr int first_step = floor_div(lo, extent);
    Mask reached;
    static_for<ceil_div(hi, extent) - first_step + 1>([&](auto n) SPOROS_ALWAYS_INLINE {
      constexpr int known_step = first_step + decltype(n)::value;
      if (step != known_step) return;
      static_for<hi - lo + 1>([&](auto k) SPOROS_ALWAYS_INLINE {
        reached = reached | cells.template moved<Axis, lo + decltype(k)::value - known_step * extent>();
      });
    });
    return reached;
  }
};

}  // namespace sporos::detail

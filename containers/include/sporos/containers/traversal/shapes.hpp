// Sets of offsets around a cell, for stencils and for particles' footprints. They work in any rank.
#pragma once

#include <sporos/containers/tree/coord.hpp>

namespace sporos {

// The offsets from Lo to Hi, both included, on every axis. Window<0, 1> is the corners of a cell.
template <int Lo, int Hi>
struct Window {
  static_assert(Lo <= 0 && Hi >= 0,
                "a shape holds its centre: write Window<Lo, Hi> with Lo <= 0 <= Hi, or a radius >= 0");
  static constexpr int lo = Lo;
  static constexpr int hi = Hi;

  // Whether the shape extends in this direction, given as an offset of any length.
  template <int R>
  SPOROS_INLINE static constexpr bool has_direction(const Coord<R>& /*offset*/) {
    return true;
  }
};

// The offsets up to Radius on every axis: 27 for Cube<1> in 3-D.
template <int Radius>
struct Cube : Window<-Radius, Radius> {};

// The offsets up to Radius along one axis at a time: 7 for Star<1> in 3-D.
template <int Radius>
struct Star : Window<-Radius, Radius> {
  template <int R>
  SPOROS_INLINE static constexpr bool has_direction(const Coord<R>& offset) {
    int moved = 0;
    detail::static_for<R>([&](int axis) SPOROS_ALWAYS_INLINE { moved += int{offset[axis] != 0}; });
    return moved <= 1;
  }
};

namespace detail {

template <class Shape>
constexpr void require_shape() {
  static_assert(requires { Shape::has_direction(Coord<1>()); }, "give a shape, such as Star<1>{} or Cube<2>{}");
}

// With no loop or branch, so that for a constant offset it folds away before the compiler judges the user's loop.
template <class Shape, int R>
SPOROS_INLINE constexpr bool in_shape(const Coord<R>& offset) {
  bool is_inside = Shape::has_direction(offset);
  static_for<R>([&](int axis) SPOROS_ALWAYS_INLINE {
    is_inside &=
        static_cast<unsigned>(offset[axis]) - static_cast<unsigned>(Shape::lo) <= unsigned{Shape::hi - Shape::lo};
  });
  return is_inside;
}

}  // namespace detail
}  // namespace sporos

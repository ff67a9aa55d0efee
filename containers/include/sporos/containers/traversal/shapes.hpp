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

constexpr int floor_root(int n) {
  int root = 0;
  while ((root + 1) * (root + 1) <= n) ++root;
  return n < 0 ? -1 : root;
}

template <int... Values>
inline constexpr int least_or_zero = [] {
  int least = 0;
  ((least = min(least, Values)), ...);
  return least;
}();

}  // namespace detail

// The offsets whose squared length is at most N: 19 for Ball<2> in 3-D.
template <int N>
struct Ball : Window<-detail::floor_root(N), detail::floor_root(N)> {
  template <int R>
  SPOROS_INLINE static constexpr bool has_direction(const Coord<R>& offset) {
    return contains(Coord<R>::from([&](int axis) SPOROS_ALWAYS_INLINE { return int{offset[axis] != 0}; }));
  }
  template <int R>
  SPOROS_INLINE static constexpr bool contains(const Coord<R>& offset) {
    unsigned squares = 0;
    detail::static_for<R>([&](int axis) SPOROS_ALWAYS_INLINE {
      squares += static_cast<unsigned>(offset[axis]) * static_cast<unsigned>(offset[axis]);
    });
    return squares <= unsigned{N};
  }
};

template <int... Steps>
struct Offset {
  static constexpr int lo = detail::least_or_zero<Steps...>;
  static constexpr int hi = -detail::least_or_zero<-Steps...>;
  SPOROS_INLINE static constexpr Coord<sizeof...(Steps)> coord() { return {Steps...}; }
};

// The centre and the listed offsets, as in Offsets<Offset<1, 0>, Offset<0, 1>>.
template <class... Listed>
struct Offsets : Window<detail::least_or_zero<Listed::lo...>, -detail::least_or_zero<-Listed::hi...>> {
  template <int R>
  SPOROS_INLINE static constexpr bool has_direction(const Coord<R>& offset) {
    const auto leads_there = [&](const Coord<R>& listed) SPOROS_ALWAYS_INLINE {
      return Coord<R>::on_every_axis([&](int axis) { return offset[axis] == 0 || offset[axis] * listed[axis] > 0; });
    };
    return (leads_there(detail::to_rank<R>(Listed::coord())) || ... || (offset == Coord<R>()));
  }
  template <int R>
  SPOROS_INLINE static constexpr bool contains(const Coord<R>& offset) {
    return ((offset == Listed::coord()) || ... || (offset == Coord<R>()));
  }
};

namespace detail {

template <class Shape>
inline constexpr bool is_star = false;
template <int Radius>
inline constexpr bool is_star<Star<Radius>> = true;
template <class Shape>
inline constexpr bool is_window = std::same_as<Shape, Window<Shape::lo, Shape::hi>>;
template <int Radius>
inline constexpr bool is_window<Cube<Radius>> = true;

template <class Shape>
constexpr void require_shape() {
  static_assert(requires { Shape::has_direction(Coord<1>()); }, "give a shape, such as Star<1>{} or Cube<2>{}");
}

// With no loop or branch, so that for a constant offset it folds away before the compiler judges the user's loop.
template <class Shape, int R>
SPOROS_INLINE constexpr bool in_shape(const Coord<R>& offset) {
  bool is_inside = true;
  if constexpr (is_star<Shape> || is_window<Shape>) {
    is_inside = Shape::has_direction(offset);
  } else {
    is_inside = Shape::contains(offset);
  }
  static_for<R>([&](int axis) SPOROS_ALWAYS_INLINE {
    is_inside &=
        static_cast<unsigned>(offset[axis]) - static_cast<unsigned>(Shape::lo) <= unsigned{Shape::hi - Shape::lo};
  });
  return is_inside;
}

template <int R, int Most>
struct TapList {
  int count = 0;
  Coord<R> offsets[Most] = {};
};

template <int R, class Shape>
constexpr auto list_taps(Shape /*shape*/) {
  constexpr int width = Shape::hi - Shape::lo + 1;
  constexpr int volume = width * (R > 1 ? width : 1) * (R > 2 ? width : 1) * (R > 3 ? width : 1);
  TapList<R, volume> list;
  for (int n = 0; n < volume; ++n) {
    Coord<R> offset;
    for (int axis = R - 1, left = n; axis >= 0; --axis, left /= width) offset[axis] = Shape::lo + left % width;
    if (in_shape<Shape>(offset)) list.offsets[list.count++] = offset;
  }
  return list;
}

template <int R, class... Listed>
constexpr TapList<R, sizeof...(Listed)> list_taps(Offsets<Listed...> /*shape*/) {
  return {sizeof...(Listed), {Listed::coord()...}};
}

}  // namespace detail

// The offsets of a shape, by number: as they were listed, or else in rising order.
template <class Shape, int R>
struct Taps {
  static constexpr int count = detail::list_taps<R>(Shape{}).count;

  SPOROS_INLINE static constexpr Coord<R> offset(int tap) {
    SPOROS_ON_HOST(return list.offsets[tap];)
    constexpr auto own = list;  // A device cannot reach the member.
    return own.offsets[tap];
  }
  // The number of the offset that points the other way, or -1.
  SPOROS_INLINE static constexpr int opposite(int tap) {
    if (-Shape::lo == Shape::hi && offset(count - 1 - tap) == -offset(tap)) return count - 1 - tap;
    int other = count - 1;
    while (other >= 0 && offset(other) != -offset(tap)) --other;
    return other;
  }

  // Calls f(offset) for each. They are constants, so that a test of one in f folds away.
  template <class F>
  SPOROS_INLINE static void for_each(const F& f) {
    detail::static_for<count>([&](auto tap) SPOROS_ALWAYS_INLINE {
      constexpr Coord<R> constant = offset(decltype(tap)::value);
      f(constant);
    });
  }

 private:
  static constexpr auto list = detail::list_taps<R>(Shape{});
};

}  // namespace sporos

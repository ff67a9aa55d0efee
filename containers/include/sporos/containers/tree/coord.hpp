// Positions and boxes, in cells.
#pragma once

#include <sporos/core/math/floating.hpp>
#include <sporos/core/math/integers.hpp>
#include <sporos/core/math/vec.hpp>

#include <concepts>
#include <utility>

namespace sporos {

// Rounds towards minus infinity. The divisor must be positive.
SPOROS_INLINE constexpr int floor_div(int n, int divisor) { return n < 0 ? ~(~n / divisor) : n / divisor; }

namespace detail {

// A value that an int cannot hold must land outside every domain, not wrap around into one.
template <std::integral Integer>
SPOROS_INLINE constexpr int saturate(Integer value) {
  if constexpr (sizeof(Integer) < sizeof(int) || std::same_as<Integer, int>) {
    return value;
  } else if constexpr (std::is_signed_v<Integer>) {
    return static_cast<int>(max<Integer>(INT32_MIN, min<Integer>(value, INT32_MAX)));
  } else {
    return static_cast<int>(min<Integer>(value, INT32_MAX));
  }
}

}  // namespace detail

template <int R>
class Coord {
  static_assert(R >= 1 && R <= 4, "a Coord has 1 to 4 axes");

 public:
  static constexpr int rank = R;

  constexpr Coord() = default;

  template <std::integral... Integers>
    requires(sizeof...(Integers) == R)
  SPOROS_INLINE constexpr Coord(Integers... values) : values_{detail::saturate(values)...} {}

  // The coordinate whose value on each axis is f(axis).
  template <class F>
  SPOROS_INLINE static constexpr Coord from(const F& f) {
    return from(f, std::make_integer_sequence<int, R>{});
  }
  SPOROS_INLINE static constexpr Coord all(int value) {
    return from([value](int /*axis*/) { return value; });
  }

  SPOROS_INLINE constexpr int& operator[](int axis) { return values_[axis]; }
  SPOROS_INLINE constexpr const int& operator[](int axis) const { return values_[axis]; }

  // For structured bindings.
  template <size_t Axis>
  SPOROS_INLINE constexpr int& get() & {
    return values_[Axis];
  }
  template <size_t Axis>
  SPOROS_INLINE constexpr int get() const& {
    return values_[Axis];
  }

  friend SPOROS_INLINE constexpr Coord operator+(const Coord& a, const Coord& b) {
    return from([&](int axis) { return a[axis] + b[axis]; });
  }
  friend SPOROS_INLINE constexpr Coord operator-(const Coord& a, const Coord& b) {
    return from([&](int axis) { return a[axis] - b[axis]; });
  }
  friend SPOROS_INLINE constexpr Coord operator*(const Coord& a, const Coord& b) {
    return from([&](int axis) { return a[axis] * b[axis]; });
  }
  friend SPOROS_INLINE constexpr Coord operator*(const Coord& a, int b) { return a * all(b); }
  friend SPOROS_INLINE constexpr Coord operator*(int a, const Coord& b) { return all(a) * b; }
  friend SPOROS_INLINE constexpr Coord operator-(const Coord& a) { return Coord() - a; }
  SPOROS_INLINE constexpr Coord& operator+=(const Coord& b) { return *this = *this + b; }
  SPOROS_INLINE constexpr Coord& operator-=(const Coord& b) { return *this = *this - b; }

  friend SPOROS_INLINE constexpr bool operator==(const Coord& a, const Coord& b) {
    return on_every_axis([&](int axis) { return a[axis] == b[axis]; });
  }
  // Lexicographic, for sorting and for std::map.
  friend SPOROS_INLINE constexpr bool operator<(const Coord& a, const Coord& b) {
    int axis = 0;
    while (axis < R - 1 && a[axis] == b[axis]) ++axis;
    return a[axis] < b[axis];
  }

  // Whether f(axis) holds for all axes. It tests them all, which spares branches.
  template <class F>
  SPOROS_INLINE static constexpr bool on_every_axis(const F& f) {
    bool holds = true;
    detail::static_for<R>([&](int axis) { holds &= f(axis); });
    return holds;
  }
  // The same with a branch for each axis, which is the shorter where the answer is seldom no.
  template <class F>
  SPOROS_INLINE static constexpr bool likely_on_every_axis(const F& f) {
    bool holds = true;
    detail::static_for<R>([&](int axis) { holds = holds && __builtin_expect(f(axis), true); });
    return holds;
  }

 private:
  template <class F, int... Axes>
  SPOROS_INLINE static constexpr Coord from(const F& f, std::integer_sequence<int, Axes...> /*axes*/) {
    return {f(Axes)...};
  }

  int values_[R] = {};
};

template <std::integral... Integers>
Coord(Integers...) -> Coord<sizeof...(Integers)>;

template <int R>
SPOROS_INLINE constexpr Coord<R> floor_div(const Coord<R>& c, const std::type_identity_t<Coord<R>>& divisors) {
  return Coord<R>::from([&](int axis) { return floor_div(c[axis], divisors[axis]); });
}

template <int R>
SPOROS_INLINE constexpr Coord<R> floor_div(const Coord<R>& c, int divisor) {
  return floor_div(c, Coord<R>::all(divisor));
}

namespace detail {

template <std::floating_point T>
SPOROS_INLINE int floor_to_int(T x) {
  constexpr T far = T{1.5} * (1 << 30);
  return floor_in_range(input_or(is_within(x, far), x, far));
}

}  // namespace detail

// The cell at or below a position. A component that is NaN, or too far away, gives one outside every domain.
template <std::floating_point T, int R>
SPOROS_INLINE Coord<R> floor_coord(const Vec<T, R>& position) {
  return Coord<R>::from([&](int axis) SPOROS_ALWAYS_INLINE { return detail::floor_to_int(position[axis]); });
}

// The cells from `lo` up to, but not including, `hi`.
template <int R>
struct Box {
  Coord<R> lo;
  Coord<R> hi;

  SPOROS_INLINE constexpr bool contains(const Coord<R>& c) const {
    return Coord<R>::on_every_axis([&](int axis) { return lo[axis] <= c[axis] && c[axis] < hi[axis]; });
  }
  template <std::integral... Integers>
    requires(sizeof...(Integers) == R)
  SPOROS_INLINE constexpr bool contains(Integers... c) const {
    return contains(Coord<R>(c...));
  }
  // Whether all of the other box is inside this one.
  SPOROS_INLINE constexpr bool encloses(const Box& box) const {
    return Coord<R>::on_every_axis([&](int axis) { return lo[axis] <= box.lo[axis] && box.hi[axis] <= hi[axis]; });
  }

  SPOROS_INLINE constexpr bool empty() const {
    return !Coord<R>::on_every_axis([&](int axis) { return lo[axis] < hi[axis]; });
  }

  friend SPOROS_INLINE constexpr bool operator==(const Box& a, const Box& b) { return a.lo == b.lo && a.hi == b.hi; }
};

template <int R>
SPOROS_INLINE constexpr Box<R> intersection(const Box<R>& a, const Box<R>& b) {
  return {Coord<R>::from([&](int axis) { return detail::max(a.lo[axis], b.lo[axis]); }),
          Coord<R>::from([&](int axis) { return detail::min(a.hi[axis], b.hi[axis]); })};
}

namespace detail {

// Code that is compiled once for all ranks works on 4 axes, with one cell on those that the grid lacks.
template <int To, int From>
SPOROS_INLINE constexpr Coord<To> to_rank(const Coord<From>& c, int padding = 0) {
  return Coord<To>::from([&](int axis) { return axis < From ? c[axis] : padding; });
}

template <int To, int From>
SPOROS_INLINE constexpr Box<To> to_rank(const Box<From>& box) {
  return {to_rank<To>(box.lo), to_rank<To>(box.hi, 1)};
}

// In floating point, because it may be up to 2^124.
template <int R>
constexpr double volume_of(const Box<R>& box) {
  double volume = 1;
  for (int axis = 0; axis < R; ++axis) volume *= static_cast<double>(box.hi[axis]) - box.lo[axis];
  return volume;
}

// Coordinates lie in [-coord_limit, coord_limit).
inline constexpr int coord_limit = 1 << 30;

template <int R, class... Integers>
concept CoordParts = sizeof...(Integers) == R && (std::integral<Integers> && ...);

}  // namespace detail
}  // namespace sporos

template <int R>
struct std::tuple_size<sporos::Coord<R>> : std::integral_constant<std::size_t, R> {};

template <std::size_t Axis, int R>
struct std::tuple_element<Axis, sporos::Coord<R>> {
  using type = int;
};

// Index arithmetic on a box whose extents are compile-time constants.
#pragma once

#include <sporos/containers/tree/tree_shape.hpp>

namespace sporos::detail {

template <int N>
inline constexpr int log2_of = 1 + log2_of<N / 2>;
template <>
inline constexpr int log2_of<1> = 0;

template <bool ColumnMajor, int... Extents>
struct Lattice {
  static constexpr int rank = sizeof...(Extents);
  static constexpr bool column_major = ColumnMajor;
  using Point = Coord<rank>;

  SPOROS_INLINE static constexpr Point extents() { return {Extents...}; }
  SPOROS_INLINE static constexpr int volume() { return (Extents * ...); }
  SPOROS_INLINE static constexpr int longest_extent() {
    int longest = 0;
    ((longest = max(longest, Extents)), ...);
    return longest;
  }
  SPOROS_INLINE static constexpr int words() { return ceil_div(volume(), 64); }
  SPOROS_INLINE static constexpr int nth_fastest(int n) { return ColumnMajor ? n : rank - 1 - n; }

  // The distance in memory between neighbours along the n-th fastest axis.
  SPOROS_INLINE static constexpr int stride(int n) {
    return index(Point::from([n](int axis) SPOROS_ALWAYS_INLINE { return axis == nth_fastest(n) ? 1 : 0; }));
  }

  // Points are adjacent in memory along this axis.
  SPOROS_INLINE static constexpr int row_axis() {
    int n = 0;
    while (n < rank - 1 && extents()[nth_fastest(n)] == 1) ++n;
    return nth_fastest(n);
  }
  // A run is a row, or an equal part of a long one: the length of the vector loop.
  static constexpr int run() {
    return largest_divisor(extents()[row_axis()], extents()[row_axis()] % 32 == 0 ? 32 : 64);
  }

  // It is linear, so it also turns an offset into a distance in memory.
  SPOROS_INLINE static constexpr int index(const Point& point) {
    int number = 0;
    static_for<rank>([&](int n) SPOROS_ALWAYS_INLINE {
      const int axis = nth_fastest(rank - 1 - n);
      number = number * extents()[axis] + point[axis];
    });
    return number;
  }

  // The index of the first point of a row, from its place on the three slower axes, slowest first.
  SPOROS_INLINE static constexpr int distance(int slab, int plane, int row) {
    const auto extent = [](int n) SPOROS_ALWAYS_INLINE { return n < rank ? extents()[nth_fastest(n)] : 1; };
    return ((slab * extent(2) + plane) * extent(1) + row) * extent(0);
  }

  SPOROS_INLINE static constexpr Point point(int index) {
    Point result;
    auto left = static_cast<unsigned>(index);
    static_for<rank>([&](auto n) SPOROS_ALWAYS_INLINE {
      constexpr int axis = nth_fastest(decltype(n)::value);
      constexpr auto extent = static_cast<unsigned>(extents()[axis]);
      result[axis] = static_cast<int>(n == rank - 1 ? left : left % extent);
      left /= extent;
    });
    return result;
  }

  // Calls f for each point of a box, in memory order.
  template <int N = rank - 1, class F>
  SPOROS_INLINE static void for_each_point(const Box<rank>& box, const F& f, Point point = {}) {
    if constexpr (N < 0) {
      f(point);
    } else {
      constexpr int axis = nth_fastest(N);
      for (point[axis] = box.lo[axis]; point[axis] < box.hi[axis]; ++point[axis]) for_each_point<N - 1>(box, f, point);
    }
  }

  // With copies of the box laid out from 0: which one holds the point, and where in it.
  SPOROS_INLINE static constexpr Point quotient(const Point& c) {
    return quotient(c, std::make_integer_sequence<int, rank>{});
  }
  SPOROS_INLINE static constexpr Point remainder(const Point& c) {
    return remainder(c, std::make_integer_sequence<int, rank>{});
  }

 private:
  template <int... Axes>
  SPOROS_INLINE static constexpr Point quotient(const Point& c, std::integer_sequence<int, Axes...> /*axes*/) {
    return {((Extents & (Extents - 1)) == 0 ? c[Axes] >> log2_of<Extents> : floor_div(c[Axes], Extents))...};
  }

  template <int... Axes>
  SPOROS_INLINE static constexpr Point remainder(const Point& c, std::integer_sequence<int, Axes...> /*axes*/) {
    return {((Extents & (Extents - 1)) == 0 ? c[Axes] & (Extents - 1)
             : c[Axes] < 0                  ? Extents - 1 - ~c[Axes] % Extents
                                            : c[Axes] % Extents)...};
  }
};

}  // namespace sporos::detail

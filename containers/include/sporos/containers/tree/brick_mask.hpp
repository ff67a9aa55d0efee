// A set of a brick's cells, as bits in memory order.
#pragma once

#include <sporos/containers/tree/lattice.hpp>

namespace sporos::detail {

template <class Brick>
struct BrickMask {
  static constexpr int count = Brick::words();
  using Point = typename Brick::Point;

  uint64_t words[count] = {};

  // The mask whose word w is f(w).
  template <class F>
  SPOROS_INLINE static constexpr BrickMask from(const F& f) {
    BrickMask mask;
    static_for<count>([&](auto w) SPOROS_ALWAYS_INLINE { mask.words[w] = f(w); });
    return mask;
  }
  SPOROS_INLINE static BrickMask load(const uint64_t* source) {
    return from([&](int w) SPOROS_ALWAYS_INLINE { return source[w]; });
  }
  SPOROS_INLINE static constexpr BrickMask full() {
    return from([](int w) SPOROS_ALWAYS_INLINE { return low_bits(Brick::volume() - 64 * w); });
  }

  // The cells in the box, for the brick whose first cell is `origin`.
  SPOROS_INLINE static BrickMask inside(const Point& origin, const Box<Brick::rank>& box) {
    if (box.encloses({origin, origin + Brick::extents()})) return full();
    return from([&](int w) SPOROS_ALWAYS_INLINE { return word_inside(origin, box, w); });
  }
  SPOROS_HOST_NOINLINE SPOROS_FUNCTION static constexpr uint64_t word_inside(Point origin, Box<Brick::rank> box,
                                                                             int w) {
    uint64_t word = 0;
    SPOROS_NO_UNROLL
    for (int bit = 0; bit < 64; ++bit) word |= uint64_t{box.contains(origin + Brick::point(64 * w + bit))} << bit;
    return word & low_bits(Brick::volume() - 64 * w);
  }

  SPOROS_INLINE bool any() const {
    uint64_t all = 0;
    static_for<count>([&](int w) SPOROS_ALWAYS_INLINE { all |= words[w]; });
    return all != 0;
  }

  friend SPOROS_INLINE BrickMask operator|(const BrickMask& a, const BrickMask& b) {
    return from([&](int w) SPOROS_ALWAYS_INLINE { return a.words[w] | b.words[w]; });
  }
  friend SPOROS_INLINE BrickMask operator&(const BrickMask& a, const BrickMask& b) {
    return from([&](int w) SPOROS_ALWAYS_INLINE { return a.words[w] & b.words[w]; });
  }
  SPOROS_INLINE BrickMask operator~() const {
    return full() & from([&](int w) SPOROS_ALWAYS_INLINE { return ~words[w]; });
  }

  // Every cell moved along an axis. Those that leave the brick are dropped.
  template <int Axis, int Distance>
  SPOROS_INLINE BrickMask moved() const {
    BrickMask result;
    if constexpr (Distance > -Brick::extents()[Axis] && Distance < Brick::extents()[Axis]) {
      constexpr Point offset = Point::from([](int axis) { return axis == Axis ? Distance : 0; });
      constexpr int whole = floor_div(Brick::index(offset), 64);
      constexpr int bits = Brick::index(offset) - 64 * whole;
      static_for<count>([&](auto index) SPOROS_ALWAYS_INLINE {
        constexpr int w = decltype(index)::value;
        // A cell that crosses the brick's edge would otherwise come back in at the other one.
        constexpr uint64_t arrived = word_inside({}, {offset, offset + Brick::extents()}, w);
        result.words[w] = (word_or_zero(w - whole) << bits | word_or_zero(w - whole - 1) >> 1 >> (63 - bits)) & arrived;
      });
    }
    return result;
  }

  // The cells at one place on an axis.
  template <int Axis, int Place>
  SPOROS_INLINE BrickMask plane() const {
    constexpr Box<Brick::rank> box{
        Point::from([](int axis) { return axis == Axis ? Place : 0; }),
        Point::from([](int axis) { return axis == Axis ? Place + 1 : Brick::extents()[axis]; })};
    return from([&](auto w) SPOROS_ALWAYS_INLINE {
      constexpr uint64_t kept = word_inside({}, box, decltype(w)::value);
      return words[w] & kept;
    });
  }

 private:
  SPOROS_INLINE uint64_t word_or_zero(int w) const { return w >= 0 && w < count ? words[w] : 0; }
};

}  // namespace sporos::detail

// Telling a right side that is only rounding error from one with real sources.
//
// The divergence of a flow that has none is what rounding leaves of it, and sums to 0 no better than it is 0. Size
// alone cannot show that, because units are arbitrary, so it takes two signs of it. In doubt it is not noise: that
// gives an error, where the opposite mistake would give a wrong answer.
#pragma once

#include <sporos/containers/tree/coord.hpp>

#include <span>

namespace sporos::detail {

struct CellValue {
  Coord<4> cell;
  double value;
};

// Fewer cells than this have no pattern to judge.
inline constexpr int least_noisy_cells = 16;

// The most that rounding leaves of numbers of an everyday size.
inline double tiny(double epsilon) { return __builtin_sqrt(epsilon); }

// Whether it is the last few bits of a number of an everyday size, as 2^-52 is and 1e-16 is not.
bool is_last_bits(double magnitude, double epsilon);

struct Noise {
  double level = 0;  // The root mean square over its cells; 0 if there is none.
  int64_t cells = 0;
  double bias = 0;  // How far its mean may be from 0, over the level.

  // How far from 0 its mean over a region of this many cells can be.
  double largest_mean(int64_t region) const;
};

// The values are `unit` times those that the caller gave, in a type with this epsilon. They are finite, and in list
// order, which keeps neighbours close.
Noise noise_in(std::span<const CellValue> values, double unit, double epsilon);

}  // namespace sporos::detail

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>

namespace mpm3d {

using Point = std::array<float, 3>;

// The liquid starts inside [start_corner, start_corner + start_side)^3.
inline constexpr float start_corner = 0.15f;
inline constexpr float start_side = 0.4f;

constexpr Point operator+(const Point& a, const Point& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
constexpr Point operator-(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
constexpr Point operator*(float s, const Point& a) { return {s * a[0], s * a[1], s * a[2]}; }
constexpr float dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
constexpr Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
inline float length(const Point& a) { return std::sqrt(dot(a, a)); }
inline bool is_finite(const Point& a) { return std::isfinite(a[0]) && std::isfinite(a[1]) && std::isfinite(a[2]); }

// The bounding box of the points added so far.
struct Bounds {
  static constexpr float largest = std::numeric_limits<float>::max();
  Point low{largest, largest, largest};
  Point high{-largest, -largest, -largest};

  void add(const Point& p) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], p[axis]);
      high[axis] = std::max(high[axis], p[axis]);
    }
  }

  bool contains(const Point& p) const {
    return low[0] <= p[0] && p[0] <= high[0] && low[1] <= p[1] && p[1] <= high[1] && low[2] <= p[2] && p[2] <= high[2];
  }
};

}  // namespace mpm3d

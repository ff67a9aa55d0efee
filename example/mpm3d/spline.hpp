// The quadratic B-spline that links a particle to the 27 nodes around the nearest one, and sums over those nodes.
#pragma once

#include "particles.hpp"

namespace mpm3d {

// Two Vectors, for neighbours along z: one instruction works on both. Of three planes of nodes, two go as a pair.
using Pair = sp::Vec<float, 8>;

// A linear function of the offsets on x and y; or a weighted sum over them, and its first moments.
template <class T>
struct Plane {
  T value;
  T along_x;
  T along_y;

  SPOROS_FUNCTION T at(int i, int j) const { return step(step(value, along_x, i), along_y, j); }

  // A compiler may not drop a product with 0 itself.
  SPOROS_FUNCTION static T step(const T& from, const T& change, int offset) {
    return offset == 0 ? from : offset < 0 ? from - change : from + change;
  }
};

struct Spline {
  Vector f;  // From the nearest node to the particle, in cells.
  Vector weights[3];

  SPOROS_FUNCTION static Spline at(const Vector& f) {
    const Vector odd = 0.5f * f;
    const Vector even = odd * f + Vector::all(0.125f);
    return {f, {even - odd, Vector::all(0.75f) - f * f, even + odd}};
  }

  // For the node at offset -1, 0 or 1 on an axis.
  SPOROS_FUNCTION float weight(int axis, int offset) const { return weights[offset + 1][axis]; }

  // Of the values at those three offsets: the weighted sum, and the first moment about the middle one.
  template <class T>
  SPOROS_FUNCTION T sum(int axis, const T& below, const T& middle, const T& above) const {
    return weight(axis, -1) * below + weight(axis, 1) * above + weight(axis, 0) * middle;
  }
  template <class T>
  SPOROS_FUNCTION T moment(int axis, const T& below, const T& above) const {
    return weight(axis, 1) * above - weight(axis, -1) * below;
  }

  // Of u(i, j), one axis at a time.
  template <class T, class Values>
  SPOROS_FUNCTION Plane<T> sum_plane(const Values& u) const {
    const auto row = [&](int j) { return sum<T>(0, u(-1, j), u(0, j), u(1, j)); };
    const auto row_moment = [&](int j) { return moment<T>(0, u(-1, j), u(1, j)); };
    return {sum(1, row(-1), row(0), row(1)), sum(1, row_moment(-1), row_moment(0), row_moment(1)),
            moment(1, row(-1), row(1))};
  }
};

}  // namespace mpm3d

// A reduction to a bounding box.
#pragma once

#include <sporos/containers/tree/coord.hpp>

namespace sporos::detail {

// The smallest box around what the functor adds.
struct Enclose {
  SPOROS_FUNCTION static void init(Box<4>& box) { box = {Coord<4>::all(INT32_MAX), Coord<4>::all(INT32_MIN)}; }
  SPOROS_FUNCTION static void join(Box<4>& box, const Box<4>& other) {
    box = {Coord<4>::from([&](int axis) { return min(box.lo[axis], other.lo[axis]); }),
           Coord<4>::from([&](int axis) { return max(box.hi[axis], other.hi[axis]); })};
  }
  SPOROS_FUNCTION static void add(Box<4>& box, const Coord<4>& c) { join(box, {c, c + Coord<4>::all(1)}); }
};

}  // namespace sporos::detail

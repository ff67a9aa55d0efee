// The condition at a face between an active cell and an inactive one.
#pragma once

#include <sporos/core/macros.hpp>

namespace sporos {

struct Boundary {
  bool is_dirichlet = true;
  double value = 0;

  // The value at the centre of the inactive cell.
  SPOROS_INLINE static constexpr Boundary dirichlet(double at_centre = 0) { return {true, at_centre}; }
  // The derivative across the face, outwards.
  SPOROS_INLINE static constexpr Boundary neumann(double slope = 0) { return {false, slope}; }
};

}  // namespace sporos

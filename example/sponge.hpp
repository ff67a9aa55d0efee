// The irregular region that the poisson and mpi_cg examples solve on.
#pragma once

#include <sporos/core/macros.hpp>

#include <cmath>

// A ball with a winding network of tunnels through it.
SPOROS_FUNCTION inline bool in_sponge(double x, double y, double z) {
  const double gyroid = sin(12 * x) * cos(12 * y) + sin(12 * y) * cos(12 * z) + sin(12 * z) * cos(12 * x);
  return x * x + y * y + z * z < 0.25 && gyroid < 0.7;
}

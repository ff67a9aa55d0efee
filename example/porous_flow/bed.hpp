// A periodic bed of equal spheres.
#pragma once

#include "flow.hpp"

#include <random>

namespace porous {

inline Grid periodic_box(int n) { return Grid("box", {n, n, n}, sp::periodic(true, true, true)); }

// It may reach across the seams.
static inline void add_sphere(const Grid& solid, const sp::Vec<double, 3>& centre, double radius) {
  const auto reach = sp::Vec<double, 3>::all(radius + 1);
  const Grid::Coord lo = sp::floor_coord(centre - reach), hi = sp::floor_coord(centre + reach);
  sp::parallel_activate(
      solid, sp::MDRangePolicy<sp::Rank<3>>({lo[0], lo[1], lo[2]}, {hi[0], hi[1], hi[2]}),
      SPOROS_LAMBDA(int i, int j, int k) {
        if (norm(sp::Vec<double, 3>{i, j, k} - centre) < radius) solid.activate(i, j, k);
      });
}

inline Grid pores_of(const Grid& solid) {
  const Grid pores = periodic_box(solid.domain().hi[0]);
  sp::activate(pores, pores.domain());
  sp::subtract(pores, solid);
  return pores;
}

// Spheres at random, which may overlap, until so much is left for the fluid.
static inline Grid random_bed(int n, double radius, double porosity) {
  const Grid solid = periodic_box(n);
  std::mt19937 random(1);
  while (static_cast<double>(solid.active_count()) < (1 - porosity) * n * n * n)
    add_sphere(solid, sp::Vec<double, 3>{random(), random(), random()} * (n * 0x1p-32), radius);
  return pores_of(solid);
}

}  // namespace porous

#pragma once

#include <span>
#include <vector>

#include "point.hpp"

namespace mpm3d {

// Soft shadows and ambient occlusion, from the particles' density on a coarse lattice.
class Lighting {
 public:
  static constexpr Point towards_sun{0.45f, 1, 0.4f};

  Lighting(std::span<const Point> positions, float particle_volume);

  // The fractions of the sun's and the sky's light that reach a point.
  float sun(const Point& p) const;
  float sky(const Point& p) const;

  // Points out of the liquid. Its length is near 1 on a flat surface, and near 0 in spray.
  Point outwards(const Point& p) const;

 private:
  std::vector<float> shade_, near_density_, wide_density_;
};

}  // namespace mpm3d

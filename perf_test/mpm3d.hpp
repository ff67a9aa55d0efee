// Timing the steps of an MPM solver.
#pragma once

#include "atomic_mpm3d.hpp"
#include "options.hpp"
#include "seeding.hpp"

#include <algorithm>
#include <cmath>

namespace bench {

using ParticleStates = std::vector<ParticleState>;

// A cube at rest, in random order.
inline ParticleStates cube_of_particles(int n) {
  ParticleStates particles;
  for (const mpm3d::Point& x : mpm3d::seed_cube(n)) particles.push_back({x, {}, {}, {1, 0, 0, 0, 1, 0, 0, 0, 1}});
  return particles;
}

// By the cube of `side` nodes that holds them.
inline ParticleStates sorted_by_cube(ParticleStates particles, int n, int side) {
  std::ranges::stable_sort(particles, {}, [&](const ParticleState& p) {
    const auto on = [&](size_t axis) {
      return static_cast<int>(std::lround(p.x[axis] * static_cast<float>(n))) / side;
    };
    return (on(0) * n + on(1)) * n + on(2);
  });
  return particles;
}

struct MpmWorkload {
  using Make = std::function<std::unique_ptr<MpmSolver>(int n, float dt, const ParticleStates&)>;

  std::string name;
  Material material;
  int n;
  // The particles when the timing starts, for a grid's size.
  std::function<ParticleStates(int n)> start = cube_of_particles;

  // Its steps are timed once it has put the cube where it should be after 1,000 steps on grid 32.
  void add(const std::string& contender, int steps, const Make& make) const;
};

// In a Cuda build.
void add_plain_cuda_mpm3d(const MpmWorkload& workload);

}  // namespace bench

// The state of the liquid.
#pragma once

#include <sporos/sporos.hpp>

#include <span>

#include "point.hpp"

namespace mpm3d {

namespace sp = sporos;

// x, y, z and a fourth lane, so that each operation is one vector instruction. On a node the fourth lane carries the
// mass; everywhere else it is 0.
using Vector = sp::Vec<float, 4>;

struct Matrix {
  Vector column[3];
};

template <class Space>
struct Particles {
  sp::View<Vector*, Space> x;  // Position
  sp::View<Vector*, Space> v;  // Velocity
  sp::View<Matrix*, Space> C;  // Velocity gradient, per cell
  sp::View<float*, Space> J;   // Volume ratio

  // At rest at these positions.
  explicit Particles(std::span<const Point> positions)
      : x("x", positions.size()), v("v", positions.size()), C("C", positions.size()), J("J", positions.size()) {
    const auto host_x = sp::create_mirror_view(x);
    for (size_t p = 0; p < positions.size(); ++p) host_x(p) = {positions[p][0], positions[p][1], positions[p][2], 0};
    sp::deep_copy(x, host_x);
    sp::deep_copy(J, 1.0f);
  }

  int64_t size() const { return static_cast<int64_t>(x.size()); }
  size_t memory_bytes() const { return x.size() * (2 * sizeof(Vector) + sizeof(Matrix) + sizeof(float)); }
};

template <class Space>
static sp::Vec<double, 3> center_of_mass(const Particles<Space>& particles) {
  sp::Vec<double, 3> sum{};
  const auto x = particles.x;
  sp::parallel_reduce(
      "center of mass", sp::RangePolicy<Space>(0, x.size()),
      SPOROS_LAMBDA(int p, sp::Vec<double, 3>& partial) { partial += {x(p)[0], x(p)[1], x(p)[2]}; }, sum);
  return sum / static_cast<double>(x.size());
}

}  // namespace mpm3d

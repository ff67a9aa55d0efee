// MLS-MPM in the unit cube, on a sparse grid that is rebuilt around the particles at each step.
#pragma once

#include "materials.hpp"

#include <span>

#include "point.hpp"

namespace mpm3d {

template <class Material>
struct Particle {
  Vec3 x, v;
  Mat3 C;  // Velocity gradient
  Material material;
};

template <class Material, class Space>
struct Solver {
  using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Bitmasked<8, 8, 8>>, Space>;

  int n;  // Nodes on a side
  float dt;
  float dx = 1.0f / static_cast<float>(n);
  Grid grid{"grid", {n, n, n}};
  sp::SparseView<float, Grid> mass{"mass", grid};
  sp::SparseView<Vec3, Grid> velocity{"velocity", grid};  // Momentum, until it is divided by the mass
  sp::Particles<Particle<Material>, Grid> particles{"particles", grid, dx};
};

// Gravity acts on a node, and walls three nodes thick stop it.
SPOROS_FUNCTION inline Vec3 with_forces(Vec3 u, const sp::Coord<3>& node, int n, float dt) {
  u[1] -= 9.8f * dt;
  for (int a = 0; a < 3; ++a) {
    if ((node[a] < 3 && u[a] < 0) || (node[a] > n - 3 && u[a] > 0)) u[a] = 0;
  }
  return u;
}

template <class Material, class Space>
static void step(const Solver<Material, Space>& s) {
  using P = Particle<Material>;
  using Cell = typename Solver<Material, Space>::Grid::Cell;
  const int n = s.n;
  const float dt = s.dt, dx = s.dx, m = dx * dx / 4;  // A particle's mass, and its volume too
  const auto mass = s.mass;
  const auto velocity = s.velocity;

  s.grid.clear();
  sp::to_grid<sp::Quadratic>(
      "to grid", s.particles, mass, velocity, SPOROS_LAMBDA(P & p) {
        const Mat3 S = p.material.stress(p.C, dt);
        return std::tuple(m, sp::Affine{m * p.v, m * p.C - 4 * dt * m / (dx * dx) * S});
      });
  sp::parallel_for(
      "update nodes", sp::ActivePolicy(s.grid), SPOROS_LAMBDA(Cell c) {
        velocity(c) = mass(c) > 0 ? with_forces(velocity(c) / mass(c), c.coord(), n, dt) : Vec3{};
      });
  sp::from_grid<sp::Quadratic>(
      "from grid", s.particles, velocity, SPOROS_LAMBDA(P & p, const sp::Affine<Vec3, 3>& u) {
        p.v = u.value;
        p.C = u.gradient;
        p.x += dt * p.v;
        p.material.deform(p.C, dt);
      });
}

// Adds particles at rest.
template <class Material, class Space>
static void pour(const Solver<Material, Space>& s, std::span<const Point> positions) {
  const sp::View<Vec3*, Space> x("positions", positions.size());
  const auto host_x = sp::create_mirror_view(x);
  for (size_t i = 0; i < positions.size(); ++i) host_x(i) = {positions[i][0], positions[i][1], positions[i][2]};
  sp::deep_copy(x, host_x);
  s.particles.append(std::ssize(positions), SPOROS_LAMBDA(int64_t i) { return Particle<Material>{x(i), {}, {}, {}}; });
}

template <class Material, class Space>
static sp::Vec<double, 3> center_of_mass(const Solver<Material, Space>& s) {
  using Sum = sp::Vec<double, 3>;
  Sum sum{};
  sp::parallel_reduce(
      "center of mass", sp::ParticlePolicy(s.particles),
      SPOROS_LAMBDA(const Particle<Material>& p, Sum& partial) { partial += p.x.template as<double>(); }, sum);
  return sum / static_cast<double>(s.particles.size());
}

}  // namespace mpm3d

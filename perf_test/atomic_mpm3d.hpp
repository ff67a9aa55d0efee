// The baseline for mpm3d: the same maths on a dense grid, with atomic adds.
#pragma once

#include "physics.hpp"

namespace mpm3d {

template <class Space>
using DenseNodes = sp::View<Vector***, sp::LayoutRight, Space>;

// The nodes around a particle, as the physics reads and adds to them.
template <class Space>
struct DenseWindow {
  struct Total {
    Vector& sum;
    SPOROS_FUNCTION void operator+=(const Vector& value) const { sp::atomic_add(&sum, value); }
    SPOROS_FUNCTION operator const Vector&() const { return sum; }
  };

  const DenseNodes<Space>& nodes;
  Node centre;

  SPOROS_FUNCTION Node coord() const { return centre; }
  SPOROS_FUNCTION Total operator()(int i, int j, int k) const {
    return {nodes(centre[0] + i, centre[1] + j, centre[2] + k)};
  }
  SPOROS_FUNCTION Pair pair(const Node& o) const { return sp::detail::load_pair<1>(&(*this)(o[0], o[1], o[2]).sum); }
  SPOROS_FUNCTION void add_pair(const Node& o, const Pair& values) const {
    (*this)(o[0], o[1], o[2]) += low_half(values);
    (*this)(o[0], o[1], o[2] + 1) += high_half(values);
  }
};

template <class Space>
struct AtomicSolver {
  Physics physics;
  Particles<Space> particles;
  DenseNodes<Space> nodes{"nodes", physics.n, physics.n, physics.n};
};

// `per_particle` is a RangePolicy over the particles.
template <class Space, class Policy>
static void step(const AtomicSolver<Space>& solver, const Policy& per_particle) {
  const Physics physics = solver.physics;
  const Particles<Space> particles = solver.particles;
  const DenseNodes<Space> nodes = solver.nodes;
  const int n = physics.n;

  sp::deep_copy(Space(), nodes, Vector{});
  sp::parallel_for(
      "particles to grid", per_particle, SPOROS_LAMBDA(int p) {
        physics.particle_to_grid(particles, p, DenseWindow<Space>{nodes, physics.nearest_node(particles.x(p))});
      });
  sp::parallel_for(
      "update nodes", sp::MDRangePolicy<Space, sp::Rank<3, sp::Iterate::Right>>({0, 0, 0}, {n, n, n}),
      SPOROS_LAMBDA(int i, int j, int k) {
        if (nodes(i, j, k)[3] > 0) nodes(i, j, k) = physics.node_velocity({i, j, k}, nodes(i, j, k));
      });
  sp::parallel_for(
      "grid to particles", per_particle, SPOROS_LAMBDA(int p) {
        physics.grid_to_particle(particles, p, DenseWindow<Space>{nodes, physics.nearest_node(particles.x(p))});
      });
}

template <class Space>
static void step(const AtomicSolver<Space>& solver) {
  step(solver, sp::RangePolicy<Space>(0, solver.particles.size()));
}

}  // namespace mpm3d

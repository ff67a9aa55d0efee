// One step of the liquid, on a sparse grid that is rebuilt around the particles each time.
#pragma once

#include "physics.hpp"

namespace mpm3d {

template <class Space>
struct Solver {
  using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Bitmasked<8, 8, 8>>, Space>;
  using Field = sp::SparseView<Vector, Grid>;
  using Footprint = sp::Cube<1>;

  // Particles drift slowly, so an order that suits the memory lasts for many steps.
  static constexpr int steps_between_reorders = 100;

  Physics physics;
  Particles<Space> particles;
  Grid grid{"grid", Node::all(physics.n)};
  Field nodes{"nodes", grid};
  sp::Bins<Grid, Footprint> bins{"bins", grid};
  int64_t steps = 0;

  size_t memory_bytes() const { return grid.memory_bytes() + bins.memory_bytes() + particles.memory_bytes(); }
};

template <class Space>
static void step(Solver<Space>& solver) {
  using S = Solver<Space>;
  using Tile = sp::Tile<typename S::Field, typename S::Footprint>;
  using Stencil = sp::Stencil<typename S::Field, typename S::Footprint>;
  const Physics physics = solver.physics;
  const Particles<Space> particles = solver.particles;
  const typename S::Field nodes = solver.nodes;

  solver.grid.clear();
  solver.bins.assign(particles.size(), SPOROS_LAMBDA(int p) { return physics.nearest_node(particles.x(p)); });
  if (solver.steps++ % S::steps_between_reorders == 0)
    solver.bins.reorder(particles.x, particles.v, particles.C, particles.J);

  sp::scatter(
      "particles to grid", solver.bins, nodes, SPOROS_LAMBDA(int p, Tile) { return physics.deposit(particles, p); },
      SPOROS_LAMBDA(int, Tile tile, const Deposit& deposit) { Physics::spread(deposit, tile); });
  sp::parallel_for(
      "update nodes", sp::ActivePolicy(solver.grid),
      SPOROS_LAMBDA(typename S::Grid::Cell c) { nodes(c) = physics.node_velocity(c.coord(), nodes(c)); });
  sp::gather(
      "grid to particles", solver.bins, nodes,
      SPOROS_LAMBDA(int p, Stencil) { return Spline::at(physics.from_nearest_node(particles.x(p))); },
      SPOROS_LAMBDA(int, Stencil u, const Spline& spline) { return Physics::sample(spline, u); },
      SPOROS_LAMBDA(int p, Stencil, const Sample& sample) { physics.move(particles, p, sample); });
}

}  // namespace mpm3d

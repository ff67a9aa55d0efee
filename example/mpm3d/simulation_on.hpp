// The interface of simulation.hpp on any space.
#pragma once

#include "simulation.hpp"

#include "solver.hpp"

namespace mpm3d {

// The scheme is explicit: it means nothing once a particle crosses a cell in one step.
template <class Space>
static bool is_stable(const Physics& physics, const Particles<Space>& particles) {
  int unstable = 0;
  sp::parallel_reduce(
      "check", sp::RangePolicy<Space>(0, particles.size()),
      SPOROS_LAMBDA(int p, int& count) {
        const Vector move = physics.in_cells(physics.dt * particles.v(p));
        count += dot(move, move) < 1 && particles.J(p) > -1e6f && particles.J(p) < 1e6f ? 0 : 1;
      },
      unstable);
  return unstable == 0;
}

template <class Space>
class SimulationOn final : public Simulation {
 public:
  SimulationOn(int grid, float dt, std::span<const Point> positions)
      : solver_{{grid, dt}, Particles<Space>(positions)} {}

  bool advance(int steps) override {
    try {
      for (int done = 0; done < steps; ++done) step(solver_);
    } catch (const sp::DomainError&) {  // A particle went through a wall.
      return false;
    }
    return is_stable(solver_.physics, solver_.particles);
  }

  Frame frame() const override {
    const auto x = sp::create_mirror_view_and_copy(sp::HostSpace(), solver_.particles.x);
    const auto v = sp::create_mirror_view_and_copy(sp::HostSpace(), solver_.particles.v);
    Frame frame{std::vector<Point>(x.size()), std::vector<float>(x.size())};
    for (size_t p = 0; p < x.size(); ++p) {
      frame.positions[p] = {x(p)[0], x(p)[1], x(p)[2]};
      frame.speeds[p] = std::sqrt(dot(v(p), v(p)));
    }
    return frame;
  }

  std::array<double, 3> center_of_mass() const override {
    return std::to_array(mpm3d::center_of_mass(solver_.particles).values);
  }
  Usage usage() const override {
    return {solver_.grid.active_count(), solver_.grid.memory_bytes(), solver_.memory_bytes()};
  }
  int threads() const override { return Space().concurrency(); }

 private:
  Solver<Space> solver_;
};

template <class Space>
std::unique_ptr<Simulation> make_simulation(int grid, float dt, std::span<const Point> positions) {
  return std::make_unique<SimulationOn<Space>>(grid, dt, positions);
}

}  // namespace mpm3d

// The interface of simulation.hpp, for any material on any space.
#pragma once

#include "simulation.hpp"

#include "solver.hpp"

namespace mpm3d {

// The scheme is explicit: it means nothing once a particle crosses a cell in one step.
template <class Material, class Space>
static bool is_stable(const Solver<Material, Space>& solver) {
  const float most_speed = solver.dx / solver.dt;
  int unstable = 0;
  sp::parallel_reduce(
      "check", sp::ParticlePolicy(solver.particles),
      SPOROS_LAMBDA(const Particle<Material>& p, int& count) { count += norm(p.v) < most_speed ? 0 : 1; }, unstable);
  return unstable == 0;
}

template <class Material, class Space>
class SimulationOn final : public Simulation {
 public:
  SimulationOn(const Options& options, std::span<const Point> positions) : solver_{options.grid, options.dt} {
    pour(solver_, positions);
  }

  bool advance(int steps) override {
    try {
      for (int done = 0; done < steps; ++done) step(solver_);
    } catch (const sp::DomainError&) {  // A particle went through a wall.
      return false;
    }
    return is_stable(solver_);
  }

  Frame frame() const override {
    const auto particles = sp::create_mirror_view_and_copy(sp::HostSpace(), sp::pack(solver_.particles));
    Frame frame;
    for (size_t i = 0; i < particles.size(); ++i) {
      frame.positions.push_back(std::to_array(particles(i).x.values));
      frame.speeds.push_back(norm(particles(i).v));
    }
    return frame;
  }

  std::array<double, 3> center_of_mass() const override { return std::to_array(mpm3d::center_of_mass(solver_).values); }
  Usage usage() const override {
    const std::size_t grid_bytes = solver_.grid.memory_bytes();
    return {solver_.grid.active_count(), grid_bytes, grid_bytes + solver_.particles.memory_bytes()};
  }
  int threads() const override { return Space().concurrency(); }

 private:
  Solver<Material, Space> solver_;
};

template <class Space>
std::unique_ptr<Simulation> make_simulation(const Options& options, std::span<const Point> positions) {
  if (options.material == "snow") return std::make_unique<SimulationOn<Snow, Space>>(options, positions);
  if (options.material == "jelly") return std::make_unique<SimulationOn<Jelly, Space>>(options, positions);
  return std::make_unique<SimulationOn<Liquid, Space>>(options, positions);
}

}  // namespace mpm3d

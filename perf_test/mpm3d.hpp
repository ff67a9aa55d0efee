// Timing the steps of an mpm3d solver.
#pragma once

#include "atomic_mpm3d.hpp"
#include "options.hpp"
#include "seeding.hpp"
#include "solver.hpp"
#include "support.hpp"

namespace bench {

template <class Solver>
Solver make_solver(int n, bool presorted = false) {
  const mpm3d::Physics physics{n, mpm3d::stable_dt(n)};
  const mpm3d::Particles<Space> particles(mpm3d::seed_cube(n));
  if (presorted) {
    mpm3d::Solver<Space> sorter{physics, particles};
    step(sorter);
  }
  return {physics, particles};
}

// An independent solver in double puts the centre of mass here after 1,000 steps on grid 32.
template <class Solver, class Step>
bool reaches_the_known_answer(const Step& take_step) {
  auto solver = make_solver<Solver>(32);
  for (int i = 0; i < 1000; ++i) take_step(solver);
  const auto gap = center_of_mass(solver.particles) - sp::Vec<double, 3>{0.423, 0.146, 0.424};
  return dot(gap, gap) < 0.005 * 0.005;
}

// The count of steps is fixed, so that each solver does the same work, and the sparse one reorders its particles once.
template <class Solver, class Step>
void add_mpm3d(const std::string& workload, const std::string& contender, int n, Step take_step,
               bool presorted = false) {
  add(workload, contender, [=](benchmark::State& state) {
    static const bool is_right = reaches_the_known_answer<Solver>(take_step);
    auto solver = make_solver<Solver>(n, presorted);
    run(state, [&] { take_step(solver); }, [] { return is_right; });
    state.SetItemsProcessed(state.iterations() * solver.particles.size());
  })->Iterations(mpm3d::Solver<Space>::steps_between_reorders);
}

// In a Cuda build.
void add_plain_cuda_mpm3d(const std::string& workload, int n);

}  // namespace bench

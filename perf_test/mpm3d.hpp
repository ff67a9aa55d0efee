// Timing the steps of an mpm3d solver.
#pragma once

#include "atomic_mpm3d.hpp"
#include "options.hpp"
#include "seeding.hpp"
#include "solver.hpp"
#include "support.hpp"

#include <algorithm>
#include <cmath>

namespace bench {

// The particles are in random order, or else sorted by the cube of `sorted_by` nodes a side that holds them.
template <class Solver>
Solver make_solver(int n, int sorted_by = 0) {
  std::vector<mpm3d::Point> positions = mpm3d::seed_cube(n);
  if (sorted_by > 0) {
    const auto cube_of = [&](const mpm3d::Point& x) {
      const auto on = [&](int axis) {
        return static_cast<int>(std::lround(x[axis] * static_cast<float>(n))) / sorted_by;
      };
      return (on(0) * n + on(1)) * n + on(2);
    };
    std::ranges::stable_sort(positions, {}, cube_of);
  }
  return {{n, mpm3d::stable_dt(n)}, mpm3d::Particles<Space>(positions)};
}

// After 1,000 steps on grid 32.
template <class Solver, class Step>
sp::Vec<double, 3> settled_center(const Step& take_step) {
  auto solver = make_solver<Solver>(32);
  for (int i = 0; i < 1000; ++i) take_step(solver);
  return center_of_mass(solver.particles);
}

// The sparse solver takes enough steps to reorder its particles once. The others' steps are all alike, and slow.
template <class Solver, class Step>
void add_mpm3d(const std::string& workload, const std::string& contender, int n, Step take_step, int sorted_by = 0) {
  using Sparse = mpm3d::Solver<Space>;
  const int steps = std::same_as<Solver, Sparse> || on_device ? Sparse::steps_between_reorders : 10;
  add(workload, contender, [=](benchmark::State& state) {
    static const auto center = settled_center<Solver>(take_step);
    const auto gap = center - sp::Vec<double, 3>{0.423, 0.146, 0.424};  // From an independent solver in double.
    auto solver = make_solver<Solver>(sized(n, n / 4), sorted_by);
    run(state, [&] { take_step(solver); }, [&] { return dot(gap, gap) < 0.005 * 0.005; });
    show_result(state, {center[0], center[1], center[2]});
    state.SetItemsProcessed(state.iterations() * solver.particles.size());
  })->Iterations(sized(steps, 1));
}

// In a Cuda build.
void add_plain_cuda_mpm3d(const std::string& workload, int n);

}  // namespace bench

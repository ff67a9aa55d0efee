// One step of mpm3d: on the sparse grid, and on a dense one with atomic adds.
#include "atomic_mpm3d.hpp"
#include "options.hpp"
#include "seeding.hpp"
#include "solver.hpp"
#include "support.hpp"

namespace {

using bench::Space;

template <class Solver>
Solver make(int n) {
  return {{n, mpm3d::stable_dt(n)}, mpm3d::Particles<Space>(mpm3d::seed_cube(n))};
}

// Long enough for the liquid to hit the floor, where the forces matter.
bool solvers_agree() {
  auto sparse = make<mpm3d::Solver<Space>>(32);
  const auto dense = make<mpm3d::AtomicSolver<Space>>(32);
  for (int i = 0; i < 500; ++i) {
    step(sparse);
    step(dense);
  }
  const auto gap = center_of_mass(sparse.particles) - center_of_mass(dense.particles);
  return dot(gap, gap) < 1e-8;
}

// The count of steps is fixed, so that each solver does the same work, and the sparse one its share of reordering.
template <class Solver>
void time_steps(benchmark::State& state, Solver solver) {
  static const bool agree = solvers_agree();
  bench::run(state, agree, [&] { step(solver); });
  state.SetItemsProcessed(state.iterations() * solver.particles.size());
}

void sparse(benchmark::State& state) {
  time_steps(state, make<mpm3d::Solver<Space>>(static_cast<int>(state.range(0))));
}
void dense_atomic(benchmark::State& state) {
  time_steps(state, make<mpm3d::AtomicSolver<Space>>(static_cast<int>(state.range(0))));
}

// The baseline at its best: its particles start in the order of the sparse solver's bins, at no cost.
void dense_atomic_presorted(benchmark::State& state) {
  auto sorter = make<mpm3d::Solver<Space>>(static_cast<int>(state.range(0)));
  step(sorter);
  time_steps(state, mpm3d::AtomicSolver<Space>{sorter.physics, sorter.particles});
}

void grids(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("grid")
      ->Iterations(mpm3d::Solver<Space>::steps_between_reorders)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
  for (const int n : {32, 64, 128}) benchmark->Arg(bench::on_device ? 2 * n : n);
}

BENCHMARK(sparse)->Name("mpm3d/sporos")->Apply(grids);
BENCHMARK(dense_atomic)->Name("mpm3d/dense_atomic")->Apply(grids);
BENCHMARK(dense_atomic_presorted)->Name("mpm3d/dense_atomic_presorted")->Apply(grids);

}  // namespace

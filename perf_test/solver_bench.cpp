// A Poisson solve by multigrid and conjugate gradients.
#include "volumes.hpp"

namespace bench {

// 128^3 active cells in the middle of 256^3, with Dirichlet faces, from a guess of 0 to a residual of 1e-6.
void poisson(benchmark::State& state, bool with_setup) {
  const int n = sized(128, 16);
  const Grid grid("box", Grid::Coord::all(2 * n));
  const sp::SparseView<double, Grid> x("x", grid), b("b", grid);
  sp::activate(grid, {Grid::Coord::all(n / 2), Grid::Coord::all(3 * n / 2)});
  sp::transform(
      sp::ActivePolicy(grid), b, SPOROS_LAMBDA(Grid::Cell c) {
        const auto [i, j, k] = c.coord();
        return double{value_at(i, j, k)};
      });
  const sp::Poisson<double, Grid> ready(grid);
  sp::SolveReport report;
  const auto solve = [&] {
    sp::fill(x, 0);
    report = with_setup ? sp::solve_poisson(x, b) : ready.solve(x, b);
  };
  run(state, solve, [&] { return report.residual <= 1e-6 && report.iterations < 15; });
  show_result(state, {sp::norm_2(x)});
  state.counters["cg_iterations"] = report.iterations;
  state.SetItemsProcessed(state.iterations() * grid.active_count());
}

}  // namespace bench

void add_benchmarks() {
  using namespace bench;
  add("poisson 128", "sporos", [](benchmark::State& state) { poisson(state, false); });
  add("poisson 128", "sporos with setup", [](benchmark::State& state) { poisson(state, true); });
}

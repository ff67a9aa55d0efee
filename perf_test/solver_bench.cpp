// Vector operations beside flat loops over as many blocks, and a Poisson solve.
#include "volumes.hpp"

namespace bench {

using Flat = sp::View<float*, Space>;

Flat flat_blocks(const Shell& shell, float value) {
  const Flat view("flat", volume_of(shell).grid.block_count() * 512);
  sp::deep_copy(view, value);
  return view;
}

void sparse_axpy(benchmark::State& state, const Shell& shell) {
  const Volume& volume = volume_of(shell);
  run(state, [&] { sp::axpy(2, volume.x, volume.y); }, [&] { return sp::sum(volume.y) == 2 * sp::sum(volume.x); });
}

void flat_axpy(benchmark::State& state, const Shell& shell) {
  const Flat x = flat_blocks(shell, 1);
  const Flat y = flat_blocks(shell, 0);
  const auto axpy = SPOROS_LAMBDA(int64_t i) { y(i) += 2 * x(i); };
  run(state, [&] { sp::parallel_for(x.size(), axpy); }, [&] { return all_equal(y, 2.0f); });
}

void sparse_dot(benchmark::State& state, const Shell& shell) {
  const Volume& volume = volume_of(shell);
  sp::axpy(1, volume.x, volume.y);
  double dot = 0;
  run(state, [&] { dot = sp::dot(volume.x, volume.y); }, [&] { return dot == sum_of_squares(volume.x); });
}

// In float, as a hand-written loop would be, though sp::dot adds in double.
void flat_dot(benchmark::State& state, const Shell& shell) {
  const Flat x = flat_blocks(shell, 1);
  const Flat y = flat_blocks(shell, 2);
  const auto add = SPOROS_LAMBDA(int64_t i, float& sum) { sum += x(i) * y(i); };
  float dot = 0;
  run(
      state, [&] { sp::parallel_reduce(x.size(), add, dot); },
      [&] { return std::abs(dot / static_cast<float>(x.size()) - 2) < 1e-3f; });
}

// 128^3 active cells in the middle of 256^3, with Dirichlet faces, from a guess of 0 to a residual of 1e-6.
void poisson(benchmark::State& state, bool with_setup) {
  const Grid grid("box", {256, 256, 256});
  const sp::SparseView<double, Grid> x("x", grid), b("b", grid);
  sp::activate(grid, {{64, 64, 64}, {192, 192, 192}});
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
  state.SetLabel(std::to_string(report.iterations) + " iterations");
  state.SetItemsProcessed(state.iterations() * grid.active_count());
}

}  // namespace bench

void add_benchmarks() {
  using namespace bench;
  for (const Shell& shell : shells) {
    const std::string name = shell.name;
    add("axpy " + name, "sporos", [&](benchmark::State& state) { sparse_axpy(state, shell); });
    add("axpy " + name, "flat loop", [&](benchmark::State& state) { flat_axpy(state, shell); });
    add("dot " + name, "sporos", [&](benchmark::State& state) { sparse_dot(state, shell); });
    add("dot " + name, "flat loop", [&](benchmark::State& state) { flat_dot(state, shell); });
  }
  add("poisson 128", "sporos", [](benchmark::State& state) { poisson(state, false); });
  add("poisson 128", "sporos with setup", [](benchmark::State& state) { poisson(state, true); });
}

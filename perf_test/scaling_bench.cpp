// Time and memory for each cell, as the cells grow in number and as the empty domain grows around them.
#include "shapes.hpp"
#include "support.hpp"

#include <chrono>

namespace bench {

template <class Root>
using GridOf = sp::SparseGrid<sp::Tree<Root, sp::Pointer<16, 16, 16>, sp::Bitmasked<8, 8, 8>>, Space>;

int64_t count_cells(const Shell& shell) {
  int64_t cells = 0;
  for (int i = -shell.outer; i < shell.outer; ++i) {
    for (int j = -shell.outer; j < shell.outer; ++j) shell.for_column(i, j, [&](int) { ++cells; });
  }
  return cells;
}

// Adds the nanoseconds that the step takes for each cell to the counter, which shows their mean.
template <class Step>
void time_step(benchmark::Counter& counter, int64_t cells, const Step& step) {
  const auto start = std::chrono::steady_clock::now();
  step();
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  counter = {counter + time.count() / static_cast<double>(cells), benchmark::Counter::kAvgIterations};
}

// The life of a grid with one view: it is made and activated, gets its lists, and has one loop.
template <class Grid>
void live(benchmark::State& state, const Shell& shell, int reach) {
  const int64_t cells = count_cells(shell);
  for ([[maybe_unused]] auto iteration : state) {
    Grid grid;
    sp::SparseView<float, Grid> x;
    time_step(state.counters["activate_ns"], cells, [&] {
      grid = Grid("grid", Grid::Coord::all(-reach), Grid::Coord::all(reach));
      x = {"x", grid};
      const int r = shell.outer;
      sp::parallel_activate(grid, sp::MDRangePolicy<Space, sp::Rank<2>>({-r, -r}, {r, r}), [=](int i, int j) {
        const auto accessor = grid.accessor();
        shell.for_column(i, j, [&](int k) { x(accessor.activate(i, j, k)) = 1; });
      });
    });
    time_step(state.counters["lists_ns"], cells, [&] { benchmark::DoNotOptimize(grid.active_count()); });
    double total = 0;
    time_step(state.counters["loop_ns"], cells, [&] {
      sp::parallel_reduce(sp::ActivePolicy(grid), [=](typename Grid::Cell c, double& sum) { sum += x(c); }, total);
    });
    if (!check(state, total == static_cast<double>(cells))) break;

    const auto bytes = static_cast<double>(grid.memory_bytes());
    state.counters["bytes_per_cell"] = bytes / total;
    state.counters["overhead"] = bytes / static_cast<double>(grid.block_count() * 512 * int64_t{sizeof(float)}) - 1;
  }
  state.counters["cells"] = static_cast<double>(cells);
  state.SetItemsProcessed(state.iterations() * cells);
}

template <class Root>
void add_life(const std::string& workload, const Shell& shell, int reach) {
  add(workload, "sporos", [=](benchmark::State& state) { live<GridOf<Root>>(state, shell, reach); });
}

}  // namespace bench

void add_benchmarks() {
  using namespace bench;
  add_life<sp::Pointer<>>("memory shell", shells()[0].shell, 1024);
  for (const int radius : {6, 29, 134, 363}) {
    const std::string name = "ball " + std::to_string(radius);
    const Shell ball{0, sized(radius, radius / 6)};
    add_life<sp::Pointer<>>(name + " in its box", ball, ball.outer);
    add_life<sp::Pointer<>>(name + " in 65536^3", ball, sized(1 << 15, 1 << 11));
    add_life<sp::Hash<>>(name + " in 2^90 hashed", ball, 1 << 29);
  }
}

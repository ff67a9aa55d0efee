// The topology operations, each on a fresh copy of a volume's cells.
#include "volumes.hpp"

namespace bench {

// The cells of `grid` that have so many of their star active in `around`, by plain lookups.
int64_t count_with_active_neighbours(const Grid& grid, const Grid& around, int at_least) {
  int64_t count = 0;
  sp::parallel_reduce(
      sp::ActivePolicy(grid),
      SPOROS_LAMBDA(Grid::Cell c, int64_t& sum) {
        const auto [i, j, k] = c.coord();
        int active = around.is_active(i, j, k);
        for (int d = -1; d <= 1; d += 2)
          active += around.is_active(i + d, j, k) + around.is_active(i, j + d, k) + around.is_active(i, j, k + d);
        sum += active >= at_least ? 1 : 0;
      },
      count);
  return count;
}

// Times change(grid, volume's grid). `grid` starts as a copy of the volume's cells, or empty.
template <class Change, class Check>
void add_change(const std::string& name, const Shell& shell, bool starts_full, Change change, Check is_right) {
  add(name + " " + shell.name, "sporos", [=, &shell](benchmark::State& state) {
    const Grid source = volume_of(shell).grid;
    const Grid grid("grid", source.domain().lo, source.domain().hi);
    for ([[maybe_unused]] auto iteration : state) {
      state.PauseTiming();
      grid.clear();
      if (starts_full) sp::activate(grid, source);
      benchmark::DoNotOptimize(grid.active_count());
      state.ResumeTiming();
      change(grid, source);
      benchmark::DoNotOptimize(grid.active_count());  // With the lists, which the next loop would pay for.
    }
    if (!is_right(grid, source)) state.SkipWithError("the result is wrong");
    state.SetItemsProcessed(state.iterations() * source.active_count());
  });
}

}  // namespace bench

void add_benchmarks() {
  using namespace bench;
  using G = const Grid&;
  for (const Shell& shell : shells) {
    add_change(
        "union", shell, false, [](G grid, G source) { sp::activate(grid, source); },
        [](G grid, G source) { return grid.active_count() == source.active_count(); });
    add_change(
        "difference", shell, true, [](G grid, G source) { sp::subtract(grid, source); },
        [](G grid, G) { return grid.block_count() == 0; });
    add_change(
        "dilate", shell, true, [](G grid, G) { sp::dilate(grid, sp::Star<1>{}); },
        [](G grid, G source) {
          return count_with_active_neighbours(source, grid, 7) == source.active_count() &&
                 count_with_active_neighbours(grid, source, 1) == grid.active_count();
        });
    add_change(
        "erode", shell, true, [](G grid, G) { sp::erode(grid, sp::Star<1>{}); },
        [](G grid, G source) { return count_with_active_neighbours(source, source, 7) == grid.active_count(); });
    add_change(
        "coarsen", shell, false, [](G grid, G source) { sp::coarsen(grid, source, 2); },
        [](G grid, G source) { return grid.bounding_box().lo == floor_div(source.bounding_box().lo, 2); });
    add_change(
        "refine", shell, false, [](G grid, G source) { sp::refine(grid, source, {1, 1, 2}); },
        [](G grid, G source) { return grid.active_count() == 2 * source.active_count(); });
  }
}

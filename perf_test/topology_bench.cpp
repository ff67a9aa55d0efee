// The topology operations, each on a fresh copy of a volume's cells.
#include "peers/peers.hpp"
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
void add_change(const std::string& name, const Shape& shell, bool starts_full, Change change, Check is_right) {
  add(name + " " + shell.name, "sporos", [=, &shell](benchmark::State& state) {
    const Grid source = volume_of(shell).grid;
    const Grid grid = empty_grid();
    for ([[maybe_unused]] auto iteration : state) {
      state.PauseTiming();
      grid.clear();
      if (starts_full) sp::activate(grid, source);
      benchmark::DoNotOptimize(grid.active_count());
      state.ResumeTiming();
      change(grid, source);
      benchmark::DoNotOptimize(grid.active_count());  // With the lists, which the next loop would pay for.
    }
    check(state, is_right(grid, source));
    state.SetItemsProcessed(state.iterations() * source.active_count());
  });
}

// The count of cells after one dilation, by activating each cell's star.
Facts dilation_facts(const Shape& shape) {
  const Grid grid = empty_grid();
  sp::parallel_activate(
      grid, sp::ActivePolicy(volume_of(shape).grid), SPOROS_LAMBDA(Grid::Cell c) {
        const auto [i, j, k] = c.coord();
        grid.activate(i, j, k);
        for (int d = -1; d <= 1; d += 2) {
          grid.activate(i + d, j, k);
          grid.activate(i, j + d, k);
          grid.activate(i, j, k + d);
        }
      });
  return {static_cast<double>(grid.active_count()), shape.size()};
}

// The grid has a view, as OpenVDB's tree has values, and the time includes the new lists.
Trial dilate(const Shape& shape) {
  const Field x("x", empty_grid());
  const auto work = [x] {
    sp::dilate(x.grid(), sp::Star<1>{});
    benchmark::DoNotOptimize(x.grid().active_count());
  };
  const auto prepare = [x, from = volume_of(shape).x] {
    x.grid().clear();
    sp::deep_copy(x, from);
    benchmark::DoNotOptimize(x.grid().active_count());
  };
  return {work, [x] { return static_cast<double>(x.grid().active_count()); }, prepare};
}

}  // namespace bench

void add_benchmarks() {
  using namespace bench;
  using G = const Grid&;
  for (const Shape& shape : all_shapes()) {
    const Workload workload{"dilate " + shape.name, [&] { return dilation_facts(shape); }};
    workload.add("sporos", [&] { return dilate(shape); });
    if constexpr (has_openvdb) workload.add("openvdb", [&] { return with_openvdb::dilate(shape); });
  }
  for (const Shape& shell : shells()) {
    add_change(
        "union", shell, false, [](G grid, G source) { sp::activate(grid, source); },
        [](G grid, G source) { return grid.active_count() == source.active_count(); });
    add_change(
        "difference", shell, true, [](G grid, G source) { sp::subtract(grid, source); },
        [](G grid, G) { return grid.block_count() == 0; });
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

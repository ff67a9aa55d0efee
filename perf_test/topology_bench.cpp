// The topology operations, each on a fresh copy of a volume's cells.
#include "peers/peers.hpp"
#include "volumes.hpp"

#include <set>

namespace bench {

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

// Calls f with each cell at an offset of the shape.
template <class Around, class F>
SPOROS_FUNCTION void for_each_around(const Grid::Coord& c, const F& f) {
  for (int n = 0; n < 27; ++n) {
    const Grid::Coord offset(n / 9 - 1, n / 3 % 3 - 1, n % 3 - 1);
    if (Around::has_direction(offset)) f(c + offset);
  }
}

// The count of cells after one step, found cell by cell.
template <class Around>
Facts facts_after(const Shape& shape, Morphology how) {
  const Grid source = volume_of(shape).grid;
  const Grid grid = empty_grid();
  sp::parallel_activate(
      grid, sp::ActivePolicy(source), SPOROS_LAMBDA(Grid::Cell c) {
        bool stays = true;
        for_each_around<Around>(c.coord(), [&](const Grid::Coord& other) {
          if (how == Morphology::dilate) grid.activate(other);
          if (how == Morphology::erode) stays = stays && source.is_active(other);
        });
        if (stays) grid.activate(c.coord());
      });
  return {static_cast<double>(grid.active_count()), shape.size()};
}

// The grid has a view, as OpenVDB's tree has values, and the time includes the new lists.
template <class Around>
Trial reshape(const Shape& shape, Morphology how) {
  const Field x("x", empty_grid());
  const auto work = [x, how] {
    how == Morphology::dilate ? sp::dilate(x.grid(), Around{}) : sp::erode(x.grid(), Around{});
    benchmark::DoNotOptimize(x.grid().active_count());
  };
  // One cell of each block is activated first, in the order that made the volume, so that the blocks lie as its own do.
  const Field from = volume_of(shape).x;
  std::set<Point> blocks;
  Points firsts;
  for (const auto& [i, j, k] : shape.points(shape.built_in)) {
    if (blocks.insert({i >> 3, j >> 3, k >> 3}).second) firsts.push_back({i, j, k});
  }
  const auto prepare = [x, from, firsts] {
    x.grid().clear();
    set_cells(x, firsts);
    sp::deep_copy(x, from);
    benchmark::DoNotOptimize(x.grid().active_count());
  };
  return {work, [x] { return static_cast<double>(x.grid().active_count()); }, prepare};
}

template <class Around>
void add_morphology(const Shape& shape, Morphology how) {
  constexpr bool by_cube = std::same_as<Around, sp::Cube<1>>;
  const std::string verb = how == Morphology::dilate ? "dilate " : "erode ";
  const Workload workload{verb + (by_cube ? "by cube " : "") + shape.name,
                          [&shape, how] { return facts_after<Around>(shape, how); }};
  workload.add("sporos", [&shape, how] { return reshape<Around>(shape, how); });
  if constexpr (has_openvdb)
    workload.add("openvdb", [&shape, how] { return with_openvdb::reshape(shape, how, by_cube); });
}

}  // namespace bench

void add_benchmarks() {
  using namespace bench;
  using G = const Grid&;
  for (const Shape& shape : all_shapes()) {
    for (const Morphology how : {Morphology::dilate, Morphology::erode}) {
      add_morphology<sp::Star<1>>(shape, how);
      add_morphology<sp::Cube<1>>(shape, how);
    }
  }
  for (const Shape& shell : shells()) {
    add_change(
        "union", shell, false, [](G grid, G source) { sp::activate(grid, source); },
        [](G grid, G source) { return grid.active_count() == source.active_count(); });
    add_change(
        "difference", shell, true, [](G grid, G source) { sp::subtract(grid, source); },
        [](G grid, G) { return grid.block_count() == 0; });
    add_change(
        "coarsen", shell, false, [](G grid, G source) { sp::coarsen(grid, source, 2); },
        [](G grid, G source) { return grid.bounding_box().lo == floor_div(source.bounding_box().lo, 2); });
    add_change(
        "refine", shell, false, [](G grid, G source) { sp::refine(grid, source, {1, 1, 2}); },
        [](G grid, G source) { return grid.active_count() == 2 * source.active_count(); });
  }
}

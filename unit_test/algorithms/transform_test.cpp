// fill and transform touch active cells only.
#include "support/grids.hpp"

#include <cfenv>
#include <set>

namespace test {

SPACE_SUITE(Transform);

template <class Space>
using Slab = GridOf<Space, P<>, B<4, 8, 8>>;

// A full block, partial rows, and blocks that the domain cuts.
template <class Space>
Coords<Slab<Space>> ragged_cells() {
  auto cells = cells_of<3>({{-3, -8, -9}, {9, 10, 11}});
  std::erase_if(cells, [](const auto& c) { return c[0] >= 4 && mark(c) % 3 == 0; });
  return cells;
}

template <class T, class Space>
void expect_fill_keeps_the_background() {
  const Slab<Space> grid("grid", {-3, -8, -9}, {9, 10, 11});
  const sp::SparseView<T, Slab<Space>> x("x", grid, 2);
  const auto cells = ragged_cells<Space>();
  activate(grid, cells);
  sp::fill(x, 5);
  const auto all = cells_of<3>({{-4, -9, -10}, {10, 11, 12}});
  std::vector<T> expected;
  for (const auto& c : all) expected.push_back(std::binary_search(cells.begin(), cells.end(), c) ? 5 : 2);
  EXPECT_EQ(read(x, all), expected);
}

SPACE_TEST(Transform, FillKeepsTheBackground) {
  expect_fill_keeps_the_background<double, Space>();
  expect_fill_keeps_the_background<short, Space>();
}

template <class Space, class... Traits>
void expect_only_the_policys_cells_are_set() {
  using Grid = Slab<Space>;
  using Field = sp::SparseView<float, Grid>;
  const Grid grid("grid", {-3, -8, -9}, {9, 10, 11});
  const Field x("x", grid);
  const Field y("y", grid, -1);
  const auto cells = ragged_cells<Space>();
  write_marks(x, cells);
  const sp::Box<3> box{{-9, -9, -9}, {8, 9, 9}};
  const sp::View<int, Space> strays("strays");
  sp::transform(
      "difference", sp::ActivePolicy<Grid, Traits...>(grid).within(box).with(sp::stencil<sp::Star<1>>(x)), y,
      SPOROS_LAMBDA(typename Grid::Cell c, sp::Stencil<Field, sp::Star<1>> u) {
        if (!box.contains(c.coord()) || c.coord()[0] < -3) sp::atomic_add(&strays(), 1);
        return u(0, 0, 1) - x(c);
      });

  const auto is_active = [&](const sp::Coord<3>& c) { return std::binary_search(cells.begin(), cells.end(), c); };
  const auto all = cells_of(grid.domain());
  std::vector<float> expected;
  for (const auto& c : all) {
    const sp::Coord<3> next = c + sp::Coord(0, 0, 1);
    expected.push_back(
        is_active(c) && box.contains(c) ? static_cast<float>((is_active(next) ? mark(next) : 0) - mark(c)) : -1);
  }
  EXPECT_EQ(read(y, all), expected);
  int outside = 0;
  sp::deep_copy(outside, strays);
  EXPECT_EQ(outside, 0) << "the function ran outside the box or the domain";
}

SPACE_TEST(Transform, SetsOnlyThePolicysCells) {
  expect_only_the_policys_cells_are_set<Space>();
  expect_only_the_policys_cells_are_set<Space, sp::WholeRows>();
}

SPACE_TEST(Transform, CallsItsFunctionOnceOnEachActiveCell) {
  using Grid = Slab<Space>;
  using Cell = typename Grid::Cell;
  const Grid grid("grid", {-3, -8, -9}, {9, 10, 11});
  const auto cells = ragged_cells<Space>();
  activate(grid, cells);
  const sp::SparseView<int, Grid> count("count", grid);
  const sp::SparseView<float, Grid> out("out", grid);
  const sp::Numbering rows(grid);
  const sp::View<int*, Space> calls("calls", cells.size());
  sp::fill(count, 4);
  sp::transform(
      sp::ActivePolicy(grid), out, SPOROS_LAMBDA(Cell c) {
        sp::atomic_add(&calls(rows.row(c)), 1);
        return 12 / count(c);
      });
  EXPECT_EQ(to_vector(calls), std::vector<int>(cells.size(), 1));
  sp::transform(
      sp::ActivePolicy(grid), out, SPOROS_LAMBDA(Cell c) {
        float value = out(c) / 1024;
        while (value < 1) value *= 2;
        return value;
      });
  EXPECT_EQ(sp::sum(out), 1.5 * static_cast<double>(cells.size()));
}

TEST(TransformOnHost, TrapsOnNoInactiveCell) {
  using Grid = Slab<sp::Serial>;
  const Grid grid("grid", {-3, -8, -9}, {9, 10, 11});
  activate(grid, ragged_cells<sp::Serial>());
  const sp::SparseView<float, Grid> x("x", grid);
  const sp::SparseView<float, Grid> y("y", grid);
  sp::fill(x, 4);
  feenableexcept(FE_DIVBYZERO | FE_INVALID);
  sp::transform(sp::ActivePolicy(grid), y, [=](Grid::Cell c) { return x(c) > 1 ? x(c) / x(c) : 1 / x(c); });
  fedisableexcept(FE_ALL_EXCEPT);
  EXPECT_EQ(sp::sum(y), grid.active_count());
}

SPACE_TEST(Transform, ThrowsWhereItWouldReadWhatItSets) {
  using Grid = Slab<Space>;
  using Cell = typename Grid::Cell;
  using Field = sp::SparseView<float, Grid>;
  const Grid grid("grid", {8, 8, 8});
  sp::activate(grid, grid.domain());
  const Field x("x", grid);
  sp::fill(x, 1);
  const sp::ActivePolicy cells(grid);
  const auto by_stencil = SPOROS_LAMBDA(Cell, sp::Stencil<Field, sp::Star<1>> u) { return u(-1, 0, 0) + 1; };
  EXPECT_TRUE(throws<sp::LaunchError>([&] { sp::transform(cells.with(sp::stencil<sp::Star<1>>(x)), x, by_stencil); },
                                      {"'x'", "swap_values"}));
  const auto by_coord = SPOROS_LAMBDA(Cell c) { return x(c.coord() - sp::Coord(1, 0, 0)) + 1; };
  sp::transform(cells.within({{7, 0, 0}, {8, 8, 8}}), x, by_coord);
  EXPECT_EQ(sp::sum(x), 512 + 64);
  if constexpr (sp::HostExecutionSpace<Space>) {
    const auto by_sample = [&](Cell) { return sp::sample_linear(grid.accessor(), x, sp::Vec<float, 3>{1, 1, 1}); };
    EXPECT_TRUE(throws<sp::Error>([&] { sp::transform(cells, x, by_coord); }, {"swap_values"}));
    EXPECT_TRUE(throws<sp::Error>([&] { sp::transform(cells, x, by_sample); }, {"swap_values"}));
    EXPECT_EQ(x(7, 7, 7), 2);
  }
}

// Rows that straddle mask words, in enough bricks that a host loop fetches ahead.
template <class Space>
void expect_odd_rows_are_blended() {
  using Grid = GridOf<Space, P<>, B<5, 7, 6>>;
  using Field = sp::SparseView<float, Grid>;
  const Grid grid("grid", sp::Coord<3>::all(-40), sp::Coord<3>::all(40));
  const Field x("x", grid, 3);
  const Field y("y", grid, -1);
  std::mt19937 random(5);
  const auto cells = random_cells<3>(random, grid.domain(), 6000);
  write_marks(x, cells);
  sp::transform(
      sp::ActivePolicy<Grid, sp::WholeRows>(grid).with(sp::stencil<sp::Star<1>>(x)), y,
      SPOROS_LAMBDA(typename Grid::Cell, sp::Stencil<Field, sp::Star<1>> u) { return u(0, 0, 0) + u(0, 0, 1); });

  const std::set<sp::Coord<3>> active(cells.begin(), cells.end());
  Coords<Grid> probes;
  std::vector<float> expected;
  double total = 0;
  for (const auto& c : active) {
    const sp::Coord<3> next = c + sp::Coord(0, 0, 1);
    probes.push_back(c);
    total += expected.emplace_back(mark(c) + (active.contains(next) ? mark(next) : 3));
    if (active.contains(next)) continue;
    probes.push_back(next);
    expected.push_back(-1);
  }
  EXPECT_EQ(read(y, probes), expected);
  EXPECT_EQ(sp::sum(y), total);
}

TEST(TransformOnHost, BlendsRowsOfAnyLength) { expect_odd_rows_are_blended<sp::DefaultHostExecutionSpace>(); }

SPACE_TEST(Transform, NeverDividesAnIntegerByTheBackground) {
  using Grid = Slab<Space>;
  const Grid grid("grid", {8, 8, 8});
  const sp::SparseView<int, Grid> x("x", grid);
  activate(grid, {{1, 2, 3}});
  sp::fill(x, 4);
  const auto divide = SPOROS_LAMBDA(typename Grid::Cell c) { return 100 / x(c); };
  sp::transform("divide", sp::ActivePolicy(grid), x, divide);
  EXPECT_EQ(read(x, {{1, 2, 3}, {1, 2, 4}}), (std::vector{25, 0}));
  EXPECT_TRUE(throws<sp::Error>([&] { sp::transform("divide", sp::ActivePolicy(Grid("other", {8, 8, 8})), x, divide); },
                                {"'x'", "'other'"}));
}

}  // namespace test

// fill and transform touch active cells only.
#include "support/grids.hpp"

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

SPACE_TEST(Transform, SetsOnlyThePolicysCells) {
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
      "difference", sp::ActivePolicy(grid).within(box).with(sp::stencil<sp::Star<1>>(x)), y,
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
      sp::ActivePolicy(grid).with(sp::stencil<sp::Star<1>>(x)), y,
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

// fill and transform touch active cells only.
#include "support/grids.hpp"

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

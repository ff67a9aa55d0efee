// Small trees whose loops have answers that can be worked out by hand.
#include "support/grids.hpp"

#include <numeric>

namespace test {

SPACE_SUITE(KnownAnswers);

template <class Grid>
int64_t visits_after(const Coords<Grid>& cells) {
  const Grid grid("grid");
  activate(grid, cells);
  const auto seen = sorted(visits(grid));
  EXPECT_EQ(std::adjacent_find(seen.begin(), seen.end()), seen.end()) << "a cell was visited twice";
  EXPECT_EQ(grid.active_count(), std::ssize(seen));
  return std::ssize(seen);
}

template <class Grid>
int64_t visits_after_activating_all() {
  return visits_after<Grid>(cells_of(Grid("grid").domain()));
}

template <class Grid, class F>
int64_t sum_over_visits(const Grid& grid, const F& f) {
  const auto seen = visits(grid);
  return std::transform_reduce(seen.begin(), seen.end(), int64_t{0}, std::plus(), f);
}

SPACE_TEST(KnownAnswers, DenseBlocksActivateWhole) {
  using Grid = GridOf<Space, P<128>, D<128>>;
  EXPECT_EQ(visits_after<Grid>({0, 127, 256}), 256);
  const Grid grid("grid");
  activate(grid, cells_of(grid.domain()));
  EXPECT_EQ(sum_over_visits(grid, [](auto c) { return c[0]; }), 134'209'536);
}

SPACE_TEST(KnownAnswers, ReadingActivatesNothing) {
  using Grid = GridOf<Space, P<128>, P<128>, D<128>>;
  const Grid grid("grid");
  const sp::SparseView<int, Grid> x("x", grid, 7);
  activate(grid, {0, 127, 254, 16640, 16641, 33025, 82177});
  EXPECT_EQ(read(x, {114945, -1, INT32_MAX, INT32_MIN}), std::vector(4, 7));
  EXPECT_EQ(visits(grid).size(), 640U);
}

SPACE_TEST(KnownAnswers, ADenseBlockGoesWhenAllItsCellsAreChosen) {
  const GridOf<Space, P<16>, D<16>> grid("grid");
  activate(grid, {0, 19, 20, 45});
  EXPECT_EQ(visits(grid).size(), 48U);
  remove(grid, {0, 15});
  EXPECT_EQ(visits(grid).size(), 48U);
  remove(grid, {0, 16});
  EXPECT_EQ(visits(grid).size(), 32U);
  EXPECT_EQ(grid.block_count(), 2);
}

SPACE_TEST(KnownAnswers, TwoDimensions) {
  const GridOf<Space, P<3, 3>, D<8, 8>> grid("grid");
  activate(grid, {{7, 7}});
  EXPECT_EQ(sum_over_visits(grid, [](auto c) { return c[0] + 2 * c[1]; }), 672);
  EXPECT_EQ((visits_after<GridOf<Space, D<128, 1>, P<1, 128>>>({{0, 0}, {0, 127}, {127, 127}})), 3);
  EXPECT_EQ((visits_after<GridOf<Space, P<4, 4>, B<2, 2>>>({{2, 3}, {2, 4}})), 2);
}

SPACE_TEST(KnownAnswers, AtLevelGivesBoxes) {
  using Grid = GridOf<Space, P<4, 4>, D<2, 2>>;
  const Grid grid("grid");
  activate(grid, {{2, 3}, {2, 4}});
  EXPECT_EQ(visits(grid).size(), 8U);
  auto boxes = visits(sp::ActivePolicy<Grid, sp::AtLevel<0>>(grid));
  std::ranges::sort(boxes, std::less(), &Grid::Box::lo);
  EXPECT_EQ(boxes, (std::vector<sp::Box<2>>{{{2, 2}, {4, 4}}, {{2, 4}, {4, 6}}}));
  EXPECT_EQ(visits(sp::ActivePolicy<Grid, sp::AtLevel<1>>(grid).within({{3, 5}, {9, 9}})),
            (std::vector<sp::Box<2>>{{{3, 5}, {4, 6}}}));
}

SPACE_TEST(KnownAnswers, BitmaskedRoots) {
  EXPECT_EQ((visits_after<GridOf<Space, B<128>, D<128>>>({0, 127, 256, 257})), 256);
  EXPECT_EQ((visits_after<GridOf<Space, B<128>, B<128>>>({0, 127, 256, 257})), 4);
}

SPACE_TEST(KnownAnswers, ListsFollowLaterActivation) {
  using Grid = GridOf<Space, B<5>, B<4>>;
  const Grid grid("grid");
  const sp::SparseView<int, Grid> x("x", grid);
  const int writes[2][2][2] = {{{1, 2}, {8, 20}}, {{7, 15}, {14, 5}}};
  std::vector<int> sums;
  for (const auto& round : writes) {
    for (const auto& write : round) {
      const int i = write[0];
      const int value = write[1];
      sp::parallel_for(range(grid, 1), SPOROS_LAMBDA(int /*once*/) { x(grid.activate(i)) = value; });
    }
    sp::parallel_reduce(
        sp::ActivePolicy(grid), SPOROS_LAMBDA(typename Grid::Cell c, int& sum) { sum += x(c); }, sums.emplace_back());
  }
  EXPECT_EQ(sums, (std::vector{22, 42}));
}

SPACE_TEST(KnownAnswers, OddExtentsDropNoTailAndVisitNoPadding) {
  EXPECT_EQ((visits_after_activating_all<GridOf<Space, D<80173>, B<1>>>()), 80'173);
  EXPECT_EQ((visits_after_activating_all<GridOf<Space, P<10>, D<10>>>()), 100);
  EXPECT_EQ((visits_after_activating_all<GridOf<Space, P<3, 1>, D<1, 3>>>()), 9);
  EXPECT_EQ(sum_over_visits(GridOf<Space, D<13, 17>>("grid"), [](auto c) { return c[0] + c[1] * c[1]; }), 20'774);
  EXPECT_EQ(visits(GridOf<Space, D<10007>>("grid")).size(), 10'007U);
}

// The cells in loop order, which a scan has on every back end, and whether each one's value follows the last in memory.
template <class Grid>
Coords<Grid> order_of(const Grid& grid) {
  using Space = typename Grid::execution_space;
  const sp::SparseView<float, Grid> x("x", grid);
  const sp::View<typename Grid::Coord*, Space> cells("cells", grid.active_count());
  const sp::View<int64_t*, Space> places("places", grid.active_count());
  sp::parallel_scan(
      sp::ActivePolicy(grid), SPOROS_LAMBDA(typename Grid::Cell c, int& position, bool is_final) {
        if (is_final) cells(position) = c.coord();
        if (is_final) places(position) = &x(c) - &x(typename Grid::Coord());
        ++position;
      });
  std::vector<int64_t> rising(places.size());
  std::iota(rising.begin(), rising.end(), 0);
  EXPECT_EQ(to_vector(places), rising);
  if constexpr (std::is_same_v<Space, sp::Serial>) {
    EXPECT_EQ(visits(grid), to_vector(cells));
  }
  return to_vector(cells);
}

SPACE_TEST(KnownAnswers, LoopsFollowMemoryOrder) {
  using Cells = std::vector<sp::Coord<2>>;
  EXPECT_EQ(order_of(GridOf<Space, D<2, 3>>("grid")), (Cells{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}}));
  EXPECT_EQ(order_of(GridOf<Space, sp::ColumnMajor<D<2, 3>>>("grid")),
            (Cells{{0, 0}, {1, 0}, {0, 1}, {1, 1}, {0, 2}, {1, 2}}));
  EXPECT_EQ(order_of(GridOf<Space, D<48, 100>>("grid")), cells_of<2>({{0, 0}, {48, 100}}));

  const auto blocked = order_of(GridOf<Space, D<8, 16, 32>, D<4, 4, 4>>("grid"));
  EXPECT_EQ(std::vector(blocked.begin() + 64, blocked.begin() + 128), cells_of<3>({{0, 0, 4}, {4, 4, 8}}));
}

TEST(Coord, HasArithmeticBindingsAndFlooredDivision) {
  const auto [i, j, k] = sp::Coord<3>{1, -2, 3} + sp::Coord<3>{1, 1, 1} - sp::Coord<3>{0, 0, 9};
  EXPECT_EQ(sp::Coord(i, j, k), sp::Coord(2, -1, -5));
  EXPECT_EQ(sp::floor_div(sp::Coord(-1, -3, -4, 5), 3), sp::Coord(-1, -1, -2, 1));
  EXPECT_EQ(sp::Coord(int64_t{1} << 32)[0], INT32_MAX) << "it must not wrap around to 0";
  const sp::Box<2> box{{-1, 0}, {1, 2}};
  EXPECT_TRUE(box.contains({-1, 1}));
  EXPECT_FALSE(box.contains({1, 1}));
}

}  // namespace test

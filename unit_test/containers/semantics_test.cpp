// Activation, backgrounds, lists and removal.
#include "support/grids.hpp"

#include <cmath>
#include <set>
#include <thread>

#ifdef SPOROS_STAND_IN
#include <stand_in/control.hpp>
#endif

namespace test {

SPACE_SUITE(Semantics);

template <class Space>
using Volume = GridOf<Space, P<>, P<4, 4, 4>, B<8, 8, 8>>;

template <class Space>
Volume<Space> volume() {
  return {"volume", {-256, -256, -256}, {256, 256, 256}};
}

SPACE_TEST(Semantics, AReactivatedCellHoldsTheBackgroundInEveryView) {
  const auto grid = volume<Space>();
  const sp::SparseView<float, Volume<Space>> x("x", grid, NAN);
  const Coords<Volume<Space>> cell{{-1, 2, 3}};
  write_marks(x, {cell[0], {-2, 2, 3}});
  const sp::SparseView<float, Volume<Space>> later("later", grid, 4);
  EXPECT_EQ(read(later, cell)[0], 4);
  write_marks(later, cell);

  remove(grid, {cell[0], {0, 3, 4}});
  EXPECT_TRUE(std::isnan(read(x, cell)[0]));
  activate(grid, cell);
  EXPECT_TRUE(std::isnan(read(x, cell)[0]));
  EXPECT_EQ(read(later, cell)[0], 4);
  EXPECT_EQ(x.background() != x.background(), true);
  static_assert(!std::is_assignable_v<decltype(x(0, 0, 0)), float>);
}

SPACE_TEST(Semantics, ThreadsThatRaceForOneBlockLoseNothing) {
  for (int round = 0; round < 5; ++round) {
    const auto grid = volume<Space>();
    const sp::SparseView<int, Volume<Space>> x("x", grid);
    sp::parallel_for(
        range(grid, 512 * 8),
        SPOROS_LAMBDA(int i) { sp::atomic_add(&x(grid.activate(i % 8, i / 8 % 8, i / 64 % 8)), 1); });
    EXPECT_EQ(grid.block_count(), 1);
    EXPECT_EQ(read(x, cells_of<3>({{0, 0, 0}, {8, 8, 8}})), std::vector(512, 8));
  }
}

SPACE_TEST(Semantics, AHashRootGrowsInOneKernel) {
  const GridOf<Space, sp::Hash<>, B<8, 8, 8>> grid("grid");
  activate(grid, {{-1, -1, -1}, {0, 0, 0}});
  EXPECT_EQ(grid.block_count(), 2);

#ifdef SPOROS_STAND_IN
  constexpr int count = 100'000;  // It runs one thread at a time. This still outgrows the headroom several times.
#else
  constexpr int count = 1'000'000;
#endif
  const auto scattered = SPOROS_LAMBDA(int i) {
    return sp::Coord<3>(8 * (i + 1), mark(sp::Coord(i)) * 100'000 - 500'000'000, -i);
  };
  sp::parallel_activate("scatter", grid, range(grid, count), SPOROS_LAMBDA(int i) { grid.activate(scattered(i)); });
  int found = 0;
  sp::parallel_reduce(
      range(grid, count), SPOROS_LAMBDA(int i, int& sum) { sum += grid.is_active(scattered(i)) ? 1 : 0; }, found);
  EXPECT_EQ(found, count);
  EXPECT_EQ(grid.block_count(), count + 2);
}

SPACE_TEST(Semantics, ALoopVisitsOnlyWhatWasActiveAtItsStart) {
  // Its blocks are large, so a device must grow the grid and repeat the loop.
  using Grid = GridOf<Space, P<>, D<64>, B<1024>>;
  const Grid grid("grid", 1 << 26);
  Coords<Grid> cells;
  for (int i = 0; i < 100; ++i) cells.emplace_back(i << 19);
  activate(grid, cells);
  sp::parallel_activate(
      "spread", grid, sp::ActivePolicy(grid), SPOROS_LAMBDA(typename Grid::Cell c) {
        for (const int step : {1, 1 << 16, 2 << 16, 3 << 16}) grid.activate(c.coord()[0] + step);
      });
  EXPECT_EQ(grid.active_count(), 500);
}

SPACE_TEST(Semantics, BlocksAreAlignedFromZeroWhateverTheDomain) {
  const Volume<Space> grid("grid", {-5, 3, 33}, {3, 9, 41});
  activate(grid, {{-1, 7, 39}, {0, 8, 40}});
  const std::vector<sp::Box<3>> blocks{{{-8, 0, 32}, {0, 8, 40}}, {{0, 8, 40}, {8, 16, 48}}};
  const auto boxes = visits(sp::ActivePolicy<Volume<Space>, sp::AtLevel<1>>(grid));
  EXPECT_TRUE(std::ranges::is_permutation(boxes, blocks));
}

// Were a cell to go as soon as it is chosen, its neighbour would be spared.
SPACE_TEST(Semantics, APredicateSeesTheGridAsItWas) {
  const auto grid = volume<Space>();
  const sp::SparseView<int, Volume<Space>> x("x", grid, -1);
  write_marks(x, cells_of<3>({{0, 0, -200}, {1, 1, 200}}));
  sp::deactivate_if(
      sp::ActivePolicy(grid), SPOROS_LAMBDA(typename Volume<Space>::Cell c) {
        return grid.is_active(c.coord() - sp::Coord(0, 0, 1)) && x(c.coord() + sp::Coord(0, 0, 1)) >= 0;
      });
  EXPECT_EQ(sorted(visits(grid)), (Coords<Volume<Space>>{{0, 0, -200}, {0, 0, 199}}));
}

SPACE_TEST(Semantics, ListOrderKeepsNoTraceOfHistory) {
  using Grid = GridOf<Space, sp::Hash<>, B<8, 8, 8>>;
  std::mt19937 random(4);
  auto cells = random_cells<3>(random, {{-90, -90, -90}, {90, 90, 90}}, 300);
  const Grid fresh("fresh"), used("used");
  activate(fresh, cells);
  const auto expected = to_vector(sp::active_coords(fresh));
  activate(used, cells_of<3>({{100, 0, 0}, {900, 1, 1}}));
  std::shuffle(cells.begin(), cells.end(), random);
  activate(used, {cells.begin(), cells.begin() + 100});
  remove(used, {{100, 0, 0}, {900, 1, 1}});
  activate(used, cells);
  EXPECT_EQ(to_vector(sp::active_coords(used)), expected);
  used.shrink_to_fit();
  EXPECT_EQ(to_vector(sp::active_coords(used)), expected);
}

SPACE_TEST(Semantics, ListsAreKeptUntilTheTopologyChanges) {
  const auto grid = volume<Space>();
  activate(grid, {{1, 1, 1}, {100, -100, 7}});
  visits(grid);
  const int64_t generations = grid.list_generations();
  activate(grid, {{1, 1, 1}});
  remove(grid, {{2, 2, 2}, {9, 9, 9}});
  visits(grid);
  EXPECT_EQ(grid.list_generations(), generations);
  activate(grid, {{1, 1, 2}});
  EXPECT_EQ(visits(grid).size(), 3U);
  EXPECT_EQ(grid.list_generations(), generations + 1);

#ifdef SPOROS_STAND_IN
  const sp::SparseView<int, Volume<Space>> x("x", grid);
  const int64_t waits = stand_in::synchronisations();
  for (int i = 0; i < 3; ++i)
    sp::parallel_for(sp::ActivePolicy(grid), SPOROS_LAMBDA(typename Volume<Space>::Cell c) { x(c) += x(0, 0, 0); });
  EXPECT_EQ(stand_in::synchronisations(), waits) << "a loop over an unchanged grid must not wait for the device";
#endif
}

template <class Space>
float sum_of_reciprocals(std::vector<sp::Coord<3>> cells, int block_dim) {
  using Grid = GridOf<Space, sp::Hash<>, B<8, 8, 8>>;
  const Grid grid("grid");
  activate(grid, cells);
  float sum = 0;
  sp::parallel_reduce(
      sp::ActivePolicy(grid).block_dim(block_dim),
      SPOROS_LAMBDA(typename Grid::Cell c, float& partial) {
        partial += 1.0f / static_cast<float>(1 + mark(c.coord()));
      },
      sum);
  return sum;
}

SPACE_TEST(Semantics, AReductionDependsOnlyOnTheActiveCells) {
  std::mt19937 random(1);
  auto cells = random_cells<3>(random, {{-30, -30, -30}, {30, 30, 30}}, 20'000);
  const float first = sum_of_reciprocals<Space>(cells, 64);
  std::shuffle(cells.begin(), cells.end(), random);
  EXPECT_EQ(sum_of_reciprocals<Space>(cells, 64), first);
  if constexpr (sp::HostExecutionSpace<Space>) {
    EXPECT_EQ(sum_of_reciprocals<sp::Serial>(cells, 4096), first);
  }
}

SPACE_TEST(Semantics, ClearingReusesTheMemory) {
  using Grid = GridOf<Space, P<32, 32>, P<32, 32>, D<8, 8>>;
  const Grid grid("grid");
  const sp::SparseView<float, Grid> x("x", grid);
  size_t first = 0;
  for (int k = 0; k < 1024; ++k) {
    activate(grid, {{8 * k, 8 * k}});
    ASSERT_EQ(grid.active_count(), 64);
    if (k % 2 == 0) grid.clear();
    if (k % 2 == 1) remove(grid, grid.domain());
    if (k <= 1) first = grid.memory_bytes();
    ASSERT_EQ(grid.memory_bytes(), first);
  }
  if constexpr (sp::HostExecutionSpace<Space>) {
    EXPECT_LT(first, size_t{1} << 20);
  }
}

SPACE_TEST(Semantics, CopiesSurviveGrowthAndShrinkingGivesMemoryBack) {
  const auto grid = volume<Space>();
  const sp::SparseView<double, Volume<Space>> x("x", grid, 1);
  const auto early_copy = x;  // NOLINT(performance-unnecessary-copy-initialization): the copy is what is tested.
  std::mt19937 random(2);
  const auto cells = random_cells(random, grid.domain(), 20'000);
  write_marks(x, cells);
  const size_t grown = grid.memory_bytes();
  remove(grid, {{-256, -256, -256}, {250, 256, 256}});
  grid.shrink_to_fit();
  EXPECT_LT(grid.memory_bytes(), grown / 2);
  std::vector<double> expected;
  for (const auto& c : cells) expected.push_back(c[0] >= 250 ? mark(c) : 1);
  EXPECT_EQ(read(early_copy, cells), expected);
}

// With few children such a root is listed without its mask, and with many by it.
SPACE_TEST(Semantics, ALargeRootKeepsListOrderAsItFillsAndEmpties) {
  using Grid = GridOf<Space, P<>, B<2, 2>>;
  const Grid grid("grid", {-300, -300}, {300, 300});
  const sp::SparseView<int, Grid> x("x", grid, -1);
  std::mt19937 random(5);
  std::set<sp::Coord<2>> blocks;
  const auto expect_the_blocks = [&] {
    const Coords<Grid> cells(blocks.begin(), blocks.end());
    EXPECT_EQ(visits(sp::ActivePolicy<Grid, sp::AtLevel<0>>(grid)).size(), cells.size());
    EXPECT_EQ(to_vector(sp::active_coords(grid)), cells);
    std::vector<int> marks;
    for (const auto& c : cells) marks.push_back(mark(c));
    EXPECT_EQ(read(x, cells), marks);
  };
  const auto add = [&](int count) {
    auto cells = random_cells<2>(random, {{-150, -150}, {150, 150}}, count);
    for (auto& c : cells) blocks.insert(c = c + c);
    write_marks(x, cells);
    expect_the_blocks();
  };
  const auto keep_above = [&](int row) {
    remove(grid, {{-300, -300}, {row, 300}});
    std::erase_if(blocks, [&](const auto& c) { return c[0] < row; });
    expect_the_blocks();
  };
  add(40);
  keep_above(0);
  add(30);
  const Coords<Grid> cleared(blocks.begin(), blocks.end());
  grid.clear();
  blocks.clear();
  EXPECT_EQ(read(x, cleared), std::vector(cleared.size(), -1));
  add(50);
  add(600);
  keep_above(250);
  add(20);
}

SPACE_TEST(Semantics, AGridThatLosesMostOfItsBlocksClosesTheGaps) {
  using Grid = GridOf<Space, sp::Hash<>, P<2, 2>, B<4, 4>>;
  const Grid grid("grid");
  const sp::SparseView<int, Grid> x("x", grid, -1);
  const auto cells = cells_of<2>({{0, 0}, {64, 64}});
  write_marks(x, cells);
  const int64_t generations = (visits(grid), grid.list_generations());
  remove(grid, {{0, 0}, {64, 57}});
  EXPECT_EQ(grid.storage().brick_bound(), grid.block_count() + 1);
  EXPECT_EQ(grid.active_count(), 64 * 7);
  EXPECT_EQ(grid.list_generations(), generations + 1);
  activate(grid, cells);
  std::vector<int> expected;
  for (const auto& c : cells) expected.push_back(c[1] >= 57 ? mark(c) : -1);
  EXPECT_EQ(read(x, cells), expected);
}

SPACE_TEST(Semantics, AtLevelRemovesWholeChildren) {
  const auto grid = volume<Space>();
  activate(grid, {{-1, 0, 0}, {-32, 9, 0}, {-33, 0, 0}, {5, 5, 5}});
  sp::deactivate_if(
      "remove", sp::ActivePolicy<Volume<Space>, sp::AtLevel<0>>(grid),
      SPOROS_LAMBDA(sp::Box<3> box) { return box.lo[0] == -32; });
  EXPECT_EQ(sorted(visits(grid)), (Coords<Volume<Space>>{{-33, 0, 0}, {5, 5, 5}}));
  sp::deactivate_if(
      "remove", sp::ActivePolicy<Volume<Space>, sp::AtLevel<2>>(grid),
      SPOROS_LAMBDA(sp::Box<3> box) { return box.hi[0] == 6; });
  EXPECT_EQ(grid.block_count(), 1);
}

SPACE_TEST(Semantics, CountsPassTwoToThe31) {
#ifdef SPOROS_TEST_SANITIZER
  GTEST_SKIP() << "it would take minutes";
#endif
  using Grid = GridOf<Space, P<>, D<16, 16, 16>, B<8, 8, 16>>;
  constexpr int64_t cells = int64_t{1401} * 1280 * 1280;
  const Grid grid("grid", {1408, 1280, 1280});
  sp::activate(grid, {{0, 0, 0}, {1401, 1280, 1280}});
  EXPECT_EQ(grid.active_count(), cells);
  EXPECT_EQ(visits(sp::ActivePolicy<Grid, sp::AtLevel<0>>(grid)).size(), 550U);
#ifndef SPOROS_STAND_IN  // It would take minutes.
  int64_t calls = 0;
  sp::parallel_reduce(sp::ActivePolicy(grid), SPOROS_LAMBDA(typename Grid::Cell, int64_t& sum) { ++sum; }, calls);
  EXPECT_EQ(calls, cells);
#endif
}

// One cell in each block is reset by itself, and many are reset by filling the blocks.
SPACE_TEST(Semantics, ClearingRestoresTheBackgroundHoweverFullTheBlocks) {
  const auto grid = volume<Space>();
  const sp::SparseView<int, Volume<Space>> x("x", grid, -7);
  const auto whole = cells_of<3>({{0, 0, 0}, {8, 8, 16}});
  for (const auto& cells : {Coords<Volume<Space>>{{1, 2, 3}, {7, 7, 15}}, whole}) {
    write_marks(x, cells);
    EXPECT_EQ(grid.active_count(), std::ssize(cells));
    grid.clear();
    activate(grid, whole);
    EXPECT_EQ(read(x, whole), std::vector(whole.size(), -7));
    grid.clear();
  }
}

TEST(HostGrid, TakesActivationFromAnyThread) {
  const auto grid = volume<sp::Serial>();
  const sp::SparseView<int, Volume<sp::Serial>> x("x", grid, 1);
  const auto work = [&] {
    const auto accessor = grid.accessor();
    for (int i = 0; i < 64 * 64 * 4; ++i)
      sp::atomic_add(&x(accessor.activate(i / 256 * 8 - 256, i / 4 % 64 * 8 - 256, i % 4)), 1);
  };
  std::thread other(work);
  work();
  other.join();
  EXPECT_EQ(grid.block_count(), 64 * 64);
  EXPECT_EQ(read(x, visits(grid)), std::vector(64 * 64 * 4, 3));
}

}  // namespace test

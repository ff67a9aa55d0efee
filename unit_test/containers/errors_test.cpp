// Nothing fails silently, and a grid stays usable after an error.
#include "support/grids.hpp"

#ifdef SPOROS_STAND_IN
#include <stand_in/control.hpp>
#endif

namespace test {

SPACE_SUITE(Errors);

template <class Space>
using Plane = GridOf<Space, P<>, B<8, 8>>;

SPACE_TEST(Errors, DomainsAreChecked) {
  using Grid = Plane<Space>;
  constexpr int limit = 1 << 30;
  EXPECT_TRUE(throws<sp::DomainError>([] { Grid("g", {0, 5}, {9, 4}); }, {"'g'", "(0, 5)", "(9, 4)"}));
  EXPECT_TRUE(throws<sp::DomainError>([] { Grid("g", {limit - 8, 0}, {limit + 1, 8}); }, {"2^30"}));
  EXPECT_TRUE(throws<sp::DomainError>([] { Grid("g"); }, {"extents"}));
  EXPECT_TRUE(throws<sp::DomainError>([] { GridOf<Space, P<4, 4>, D<2, 2>>("g", {9, 8}); }, {"(9, 8)", "(8, 8)"}));
  EXPECT_TRUE(throws<sp::CapacityError>([] { Grid("g", {limit, limit}); }, {"Hash<>"}));
  EXPECT_TRUE(throws<sp::Error>([] { Grid().active_count(); }, {"assigned"}));

  const Grid empty("g", {3, 3}, {3, 9});
  EXPECT_EQ(visits(empty).size(), 0U);
  EXPECT_EQ(read(sp::SparseView<int, Grid>("x", empty, 2), {{3, 3}})[0], 2);
  EXPECT_TRUE(throws<sp::DomainError>([&] { activate(empty, {{3, 3}}); }));

  const GridOf<Space, sp::Hash<>, B<3, 8>> everywhere("g");
  const Coords<Grid> corners{{-limit, -limit}, {limit - 1, limit - 1}};
  activate(everywhere, corners);
  EXPECT_EQ(sorted(visits(everywhere)), corners);
  EXPECT_TRUE(throws<sp::DomainError>([&] { activate(everywhere, {{limit, 0}}); }));
}

SPACE_TEST(Errors, ActivatingOutsideTheDomainThrowsOnceAndHarmsNothing) {
  const Plane<Space> grid("plane", {20, 20});
  const sp::SparseView<int, Plane<Space>> x("x", grid, 3);
  const sp::View<int, Space> false_cells("false cells");
  const auto over_the_edge = SPOROS_LAMBDA(int i) {
    const auto cell = grid.activate(18 + i, 1);
    x(cell) = 9;
    if (!cell) sp::atomic_add(&false_cells(), 1);
  };
  const auto launch = [&] {
    sp::parallel_for("edge", range(grid, 3), over_the_edge);
    if constexpr (!sp::HostExecutionSpace<Space>) Space().fence();
  };
  EXPECT_TRUE(throws<sp::DomainError>(launch, {"'plane'", "'edge'", "(20, 1)", "(20, 20)"}));
  sp::fence();
  int count = 0;
  sp::deep_copy(count, false_cells);
  EXPECT_EQ(count, 1);
  EXPECT_EQ(grid.active_count(), 2);
  EXPECT_EQ(read(x, {{19, 1}, {20, 1}, {0, 0}}), (std::vector{9, 3, 3}));
}

SPACE_TEST(Errors, TheBlockLimitIsExact) {
  const Plane<Space> grid("plane", {800, 800});
  const sp::SparseView<int, Plane<Space>> x("x", grid);
  Coords<Plane<Space>> cells;
  for (int i = 0; i < 100; ++i) cells.emplace_back(8 * i, i);
  grid.limit_blocks(10);
  write_marks(x, {cells.begin(), cells.begin() + 10});
  EXPECT_TRUE(throws<sp::CapacityError>([&] { write_marks(x, {cells.begin() + 10, cells.end()}); },
                                        {"'plane'", "'write'", "10 blocks", "limit_blocks"}));
  EXPECT_EQ(grid.block_count(), 10);
  EXPECT_EQ(read(x, {cells[3], cells[50]}), (std::vector{mark(cells[3]), 0}));
  EXPECT_TRUE(throws<sp::CapacityError>([&] { grid.reserve(11); }, {"11", "10"}));

  grid.limit_blocks(5);
  EXPECT_TRUE(throws<sp::CapacityError>([&] { activate(grid, {cells[50]}); }, {"5 blocks"}));
  EXPECT_EQ(grid.block_count(), 10);
  grid.limit_blocks(100);
  write_marks(x, cells);
  EXPECT_EQ(sorted(visits(grid)), cells);
}

SPACE_TEST(Errors, MoreThanTheMemoryIsRefused) {
  using Grid = GridOf<Space, sp::Hash<>, D<32, 32>>;
  const Grid grid("big");
  const sp::SparseView<double, Grid> x("x", grid);
  EXPECT_TRUE(throws<sp::CapacityError>([&] { grid.reserve(4'000'000'000); }, {"'big'", "4000000000"}));
  write_marks(x, {{1, 2}});
  EXPECT_EQ(read(x, {{1, 2}})[0], mark<2>({1, 2}));
}

SPACE_TEST(Errors, AStencilOfAnotherGridThrows) {
  const Plane<Space> grid("one", {8, 8});
  const sp::SparseView<int, Plane<Space>> x("x", Plane<Space>("other", {8, 8}));
  const auto nothing =
      SPOROS_LAMBDA(typename Plane<Space>::Cell, sp::Stencil<sp::SparseView<int, Plane<Space>>, sp::Star<1>>){};
  EXPECT_TRUE(
      throws<sp::Error>([&] { sp::parallel_for(sp::ActivePolicy(grid).with(sp::stencil<sp::Star<1>>(x)), nothing); },
                        {"'x'", "'other'", "'one'"}));
}

TEST(HostErrors, AForeignFaultIsThrownByTheNextSynchronisingCall) {
  const Plane<sp::Serial> grid("plane", {8, 8});
  EXPECT_FALSE(grid.activate(8, 0));
  EXPECT_TRUE(throws<sp::DomainError>([&] { grid.sync(); }, {"(8, 0)", "did not launch"}));
  grid.sync();
  EXPECT_FALSE(grid.activate(int64_t{1} << 32, 0));
  EXPECT_TRUE(throws<sp::DomainError>([] { sp::fence(); }, {"'plane'"}));
  EXPECT_EQ(grid.active_count(), 0);
}

TEST(HostErrors, AKernelCannotManageItsGrid) {
  const Plane<sp::DefaultHostExecutionSpace> grid("plane", {8, 8});
  grid.activate(1, 1);
  EXPECT_TRUE(throws<sp::LaunchError>(
      [&] { sp::parallel_for("outer", sp::ActivePolicy(grid), [=](auto /*cell*/) { grid.clear(); }); }, {"'outer'"}));
  EXPECT_EQ(grid.active_count(), 1);
}

#ifdef SPOROS_STAND_IN
TEST(DeviceErrors, AKernelThatAppendsIsNotRepeated) {
  using Grid = GridOf<sp::Cuda, P<>, D<64>, B<1024>>;
  const Grid grid("line", 1 << 26);
  const sp::CellList<int, Grid> ids("ids", grid);
  const auto append = SPOROS_LAMBDA(int i) { ids.append(grid.activate(i << 16), i); };
  EXPECT_TRUE(throws<sp::CapacityError>([&] { sp::parallel_activate(grid, 1000, append); }, {"appends", "reserve"}));
  sp::parallel_activate(grid, 1000, SPOROS_LAMBDA(int i) { grid.activate(i << 16); });
  EXPECT_EQ(grid.active_count(), 1000);
}

TEST(DeviceErrors, APlainKernelThatOutgrowsTheHeadroomThrowsAtTheNextFence) {
  using Grid = GridOf<sp::Cuda, P<>, D<64>, B<1024>>;
  const Grid grid("line", 1 << 26);
  const auto spread = [=] {
    sp::parallel_for("spread", range(grid, 1000), SPOROS_LAMBDA(int i) { grid.activate(i << 16); });
  };
  spread();
  EXPECT_TRUE(throws<sp::CapacityError>([] { sp::fence(); }, {"'line'", "'spread'", "parallel_activate"}));
  grid.reserve(1000);
  spread();
  EXPECT_EQ(grid.active_count(), 1000);
  EXPECT_TRUE(throws<sp::Error>([&] { grid.is_active(0); }, {"host code"}));
}

TEST(DeviceErrors, EachFailedAllocationThrowsAndLeaksNothing) {
  using Grid = GridOf<sp::Cuda, sp::Hash<>, B<32, 32>>;
  std::mt19937 random(3);
  const auto cells = random_cells<2>(random, {{0, 0}, {1 << 20, 1 << 20}}, 5000);
  for (int n = 1;; ++n) {
    sp::fence();
    const size_t before = stand_in::live_bytes();
    bool reached_the_end = false;
    {
      const Grid grid("grid");
      const sp::SparseView<int, Grid> x("x", grid);
      write_marks(x, {{-1, -1}});
      stand_in::fail_allocation(n);
      try {
        write_marks(x, cells);
        remove(grid, {{0, 0}, {1 << 19, 1 << 19}});
        grid.shrink_to_fit();
      } catch (const sp::CapacityError&) {  // NOLINT(bugprone-empty-catch): what matters is the state after it.
      }
      reached_the_end = stand_in::allocation_will_fail();
      stand_in::fail_allocation(0);
      write_marks(x, cells);
      ASSERT_EQ(read(x, {{-1, -1}, cells[7]}), (std::vector{mark<2>({-1, -1}), mark(cells[7])})) << n;
      ASSERT_EQ(grid.active_count(), 5001) << n;
    }
    sp::fence();
    ASSERT_EQ(stand_in::live_bytes(), before) << n;
    if (reached_the_end) break;
  }
}
#endif

}  // namespace test

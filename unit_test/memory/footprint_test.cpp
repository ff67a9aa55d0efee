// What grids take of a process's memory and addresses, and how they meet its limits. Each test has a process to itself.
#include "../../core/src/backends/host/addresses.hpp"
#include "container.hpp"
#include "support/grids.hpp"

#include <sys/resource.h>

#include <cstdlib>

namespace test {
namespace {

constexpr size_t mib = size_t{1} << 20;

using Grid = GridOf<MainSpace, sp::Hash<>, P<16, 16, 16>, B<8, 8, 8>>;
using Field = sp::SparseView<float, Grid>;

template <class F>
void in_new_process(const F& f) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    f();
    const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int n = 0; n < result.total_part_count(); ++n) std::cerr << result.GetTestPartResult(n);
    std::_Exit(result.Failed() ? 1 : 0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

// Sets one cell in each of so many blocks of 2 KiB.
void fill_blocks(const Field& x, int blocks) {
  sp::parallel_for("fill", range(x.grid(), blocks),
                   [x, grid = x.grid()](int i) { x(grid.activate(i / 4096 * 8, i / 64 % 64 * 8, i % 64 * 8)) = 1; });
}

TEST(Footprint, OneCellCostsUnderOneMiB) {
  in_new_process([] {
    fill_blocks(Field("to start the threads", Grid("grid")), 100);
    const size_t before = process_status("RssAnon:") + process_status("VmPTE:");
    const Field x("x", Grid("grid"), 7);
    fill_blocks(x, 1);
    EXPECT_EQ(x.grid().active_count(), 1);
    EXPECT_LT(x.grid().memory_bytes(), mib);
    EXPECT_LT(process_status("RssAnon:") + process_status("VmPTE:"), before + mib);
  });
}

void limit_addresses(rlim_t bytes) {
  const rlimit limit{bytes, bytes};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
}

TEST(Footprint, TwelveUnboundedGridsLeaveOneGiBOfFour) {
  in_new_process([] {
    limit_addresses(4096 * mib);
    std::vector<Field> views;
    for (int n = 0; n < 12; ++n) {
      const Grid grid("grid");
      for (int k = 0; k < 4; ++k) fill_blocks(views.emplace_back("x", grid), 2000);
    }
    void* volatile own = std::malloc(1024 * mib);
    EXPECT_NE(own, nullptr);
    for (const Field& x : views) {
      fill_blocks(x, 3000);
      EXPECT_EQ(sp::sum(x), 3000);
    }
    std::free(own);
  });
}

TEST(Footprint, GrowthBeyondTheAddressLimitThrows) {
  in_new_process([] {
    const Field x("x", Grid("grid"));
    fill_blocks(x, 10'000);
    limit_addresses(process_status("VmSize:") + 64 * mib);
    const Field y("y", Grid("limited"));
    fill_blocks(y, 1);
    EXPECT_TRUE(throws<sp::CapacityError>([&] { fill_blocks(y, 1 << 18); }, {"'limited'", "'fill'", "ulimit -v"}));
    EXPECT_EQ(y(0, 0, 0) + x(0, 0, 0), 2);
  });
}

// Each grid has one cell and four views.
void add_small_grids(std::vector<Field>& views, int grids) {
  for (int n = 0; n < grids; ++n) {
    const Grid grid("small");
    for (int k = 0; k < 4; ++k) views.emplace_back("x", grid)(grid.activate(0, 0, 0)) = static_cast<float>(n);
  }
}

void expect_room_beside_small_grids() {
  std::vector<Field> views;
  add_small_grids(views, 5000);
  const Field newest("x", Grid("newest"));
  fill_blocks(newest, 200'000);
  EXPECT_EQ(sp::sum(newest), 200'000);
  fill_blocks(views[0], 50'000);
  EXPECT_EQ(sp::sum(views[0]), 50'000);
  for (size_t n = 4; n < views.size(); ++n) ASSERT_EQ(views[n](0, 0, 0), n / 4);

  // No machine that runs the tests should be filled, so this only asks whether the addresses are there.
  const size_t memory = sp::detail::runtime(MainSpace()).total_memory();
  EXPECT_GE(sp::detail::host::room_of(sp::detail::runtime(MainSpace()).reserve(memory).start), memory);
}

TEST(Footprint, AGridGrowsBesideThousandsOfOthers) {
  in_new_process(expect_room_beside_small_grids);
  in_new_process([] {
    limit_addresses(8192 * mib);
    expect_room_beside_small_grids();
  });
}

TEST(Footprint, TheLimitOnMappingsIsNamedAndLeavesTheApplicationSome) {
  in_new_process([] {
    limit_addresses(8192 * mib);
    pretend_mapping_limit(2000);
    std::vector<Field> views;
    EXPECT_TRUE(throws<sp::CapacityError>([&] { add_small_grids(views, 200); }, {"max_map_count"}));
    EXPECT_GT(views.size(), 4 * 150U);
    views.resize(4 * 100);
    add_small_grids(views, 50);
  });
}

TEST(Footprint, ANewViewHoldsNothingOfAnOldOne) {
  for (const int blocks : {3, 3, 5000, 5000, 3}) {
    const Field x("x", Grid("grid"));
    sp::activate(x.grid(), {{0, 0, 0}, {8 * blocks, 8, 8}});
    EXPECT_EQ(x.grid().active_count(), 512 * blocks);
    EXPECT_EQ(sp::norm_1(x), 0);
    sp::fill(x, 1);
  }
}

constexpr size_t container_limit = 400 * mib;

void expect_growth_to_stop_in_time(int cgroup_version) {
  enter_container(cgroup_version, container_limit);
  const Field x("x", Grid("grid"));
  fill_blocks(x, 1);
  EXPECT_TRUE(throws<sp::CapacityError>([] { sp::View<char*>("dense", container_limit); }, {"'dense'"}));
  EXPECT_TRUE(throws<sp::CapacityError>([&] { x.grid().reserve(1 << 18); }, {"'grid'", "memory"}));
  EXPECT_TRUE(throws<sp::CapacityError>([&] { fill_blocks(x, 1 << 18); }, {"'grid'", "'fill'", "memory"}));
  EXPECT_GT(x.grid().memory_bytes(), container_limit / 2);
  EXPECT_EQ(sp::sum(x), x.grid().block_count()) << "there must be room left for the lists";
  remove(x.grid(), x.grid().domain());
  x.grid().shrink_to_fit();
  EXPECT_EQ(sp::View<char*>("dense", container_limit / 2)(0), 0);
  EXPECT_LT(process_status("VmHWM:"), container_limit);
}

template <class T, class Leaf>
void expect_a_full_grid_to_be_pruned() {
  using Full = GridOf<MainSpace, sp::Hash<>, P<16, 16, 16>, Leaf>;
  constexpr int side = sp::detail::BrickOf<typename Full::tree_type>::extents()[0];
  const Full grid("grid");
  const sp::SparseView<T, Full> x("x", grid);
  const auto value_at = [](const sp::Coord<3>& c) { return static_cast<T>(1 + (c[0] + c[1] + c[2]) / side % 7); };
  const auto count_right = [&] {
    int64_t right = 0;
    sp::parallel_reduce(
        sp::ActivePolicy(grid), [=](typename Full::Cell c, int64_t& n) { n += x(c) == value_at(c.coord()); }, right);
    return right;
  };
  const auto fill = [&] {
    for (int plane = 0; plane < 1024; ++plane) {
      sp::parallel_for("fill", range(grid, 1 << 16), [=](int i) {
        const sp::Coord<3> c(plane * side, i % 256 * side, i / 256 * side);
        x(grid.activate(c)) = value_at(c);
      });
    }
  };
  EXPECT_TRUE(throws<sp::CapacityError>(fill, {"'grid'", "memory"}));
  const int64_t cells = grid.active_count();
  const size_t bytes = grid.memory_bytes();
  EXPECT_GT(bytes, 512 * mib);
  EXPECT_GT(sp::sum(x), cells);
  sp::deactivate_if(sp::ActivePolicy(grid), [](typename Full::Cell c) { return c.coord()[2] / side % 8 == 0; });
  const int64_t kept = grid.active_count();
  EXPECT_LT(kept, cells);
  grid.shrink_to_fit();
  EXPECT_LT(grid.memory_bytes(), bytes);
  EXPECT_EQ(count_right(), kept);
}

TEST(Footprint, AGridThatRanOutCanStillBeReadAndPruned) {
  in_new_process([] {
    limit_addresses(process_status("VmSize:") + 1024 * mib);
    expect_a_full_grid_to_be_pruned<float, B<8, 8, 8>>();
  });
  in_new_process([] {  // Bytes in small bricks need the most upkeep beside their own size.
    enter_container(2, 1024 * mib);
    expect_a_full_grid_to_be_pruned<std::uint8_t, B<4, 4, 4>>();
  });
}

TEST(Container, GrowthStopsBeforeItsLimit) {
  in_new_process([] { expect_growth_to_stop_in_time(1); });
  in_new_process([] { expect_growth_to_stop_in_time(2); });
}

// The system counts none of the reserved memory yet, and would kill the process when it is used.
TEST(Container, MemoryThatIsReservedIsNotPromisedTwice) {
  in_new_process([] {
    enter_container(2, 2 * container_limit);
    const std::vector<char> applications_own(container_limit, 1);
    std::vector<Field> views;
    const auto reserve_more = [&] {
      for (int n = 0; n < 20; ++n) views.emplace_back("x", Grid("grid")).grid().reserve(20'000);
    };
    EXPECT_TRUE(throws<sp::CapacityError>(reserve_more));
    size_t promised = 0;
    for (const Field& x : views) promised += x.grid().memory_bytes();
    EXPECT_GT(promised, container_limit / 4);
    EXPECT_LT(promised, applications_own.size() * applications_own.back());
  });
}

}  // namespace
}  // namespace test

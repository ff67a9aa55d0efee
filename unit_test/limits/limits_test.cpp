// The last value within each limit works, and the first beyond it throws. beyond.cpp has the limits of types.
#include "support/grids.hpp"

namespace test {

SPACE_SUITE(Limits);

constexpr int coord_limit = 1 << 30;

SPACE_TEST(Limits, OfCoordinates) {
  using Line = GridOf<Space, sp::Hash<>, B<5>>;
  const Line line("line", -coord_limit, coord_limit);
  const Coords<Line> ends{{-coord_limit}, {coord_limit - 1}};
  activate(line, ends);
  EXPECT_EQ(line.bounding_box(), line.domain());
  EXPECT_TRUE(throws<sp::DomainError>([&] { activate(line, {{-coord_limit - 1}}); }));
  EXPECT_TRUE(throws<sp::DomainError>([&] { activate(line, {{coord_limit}}); }));
  EXPECT_TRUE(throws<sp::DomainError>([] { Line("line", -coord_limit - 1, 0); }, {"2^30"}));
  EXPECT_TRUE(throws<sp::DomainError>([] { Line("line", 0, coord_limit + 1); }, {"2^30"}));
  EXPECT_EQ(read(sp::SparseView<int, Line>("x", line, 4), {{INT32_MIN}, {INT32_MAX}}), std::vector(2, 4));
}

// Dense levels take no memory until the grid has a view or lists.
TEST(HostLimits, OfTheRootsChildren) {
  using Line = GridOf<sp::Serial, D<>, D<1>>;
  EXPECT_TRUE(Line("line", -coord_limit, coord_limit - 1).is_active(coord_limit - 2));
  EXPECT_TRUE(throws<sp::CapacityError>([] { Line("line", -coord_limit, coord_limit); }, {"2^31", "Hash<>"}));
}

// The empty block's nodes count too.
TEST(HostLimits, OfTheNodesOnALevel) {
  using Plane = GridOf<sp::Serial, D<>, D<1, 16>, D<1, 1>>;
  constexpr int most = (1 << 28) - 2;
  EXPECT_TRUE(Plane("plane", {most, 16}).is_active(most - 1, 15));
  EXPECT_TRUE(throws<sp::CapacityError>([] { Plane("plane", {most + 1, 16}); }, {"2^32"}));
}

// Only the pages that are written take memory.
TEST(HostLimits, OffsetsPassTwoToThe32) {
  using Plane = GridOf<sp::Serial, D<>, D<32, 32>>;
  const Plane plane("plane", {65'536, 65'568});
  sp::SparseView<char, Plane> x;
  try {
    x = {"x", plane};
  } catch (const sp::CapacityError&) {
    GTEST_SKIP() << "this machine has under 4 GiB free";
  }
  char& last = x(plane.find(65'535, 65'567));
  last = 7;
  EXPECT_GT(&last - &x(plane.find(0, 0)), int64_t{1} << 32);
  EXPECT_EQ(x(65'535, 65'567), 7);
}

SPACE_TEST(Limits, EightLevelsWork) {
  using Line = GridOf<Space, sp::Hash<>, P<2>, B<2>, D<2>, P<2>, B<2>, D<2>, P<2>>;
  const sp::SparseView<int, Line> x("x", Line("line"));
  write_marks(x, {{-1}, {1000}});
  EXPECT_EQ(x.grid().active_count(), 2);
  EXPECT_EQ(read(x, {{1000}, {1001}}), (std::vector{mark(sp::Coord(1000)), 0}));
}

// Whether one team runs, with the last byte of its scratch in reach.
template <class Space>
bool team_runs(int size, int lanes, int level, size_t scratch) {
  using Policy = sp::TeamPolicy<Space>;
  const sp::View<int*, Space> threads("threads", 1);
  try {
    sp::parallel_for(
        Policy(1, size, lanes).set_scratch_size(level, sp::PerTeam(scratch)),
        SPOROS_LAMBDA(const typename Policy::member_type& team) {
          auto* bytes = static_cast<char*>(team.team_scratch(level).get_shmem(scratch));
          sp::single(sp::PerTeam(team), [&] { bytes[scratch - 1] = 1; });
          sp::single(sp::PerThread(team), [&] { sp::atomic_add(&threads(0), 1); });
        });
  } catch (const sp::LaunchError&) {
    return false;
  }
  EXPECT_EQ(to_vector(threads)[0], size);
  return true;
}

SPACE_TEST(Limits, OfTeams) {
  EXPECT_TRUE(team_runs<Space>(1, 32, 0, 8));
  EXPECT_FALSE(team_runs<Space>(1, 64, 0, 8));
  const auto expect_most_scratch = [](int level, size_t bytes) {
    EXPECT_TRUE(team_runs<Space>(1, 1, level, bytes)) << level;
    EXPECT_FALSE(team_runs<Space>(1, 1, level, bytes + 1)) << level;
  };
  if constexpr (sp::HostExecutionSpace<Space>) {
    EXPECT_FALSE(team_runs<Space>(2, 1, 0, 8));
    expect_most_scratch(0, size_t{16} << 20);
    expect_most_scratch(1, size_t{1} << 30);
  } else {
#ifdef SPOROS_STAND_IN  // On a GPU these depend on the model, and on the kernel's registers.
    EXPECT_TRUE(team_runs<Space>(32, 32, 0, 8));
    expect_most_scratch(1, sp::detail::runtime(Space()).total_memory() / 16);
#endif
    EXPECT_FALSE(team_runs<Space>(1025, 1, 0, 8));
  }
}

SPACE_TEST(Limits, OfBlockDim) {
  const auto count = [](int block_dim) {
    int calls = 0;
    sp::parallel_reduce(
        sp::RangePolicy<Space, sp::LaunchBounds<1024>>(0, 2000).block_dim(block_dim),
        SPOROS_LAMBDA(int, int& sum) { ++sum; }, calls);
    return calls;
  };
  EXPECT_EQ(count(1) + count(1024), 4000);
  EXPECT_TRUE(throws<sp::LaunchError>([&] { count(0); }));
  EXPECT_TRUE(throws<sp::LaunchError>([&] { count(1025); }));
}

SPACE_TEST(Limits, ACopyOfRankEightWorks) {
  const sp::View<int********, sp::LayoutLeft, Space> left("left", 2, 1, 1, 1, 1, 1, 1, 2);
  std::vector values{1, 2, 3, 4};
  sp::deep_copy(left, sp::View<int********, sp::LayoutRight, sp::HostSpace>(values.data(), 2, 1, 1, 1, 1, 1, 1, 2));
  EXPECT_EQ(to_vector(sp::View<int*, Space>(left.data(), 4)), (std::vector{1, 3, 2, 4}));
}

SPACE_TEST(Limits, AResultOfOneKiBWorks) {
  using Histogram = sp::Vec<int64_t, 128>;
  Histogram histogram{};
  sp::parallel_reduce(
      sp::RangePolicy<Space>(0, 256), SPOROS_LAMBDA(int i, Histogram& sum) { ++sum[i % 128]; }, histogram);
  EXPECT_EQ(histogram[0] + histogram[127], 4);
}

TEST(HostLimits, ACellListRefusesMoreThan64GiB) {
  using Line = GridOf<sp::Serial, P<4>, B<4>>;
  const sp::CellList<char, Line> bytes("bytes", Line("line"));
  EXPECT_TRUE(throws<sp::CapacityError>([&] { bytes.reserve(int64_t{1} << 36, 1); }, {"'bytes'"}));
}

}  // namespace test

// What only the stand-in can show of the Cuda back end: failed allocations, and shapes that depend on the device.
#include "launch.hpp"

#include <numeric>

namespace {

using Ints = sp::View<int*, sp::Cuda>;
using Range = sp::RangePolicy<sp::Cuda>;
using Team = sp::TeamPolicy<sp::Cuda>;

// Fails each of the call's allocations in turn, and returns how many it made.
template <class Call>
int fail_each_allocation(const Call& call) {
  sp::fence();
  const size_t live = stand_in::live_bytes();
  const size_t reserved = stand_in::reserved_bytes();
  for (int n = 1;; ++n) {
    stand_in::fail_allocation(n);
    const bool threw = test::throws<sp::CapacityError>(call);
    const bool failed = !stand_in::allocation_will_fail();
    stand_in::fail_allocation(0);
    sp::fence();
    EXPECT_EQ(threw, failed) << "allocation " << n;
    EXPECT_EQ(stand_in::live_bytes(), live) << "allocation " << n;
    EXPECT_EQ(stand_in::reserved_bytes(), reserved) << "allocation " << n;
    EXPECT_EQ(stand_in::open_ranges(), 0);
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
    if (!failed) return n - 1;
  }
}

TEST(FailedAllocation, OfAView) {
  EXPECT_EQ(fail_each_allocation([] { const Ints a("a", 10), b("b", 10); }), 2);
  EXPECT_TRUE(test::throws<sp::CapacityError>([] { Ints("huge", size_t{1} << 30); }, {"huge", "device"}));
}

TEST(FailedAllocation, OfAWorkspace) {
  const auto reduce = [] {
    int sum = 0;
    sp::parallel_reduce(
        Team(5, 4).set_scratch_size(1, sp::PerTeam(100)), [](const Team::member_type&, int& s) { ++s; }, sum);
    EXPECT_EQ(sum, 20);
  };
  EXPECT_EQ(fail_each_allocation(reduce), 2);
  EXPECT_EQ(fail_each_allocation([] { sp::parallel_scan(Range(0, 9000), [](int, int& s, bool) { ++s; }); }), 1);
}

TEST(FailedAllocation, OfASort) {
  const auto sort = [] {
    const auto keys = test::to_view<sp::Cuda>(std::vector<uint32_t>{2, 1, 0, 0, 0, 0});
    const auto values = test::to_view<sp::Cuda>(std::vector<uint64_t>{7, 8, 9, 0, 0, 0});
    sp::detail::SortArrays arrays{keys.data(), values.data(), keys.data() + 3, values.data() + 3};
    sp::detail::runtime(sp::Cuda()).sort(sp::Cuda(), arrays, 3, 2);
    EXPECT_EQ(sp::detail::fetch(sp::Cuda(), arrays.values), 9U);
  };
  EXPECT_EQ(fail_each_allocation(sort), 3);
}

TEST(FailedAllocation, OfAnArenaChangesNothing) {
  const auto grow = [] {
    sp::detail::Arena arena(sp::Cuda(), "arena", size_t{1} << 30);
    for (const size_t bytes : {1, 100'000, 1'000'000}) {
      const size_t before = arena.bytes();
      if (!arena.grow_to(bytes)) {
        EXPECT_EQ(arena.bytes(), before);
        throw sp::CapacityError("no memory");
      }
      EXPECT_EQ(sp::detail::fetch(sp::Cuda(), arena.data() + bytes - 1), 0);
    }
  };
  EXPECT_EQ(fail_each_allocation(grow), 3);
}

TEST(CudaBackend, ScansWithPartialWarps) {
  std::vector<int> expected(5000);
  std::iota(expected.begin(), expected.end(), 0);
  for (const int threads : {1, 7, 32, 33, 100, 1024}) {
    const Ints prefixes("prefixes", 5000);
    int total = 0;
    const auto count = [=](int i, int& sum, bool is_final) {
      if (is_final) prefixes(i) = sum;
      ++sum;
    };
    sp::parallel_scan(Range(0, 5000).block_dim(threads), count, total);
    EXPECT_EQ(total, 5000) << threads;
    EXPECT_EQ(test::to_vector(prefixes), expected) << threads;
  }
}

TEST(CudaBackend, AReductionOrScanTakesOneWaitAndAtMostTwoKernels) {
  for (const int count : {0, 50, 20'000}) {
    const std::int64_t launches = stand_in::launches();
    const std::int64_t waits = stand_in::synchronisations();
    int sum = -1;
    int total = -1;
    sp::parallel_reduce(Range(0, count), [](int, int& s) { ++s; }, sum);
    sp::parallel_scan(Range(0, count), [](int, int& s, bool) { ++s; }, total);
    EXPECT_EQ(sum, count);
    EXPECT_EQ(total, count);
    EXPECT_EQ(stand_in::launches() - launches, count > 50 ? 4 : 2);
    EXPECT_EQ(stand_in::synchronisations() - waits, 2);
  }
}

TEST(CudaBackend, FillsBoundsBelowAWarp) {
  sp::parallel_for(sp::RangePolicy<sp::Cuda, sp::LaunchBounds<20>>(0, 100), [](int) {});
  EXPECT_EQ(stand_in::last_block_size(), 20);
  sp::parallel_for(sp::TeamPolicy<sp::Cuda, sp::LaunchBounds<20>>(1, sp::AUTO, 8), [](const Team::member_type&) {});
  EXPECT_EQ(stand_in::last_block_size(), 16);
  sp::parallel_for(Team(1).set_scratch_size(0, sp::PerThread(10 << 10)), [](const Team::member_type&) {});
  EXPECT_EQ(stand_in::last_block_size(), 6);
}

TEST(CudaBackend, AnAutomaticTeamIsWithinTheMaximum) {
  const auto nothing = [](const Team::member_type&) {};
  const Team policy = Team(1).set_scratch_size(0, sp::PerTeam(40 << 10));
  sp::parallel_for(policy, nothing);
  EXPECT_LE(stand_in::last_block_size(), policy.team_size_max(nothing, sp::ParallelForTag()));
}

TEST(CudaBackend, OptsInToLargeSharedMemory) {
  const auto use = [](size_t bytes) {
    sp::parallel_for(Team(2, 1).set_scratch_size(0, sp::PerTeam(bytes)),
                     [=](const Team::member_type& team) { std::memset(team.team_shmem().get_shmem(bytes), 0, bytes); });
    sp::fence();
  };
  EXPECT_NO_THROW(use(60 << 10));
  EXPECT_TRUE(test::throws<sp::LaunchError>([&] { use(64 << 10); }, {"level 0 scratch"}));
}

}  // namespace

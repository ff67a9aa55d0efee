// Each test plants a fault that a GPU would punish, and shows that the stand-in does too.
#include "launch.hpp"

#include <algorithm>
#include <numeric>

namespace {

using Ints = sp::View<int*, sp::Cuda>;
using Range = sp::RangePolicy<sp::Cuda>;
using Team = sp::TeamPolicy<sp::Cuda>;

std::vector<int> reversed_through_scratch(bool with_barrier) {
  const Ints out("out", 64);
  sp::parallel_for(Team(1, 64).set_scratch_size(0, sp::PerTeam(64 * sizeof(int))), [=](const Team::member_type& team) {
    auto* shared = static_cast<int*>(team.team_shmem().get_shmem(64 * sizeof(int)));
    shared[team.team_rank()] = 63 - team.team_rank();
    if (with_barrier) team.team_barrier();
    out(team.team_rank()) = shared[63 - team.team_rank()];
  });
  return test::to_vector(out);
}

TEST(PlantedFault, MissingBarrier) {
  std::vector<int> expected(64);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(reversed_through_scratch(true), expected);
  EXPECT_NE(reversed_through_scratch(false), expected);
}

TEST(PlantedFault, EarlyReturnBeforeAShuffle) {
  test::launch(1, 32, [] {
    if (threadIdx.x == 5) return;
    __shfl_sync(~0U, 1, 0);
  });
  EXPECT_TRUE(test::fence_throws({"__shfl_sync", "exited"}));
}

TEST(PlantedFault, BarrierThatNotAllReach) {
  test::launch(1, 8, [] {
    if (threadIdx.x > 0) __syncthreads();
  });
  EXPECT_TRUE(test::fence_throws({"deadlock", "__syncthreads"}));
}

TEST(PlantedFault, DifferentBarriers) {
  test::launch(1, 2, [] {
    if (threadIdx.x == 0) __syncthreads();
    if (threadIdx.x == 1) __syncthreads();
  });
  EXPECT_TRUE(test::fence_throws({"different __syncthreads"}));
}

TEST(PlantedFault, WrongMasks) {
  test::launch(1, 40, [] { __syncwarp(); });
  EXPECT_TRUE(test::fence_throws({"beyond the thread block"}));
  test::launch(1, 32, [] { __syncwarp(0xFFFF); });
  EXPECT_TRUE(test::fence_throws({"leaves out"}));
  test::launch(1, 16, [] { __shfl_sync(0xFFFF, 1, 20); });
  EXPECT_TRUE(test::fence_throws({"reads a lane"}));
}

TEST(PlantedFault, WaitForAnotherThreadBlock) {
  const Ints arrived("arrived", 1);
  test::launch(2, 1, [=] {
    sp::atomic_add(&arrived(0), 1);
    while (sp::detail::load_acquire(&arrived(0)) < 2) sp::detail::pause();
  });
  EXPECT_TRUE(test::fence_throws({"spins"}));
}

TEST(PlantedFault, UpdateThatIsNotAtomic) {
  const Ints count("count", 1);
  sp::parallel_for(Range(0, 1000),
                   [=](int) { sp::detail::store_release(&count(0), sp::detail::load_acquire(&count(0)) + 1); });
  EXPECT_LT(test::to_vector(count)[0], 1000);
}

TEST(PlantedFault, ResultReadWithoutAFence) {
  const Ints value = test::to_view<sp::Cuda>(std::vector{7});
  const sp::View<int*, sp::HostSpace> copy("copy", 1);
  sp::deep_copy(sp::Cuda(), copy, value);
  EXPECT_EQ(copy(0), 0);
  sp::Cuda().fence();
  EXPECT_EQ(copy(0), 7);
}

TEST(PlantedFault, UninitialisedMemory) {
  sp::detail::Buffer buffer(sp::Cuda(), "fresh");
  const int* fresh = buffer.room_for<int>(1);
  const Ints seen("seen", 2);
  test::launch(2, 1, [=] {
    int& shared = *sp::detail::cuda::static_shared_memory<int, 1>();
    seen(blockIdx.x) = std::exchange(shared, 0);
  });
  const int poison = sp::detail::fetch(sp::Cuda(), fresh);
  EXPECT_NE(poison, 0);
  EXPECT_EQ(test::to_vector(seen), std::vector(2, poison));
}

TEST(PlantedFault, TrapIsReportedOnceEvenAfterAFree) {
  {
    const Ints view("view", 4);
    sp::parallel_for(Range(0, 1), [=](int) { __trap(); });
  }
  EXPECT_TRUE(test::fence_throws({"trapped"}));
  EXPECT_NO_THROW(sp::fence());
}

TEST(PlantedFault, ExceptionInAKernel) {
  sp::parallel_for(Range(0, 1), [](int) { throw 1; });
  EXPECT_TRUE(test::fence_throws({"exception"}));
}

class PlantedFaultDeathTest : public testing::Test {
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

void write_one_past(int size) {
  const Ints view("view", size);
  sp::parallel_for(Range(0, size + 1), [data = view.data()](int i) { data[i] = i; });
}

TEST_F(PlantedFaultDeathTest, Overrun) {
  EXPECT_DEATH(write_one_past(64), "outside every allocation");
  EXPECT_DEATH(write_one_past(3), "just outside an allocation");
}

TEST_F(PlantedFaultDeathTest, OverrunOfSharedMemory) {
  const auto overrun = [] { sp::detail::cuda::dynamic_shared_memory()[64] = 1; };
  EXPECT_DEATH((test::launch(1, 1, overrun, 64), sp::Cuda().fence()), "outside every allocation");
}

TEST_F(PlantedFaultDeathTest, UseAfterFree) {
  int* data = Ints("gone", 4).data();
  const auto use = [=](int i) { data[i] = i; };
  EXPECT_DEATH((sp::parallel_for(Range(0, 4), use), sp::fence()), "outside every allocation");
}

TEST_F(PlantedFaultDeathTest, HostReadOfDeviceMemory) {
  const Ints view("view", 4);
  sp::fence();
  EXPECT_DEATH(std::printf("%d", *view.data()), "host code touched device memory");
}

}  // namespace

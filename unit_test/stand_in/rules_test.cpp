// The stand-in keeps CUDA's rules for launches and streams.
#include "launch.hpp"

#include <algorithm>
#include <thread>

namespace {

using Ints = sp::View<int*, sp::Cuda>;

TEST(StandIn, RefusesLaunchesBeyondTheLimits) {
  const auto nothing = [] {};
  EXPECT_EQ(test::launch(1, 1024, nothing), cudaSuccess);
  EXPECT_NE(test::launch(1, 1025, nothing), cudaSuccess);
  EXPECT_NE(test::launch(0, 1, nothing), cudaSuccess);
  EXPECT_NE(test::launch(1U << 31, 1, nothing), cudaSuccess);
  EXPECT_EQ(test::launch<64>(1, 64, nothing), cudaSuccess);
  EXPECT_NE(test::launch<64>(1, 65, nothing), cudaSuccess);
  EXPECT_EQ(test::launch(1, 1, nothing, 47 << 10), cudaSuccess);
  EXPECT_NE(test::launch(1, 1, nothing, 49 << 10), cudaSuccess);
  sp::Cuda().fence();
}

std::vector<int> order_of_threads(std::uint64_t seed) {
  const Ints order("order", 256);
  const Ints next("next", 1);
  stand_in::set_seed(seed);
  test::launch(8, 32, [=] { order(next(0)++) = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); });
  return test::to_vector(order);
}

TEST(StandIn, TheSeedSetsTheOrder) {
  std::vector<int> order = order_of_threads(1);
  EXPECT_EQ(order, order_of_threads(1));
  EXPECT_NE(order, order_of_threads(2));
  std::sort(order.begin(), order.end());
  for (int i = 0; i < 256; ++i) EXPECT_EQ(order[i], i);
}

int value_after_other_stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, flags);
  const Ints value("value", 1);
  sp::fence();
  test::launch(1, 1, [=] { value(0) = 1; }, 0, stream);
  const int seen = sp::detail::fetch(sp::Cuda(), value.data());
  cudaStreamDestroy(stream);
  return seen;
}

TEST(StandIn, TheDefaultStreamWaitsOnlyForBlockingStreams) {
  EXPECT_EQ(value_after_other_stream(cudaStreamDefault), 1);
  EXPECT_EQ(value_after_other_stream(cudaStreamNonBlocking), 0);
}

TEST(StandIn, CountsLaunchesAndSynchronisations) {
  const std::int64_t launches = stand_in::launches();
  const std::int64_t synchronisations = stand_in::synchronisations();
  sp::parallel_for(sp::RangePolicy<sp::Cuda>(0, 100).block_dim(96), [](int) {});
  EXPECT_EQ(stand_in::launches(), launches + 1);
  EXPECT_EQ(stand_in::last_block_size(), 96);
  EXPECT_EQ(stand_in::synchronisations(), synchronisations);
  EXPECT_EQ(stand_in::open_ranges(), 0);
  sp::Cuda().fence();
  EXPECT_EQ(stand_in::synchronisations(), synchronisations + 1);
}

TEST(StandIn, ServesSeveralHostThreads) {
  const auto work = [] {
    for (int repeat = 0; repeat < 10; ++repeat) {
      const Ints ones = test::to_view<sp::Cuda>(std::vector(500, 1));
      int sum = 0;
      sp::parallel_reduce(sp::RangePolicy<sp::Cuda>(0, 500), [=](int i, int& s) { s += ones(i); }, sum);
      EXPECT_EQ(sum, 500);
    }
  };
  const std::jthread threads[] = {std::jthread(work), std::jthread(work), std::jthread(work)};
}

}  // namespace

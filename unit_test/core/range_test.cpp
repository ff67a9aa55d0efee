#include "common.hpp"

#include <array>

namespace test {
namespace {

SPACE_SUITE(Range);
SPACE_SUITE(MDRange);

// Counts the calls for each index. The last element counts those outside the range.
template <class Where, class Index>
struct Mark {
  sp::View<int*, Where> hits;
  int64_t begin;

  SPOROS_FUNCTION void operator()(Index i) const {
    const auto offset = static_cast<size_t>(static_cast<int64_t>(i) - begin);
    sp::atomic_add(&hits(offset < hits.size() ? offset : hits.size() - 1), 1);
  }
};

template <class View>
bool each_once(const View& hits) {
  Ints expected(hits.size(), 1);
  expected.back() = 0;
  return to_vector(hits) == expected;
}

template <class Index = int, class Policy>
bool runs_each_once(const Policy& policy) {
  using Where = Memory<typename Policy::execution_space>;
  const auto begin = static_cast<int64_t>(policy.begin());
  const sp::View<int*, Where> hits("hits", static_cast<int64_t>(policy.end()) - begin + 1);
  sp::parallel_for("mark", policy, Mark<Where, Index>{hits, begin});
  return each_once(hits);
}

template <class Space, int B>
void expect_batches() {
  constexpr int tile = 32 * B;
  for (const int length : {0, 1, B - 1, tile - 1, tile, tile + 1, 256 * B + 1}) {
    for (const int begin : {0, -37}) {
      const sp::RangePolicy<Space, sp::StaticBatchSize<B>> policy(begin, begin + length);
      EXPECT_TRUE(runs_each_once(policy) && runs_each_once(policy.block_dim(32)))
          << B << " over " << length << " from " << begin;
    }
  }
}

SPACE_TEST(Range, BatchesRunEachIndexOnce) {
  expect_batches<Space, 1>();
  expect_batches<Space, 3>();
  expect_batches<Space, 4>();
  expect_batches<Space, 16>();
}

SPACE_TEST(Range, NarrowIndicesReachTheirLimits) {
  using Short = sp::RangePolicy<sp::IndexType<short>, sp::StaticBatchSize<4>, Space>;
  using Unsigned = sp::RangePolicy<sp::StaticBatchSize<3>, Space, sp::IndexType<unsigned>>;
  EXPECT_TRUE(runs_each_once<short>(Short(0, 32'767)));
  EXPECT_TRUE(runs_each_once<short>(Short(-32'768, 32'767).block_dim(100)));
  EXPECT_TRUE(runs_each_once<unsigned>(Unsigned((1LL << 32) - 3000, (1LL << 32) - 5)));
}

struct SumOfIndices {
  SPOROS_FUNCTION void operator()(int64_t i, uint64_t& sum) const { sum += static_cast<uint64_t>(i) + 1; }
};

SPACE_TEST(Range, CountsPastThreeBillion) {
#ifdef SPOROS_STAND_IN
  GTEST_SKIP() << "the stand-in runs one thread at a time";
#else
  constexpr uint64_t count = 3'000'000'001;
  uint64_t sum = 0;
  sp::parallel_reduce(sp::RangePolicy<Space>(0, count), SumOfIndices(), sum);
  EXPECT_EQ(sum, count * ((count + 1) / 2));

  const sp::View<int*, Space> hits("hits", 4);
  sp::parallel_for(
      sp::RangePolicy<Space>(0, count), SPOROS_LAMBDA(uint64_t i) {
        if (i % (1U << 30) == (count - 1) % (1U << 30)) sp::atomic_add(&hits(i >> 30), 1);
      });
  EXPECT_EQ(to_vector(hits), (Ints{1, 1, 1, 0}));
#endif
}

SPACE_TEST(Range, RefusesWhatItCannotRun) {
  using Plain = sp::RangePolicy<Space>;
  const auto refuses = [](const auto& policy, const std::vector<std::string>& words) {
    return throws<sp::LaunchError>([&] { sp::parallel_for("bad", policy, Mark<Memory<Space>, int>{}); }, words);
  };
  EXPECT_TRUE(refuses(Plain(5, 3), {"bad", "5", "3"}));
  EXPECT_TRUE(refuses(sp::RangePolicy<Space, sp::IndexType<short>>(0, 40'000), {"40000", "32767"}));
  EXPECT_TRUE(refuses(sp::RangePolicy<Space, sp::IndexType<unsigned>>(-1, 4), {"-1", "4294967295"}));
  EXPECT_TRUE(refuses(Plain(0, 1LL << 31), {"2147483648", "2147483647"})) << "the functor takes an int";
  EXPECT_TRUE(refuses(sp::RangePolicy<Space, sp::LaunchBounds<256>>(0, 9).block_dim(512), {"512", "256"}));
  EXPECT_TRUE(refuses(Plain(0, 9).block_dim(0), {"is 0", "at least 1"}));
  EXPECT_TRUE(throws<sp::LaunchError>([] { Plain(0, SIZE_MAX); }, {"18446744073709551615"}));
  if (!sp::HostExecutionSpace<Space>) {
    EXPECT_TRUE(refuses(Plain(0, 9).block_dim(2048), {"2048"}));
  }
}

// Numbers the points of a box in row-major order.
template <class Where, int N>
struct MarkPoint {
  sp::View<int*, Where> hits;
  std::array<int, N> begin;
  std::array<int, N> end;

  template <class... Indices>
  SPOROS_FUNCTION void operator()(Indices... indices) const {
    const int64_t point[] = {indices...};
    int64_t offset = 0;
    bool inside = true;
    for (int axis = 0; axis < N; ++axis) {
      inside = inside && point[axis] >= begin[axis] && point[axis] < end[axis];
      offset = offset * (end[axis] - begin[axis]) + point[axis] - begin[axis];
    }
    sp::atomic_add(&hits(inside ? offset : hits.extent_int(0) - 1), 1);
  }
};

template <class Space, int N, class... Traits>
bool covers_box(const std::array<int, N>& begin, const std::array<int, N>& end) {
  int volume = 1;
  for (int axis = 0; axis < N; ++axis) volume *= end[axis] - begin[axis];
  const sp::View<int*, Memory<Space>> hits("hits", volume + 1);
  sp::parallel_for(sp::MDRangePolicy<Traits..., sp::Rank<N>, Space>(begin, end),
                   MarkPoint<Memory<Space>, N>{hits, begin, end});
  return each_once(hits);
}

SPACE_TEST(MDRange, RunsEachPointOnceAtEveryRank) {
  EXPECT_TRUE((covers_box<Space, 2>({-3, 5}, {14, 18})));
  EXPECT_TRUE((covers_box<Space, 2>({0, 4}, {9, 4})));
  EXPECT_TRUE((covers_box<Space, 4, sp::StaticBatchSize<3>, sp::IndexType<short>, sp::LaunchBounds<64, 2>>(
      {0, -1, 2, 0}, {5, 2, 9, 11})));
  EXPECT_TRUE((covers_box<Space, 5>({0, 0, 0, 0, -2}, {2, 3, 1, 5, 2})));
  EXPECT_TRUE((covers_box<Space, 6>({1, 0, 0, -1, 0, 0}, {3, 3, 2, 2, 4, 1})));
}

struct Checksum {
  SPOROS_FUNCTION void operator()(int i, int j, int k, uint64_t& count, uint64_t& sum) const {
    ++count;
    sum += static_cast<uint64_t>((i * 2 + j) * 100 + k);
  }
};

SPACE_TEST(MDRange, TakesAxesLongerThanADeviceGrid) {
  EXPECT_TRUE((covers_box<Space, 2>({0, 0}, {2, 1 << 17})));
  uint64_t count = 0;
  uint64_t sum = 0;
  sp::parallel_reduce(sp::MDRangePolicy<Space, sp::Rank<3>>({0, 0, 0}, {1 << 17, 2, 100}), Checksum(), count, sum);
  EXPECT_TRUE(count == 200U << 17 && sum == count * (count - 1) / 2);
#ifdef SPOROS_STAND_IN
  // The stand-in needs a fiber for each thread, so each takes several points.
  EXPECT_TRUE((covers_box<Space, 3, sp::StaticBatchSize<16>>({0, 0, 0}, {1 << 17, 2, 100})));
#else
  EXPECT_TRUE((covers_box<Space, 3>({0, 0, 0}, {1 << 17, 2, 100})));
#endif
}

template <class Where>
struct NumberPoints {
  sp::View<int**, sp::LayoutRight, Where> order;

  SPOROS_FUNCTION void operator()(int i, int j, int& before, bool is_final) const {
    if (is_final) order(i, j) = before;
    ++before;
  }
};

SPACE_TEST(MDRange, ScansInTheOrderOfItsRank) {
  const NumberPoints<Memory<Space>> number{decltype(number.order)("order", 2, 3)};
  using Left = sp::MDRangePolicy<sp::LaunchBounds<32>, sp::Rank<2, sp::Iterate::Left>, sp::StaticBatchSize<2>, Space>;
  sp::parallel_scan(Left({0, 0}, {size_t{2}, 3}, {8, 8}), number);
  EXPECT_EQ(in_memory(number.order), (Ints{0, 2, 4, 1, 3, 5}));
  sp::parallel_scan(sp::MDRangePolicy<Space, sp::Rank<2, sp::Iterate::Right>>(Space(), {0, 0}, {2, 3}), number);
  EXPECT_EQ(in_memory(number.order), iota(6));
}

SPACE_TEST(MDRange, RefusesWhatItCannotRun) {
  using Policy = sp::MDRangePolicy<Space, sp::Rank<2>>;
  const MarkPoint<Memory<Space>, 2> mark{};
  EXPECT_TRUE(throws<sp::LaunchError>([&] { sp::parallel_for(Policy({0, 7}, {0, 6}), mark); }, {"7", "6"}));
  EXPECT_TRUE(
      throws<sp::LaunchError>([&] { sp::parallel_for(Policy({0, 0}, {1LL << 32, 1LL << 32}), mark); }, {"2^63"}));
}

template <class Policy>
constexpr bool has_the_traits = std::is_same_v<typename Policy::execution_space, sp::Serial> &&
                                std::is_same_v<typename Policy::index_type, short> &&
                                std::is_same_v<typename Policy::tuning, sp::detail::Tuning<64, 2, 3>>;

template <class... Traits>
constexpr bool on_every_policy =
    has_the_traits<sp::RangePolicy<Traits...>> && has_the_traits<sp::TeamPolicy<Traits...>> &&
    has_the_traits<sp::MDRangePolicy<sp::Rank<2>, Traits...>> &&
    has_the_traits<sp::MDRangePolicy<Traits..., sp::Rank<2>>>;

template <class A, class B, class C, class D>
constexpr bool in_any_position =
    on_every_policy<A, B, C, D> && on_every_policy<B, C, D, A> && on_every_policy<C, D, A, B> &&
    on_every_policy<D, A, B, C> && on_every_policy<D, C, B, A>;

static_assert(in_any_position<sp::Serial, sp::LaunchBounds<64, 2>, sp::StaticBatchSize<3>, sp::IndexType<short>>);

}  // namespace
}  // namespace test

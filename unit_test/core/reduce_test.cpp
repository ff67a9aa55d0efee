#include "common.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <thread>

namespace test {
namespace {

SPACE_SUITE(Reduce);
SPACE_SUITE(Scan);

struct AddIndex {
  SPOROS_FUNCTION void operator()(int i, int64_t& sum) const { sum += i; }
};

template <class Policy>
int64_t sum_of_indices(const Policy& policy) {
  int64_t sum = 99;
  sp::parallel_reduce("sum", policy, AddIndex(), sum);
  return sum;
}

SPACE_TEST(Reduce, OverwritesTheResultAtAnyLength) {
  for (const int64_t n : {0, 1, 31, 33, 1000, 70'001}) {
    const int64_t expected = n * (n - 1) / 2 - 5 * n;
    EXPECT_EQ(sum_of_indices(sp::RangePolicy<Space>(-5, n - 5)), expected);
    EXPECT_EQ(sum_of_indices(sp::RangePolicy<Space>(-5, n - 5).block_dim(45)), expected);
    EXPECT_EQ(sum_of_indices(sp::RangePolicy<sp::LaunchBounds<128, 2>, Space>(-5, n - 5)), expected);
    EXPECT_EQ(sum_of_indices(
                  sp::RangePolicy<sp::StaticBatchSize<3>, Space, sp::LaunchBounds<32>, sp::IndexType<int>>(-5, n - 5)),
              expected);
  }
}

struct FourResults {
  SPOROS_FUNCTION void operator()(int i, int& count, double& product, float& least, int& most) const {
    ++count;
    product *= i % 100 == 0 ? 2 : 1;
    least = static_cast<float>(i + 3) < least ? static_cast<float>(i + 3) : least;
    most = -i - 1 > most ? -i - 1 : most;
  }
};

SPACE_TEST(Reduce, GivesSeveralResultsToVariablesAndViews) {
  const sp::View<int, Space> count("count");
  const sp::View<float, Space> least("least");
  double product = 0;
  const sp::View<int, sp::HostSpace> most("most");
  const auto reduce = [&](int n) {
    sp::parallel_reduce(sp::RangePolicy<Space>(0, n), FourResults(), count, sp::Prod<double>(product),
                        sp::Min<float, Memory<Space>>(least), sp::Max<int>(most));
    sp::fence("results");
    return std::vector<double>{1.0 * value_of(count), product, value_of(least), 1.0 * most()};
  };
  EXPECT_EQ(reduce(1000), (std::vector<double>{1000, 1024, 3, -1}));
  EXPECT_EQ(reduce(0), (std::vector<double>{0, 1, HUGE_VAL, std::numeric_limits<int>::min()}));
}

using Least = sp::MinLoc<float, int>;
using Most = sp::MaxLoc<float, int>;

struct FindTies {
  SPOROS_FUNCTION void operator()(int i, Least::value_type& least, Most::value_type& most) const {
    const auto value = static_cast<float>((i + 400) % 701);
    if (value < least.val) least = {value, i};
    if (value > most.val) most = {value, i};
  }
};

SPACE_TEST(Reduce, LocationsTakeTheEarliestTie) {
  Least::value_type least{};
  Most::value_type most{};
  for (const int block_dim : {1, 50, 256}) {
    sp::parallel_reduce(sp::RangePolicy<Space>(0, 9000).block_dim(block_dim), FindTies(), Least(least), Most(most));
    EXPECT_TRUE(least.val == 0 && least.loc == 301 && most.val == 700 && most.loc == 300)
        << least.loc << ' ' << most.loc;
  }
  sp::parallel_reduce(sp::RangePolicy<Space>(0, 0), FindTies(), Least(least), Most(most));
  EXPECT_TRUE(least.loc == std::numeric_limits<int>::max() && most.val == -HUGE_VALF);
}

SPACE_TEST(Reduce, LocationsAreFoundAmongValuesThatEqualTheIdentity) {
  using Unsigned = sp::ValLocScalar<unsigned, int>;
  const sp::View<unsigned*, Space> zeros("zeros", 100);
  const sp::View<Unsigned, Space> strict("strict");
  Unsigned odd{};
  Least::value_type infinite{};
  sp::parallel_reduce(
      sp::RangePolicy<Space>(4, 100),
      SPOROS_LAMBDA(int i, Unsigned& first, Unsigned& first_odd, Least::value_type& least) {
        if (zeros(i) > first.val) first = {zeros(i), i};
        if (i % 2 == 1 && zeros(i) >= first_odd.val) first_odd = {zeros(i), i};
        if (HUGE_VALF <= least.val) least = {HUGE_VALF, i};
      },
      sp::MaxLoc(strict), sp::MaxLoc(odd), Least(infinite));
  EXPECT_EQ((Ints{value_of(strict).loc, odd.loc, infinite.loc}), (Ints{4, 5, 4}));
}

// The map x -> scale * x + shift. Composing these does not commute.
struct Affine {
  unsigned scale;
  unsigned shift;

  SPOROS_FUNCTION void then(const Affine& next) { *this = {next.scale * scale, next.scale * shift + next.shift}; }
  SPOROS_FUNCTION static Affine step(int i) { return {2U * static_cast<unsigned>(i) + 3, static_cast<unsigned>(i)}; }
  bool operator==(const Affine&) const = default;
};

struct Composition {
  using reducer = Composition;
  using value_type = Affine;
  using result_view_type = sp::View<Affine, sp::HostSpace, sp::MemoryUnmanaged>;

  Affine* result;

  SPOROS_FUNCTION void init(Affine& map) const { map = {1, 0}; }
  SPOROS_FUNCTION void join(Affine& map, const Affine& later) const { map.then(later); }
  SPOROS_FUNCTION Affine& reference() const { return *result; }
  SPOROS_FUNCTION result_view_type view() const { return result_view_type(&reference()); }
};

struct Compose {
  using value_type = Affine;

  SPOROS_FUNCTION void init(Affine& map) const { map = {1, 0}; }
  SPOROS_FUNCTION void join(Affine& map, const Affine& later) const { map.then(later); }
  SPOROS_FUNCTION void operator()(int i, Affine& map, bool /*is_final*/ = false) const { map.then(Affine::step(i)); }
};

SPACE_TEST(Reduce, CustomJoinsRunInIndexOrder) {
  Affine expected{1, 0};
  for (int i = 0; i < 9001; ++i) expected.then(Affine::step(i));
  const sp::RangePolicy<Space> policy(0, 9001);
  Affine by_reducer{}, by_functor{}, by_scan{};
  sp::parallel_reduce(
      policy, SPOROS_LAMBDA(int i, Affine& map) { map.then(Affine::step(i)); }, Composition{&by_reducer});
  sp::parallel_reduce(policy, Compose(), by_functor);
  sp::parallel_scan(policy, Compose(), by_scan);
  EXPECT_TRUE(by_reducer == expected);
  EXPECT_TRUE(by_functor == expected);
  EXPECT_TRUE(by_scan == expected);
}

// Its += takes the larger, so zero is not its identity.
struct Peak {
  int height;
  SPOROS_FUNCTION void operator+=(const Peak& other) { height = other.height > height ? other.height : height; }
};

struct FindPeak {
  SPOROS_FUNCTION void init(Peak& peak) const { peak.height = -1000; }
  SPOROS_FUNCTION void operator()(int i, Peak& peak) const { peak += Peak{i - 500}; }
};

SPACE_TEST(Reduce, AFunctorsInitNeedsNoJoin) {
  Peak peak{};
  sp::parallel_reduce(sp::RangePolicy<Space>(0, 100), FindPeak(), peak);
  EXPECT_EQ(peak.height, -401);
}

// Terms of such different sizes that any regrouping changes the sum.
SPOROS_FUNCTION float term(int i) {
  return static_cast<float>(i % 13 - 6) * static_cast<float>(1 << i % 19) + 1.F / static_cast<float>(i + 1);
}

struct AddTerms {
  SPOROS_FUNCTION void operator()(int i, float& sum) const { sum += term(i); }
};

template <class Where>
struct PrefixTerms {
  sp::View<float*, Where> sums;

  SPOROS_FUNCTION void operator()(int i, float& sum, bool is_final) const {
    sum += term(i);
    if (is_final) sums(i) = sum;
  }
};

// The prefixes, then the scan's total, then the reduction.
template <class Space>
std::vector<float> float_sums(const sp::RangePolicy<Space>& policy) {
  const sp::View<float*, Memory<Space>> sums("sums", policy.end() + 2);
  sp::parallel_scan(policy, PrefixTerms<Memory<Space>>{sums}, sp::subview(sums, policy.end()));
  sp::parallel_reduce(policy, AddTerms(), sp::subview(sums, policy.end() + 1));
  return to_vector(sums);
}

SPACE_TEST(Reduce, FloatsAreReproducible) {
  const sp::RangePolicy<Space> policy(0, 30'011);
  if constexpr (sp::HostExecutionSpace<Space>) {
    const std::vector<float> expected = float_sums(sp::RangePolicy<sp::Serial>(0, policy.end()));
    at_thread_counts([&] {
      EXPECT_TRUE(float_sums(policy) == expected);
      for (const int block_dim : {1, 1000, 1 << 20}) EXPECT_TRUE(float_sums(policy.block_dim(block_dim)) == expected);
    });
  } else {
    EXPECT_TRUE(float_sums(policy) == float_sums(policy));
  }
}

// In place: the value must be read before the final call overwrites it.
template <class Where>
struct ExclusiveSum {
  sp::View<int*, Where> values;

  SPOROS_FUNCTION void operator()(const int i, int& before, const bool is_final) const {
    const int value = values(i);
    if (is_final) values(i) = before;
    before += value;
  }
};

template <class Policy>
bool scans(const Policy& policy, int first = 1) {
  using Where = Memory<typename Policy::execution_space>;
  Ints expected = iota(static_cast<int>(policy.end()), first);
  const auto values = to_view<Where>(expected);
  int total = -1;
  sp::parallel_scan("scan", policy, ExclusiveSum<Where>{values}, total);
  const int sum = std::accumulate(expected.begin(), expected.end(), 0);
  std::exclusive_scan(expected.begin(), expected.end(), expected.begin(), 0);
  return total == sum && to_vector(values) == expected;
}

SPACE_TEST(Scan, GivesPrefixesAndTheTotalAtAnyLength) {
  for (const int n : {0, 1, 129, 20'001}) {
    EXPECT_TRUE(scans(sp::RangePolicy<Space>(0, n))) << n;
    EXPECT_TRUE(scans(sp::RangePolicy<Space>(0, n).block_dim(45))) << n;
    EXPECT_TRUE(scans(sp::RangePolicy<Space, sp::LaunchBounds<128, 2>>(0, n))) << n;
    EXPECT_TRUE(scans(sp::RangePolicy<sp::IndexType<short>, sp::LaunchBounds<32>, sp::StaticBatchSize<3>, Space>(0, n)))
        << n;
  }
}

SPACE_TEST(Scan, RunsFromSeveralHostThreads) {
  Ints right(4);
  std::vector<std::thread> threads;
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&right, t] {
      for (int round = 0; round < 5; ++round) right[t] += scans(sp::RangePolicy<Space>(0, 3000 + t), 100 * t + round);
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(right, Ints(4, 5));
}

#ifdef SPOROS_ENABLE_CUDA
SPACE_TEST(Reduce, AHostKernelRefusesADeviceResult) {
  const sp::View<int64_t, Space> sum("sum");
  EXPECT_TRUE(throws<sp::LaunchError>([&] { sp::parallel_reduce(sp::RangePolicy<sp::Serial>(0, 3), AddIndex(), sum); },
                                      {"device memory"}));
}
#endif

}  // namespace
}  // namespace test

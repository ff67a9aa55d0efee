// What a launch makes of the functor itself: its space, its copies and its cost.
#include "common.hpp"

#include <chrono>
#include <memory>
#include <mutex>
#include <set>
#include <thread>

namespace test {
namespace {

// Notes the threads that call it. From index `first_slow` on, a call takes a millisecond.
struct NoteThreads {
  std::set<std::thread::id>* threads;
  int first_slow = 0;

  void operator()(int i) const {
    if (i < first_slow) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    threads->insert(std::this_thread::get_id());
  }
  void operator()(int i, int& sum) const { (*this)(i), ++sum; }
  void operator()(int i, int& sum, bool /*is_final*/) const { (*this)(i, sum); }
};

struct OnSerial : NoteThreads {
  using execution_space = sp::Serial;
};

TEST(Functor, ACountRunsOnItsExecutionSpace) {
  std::set<std::thread::id> threads;
  int sum = 0;
  sp::parallel_for(8, OnSerial{{&threads}});
  sp::parallel_reduce(8, OnSerial{{&threads}}, sum);
  sp::parallel_scan(8, OnSerial{{&threads}}, sum);
  EXPECT_EQ(threads, std::set{std::this_thread::get_id()});
}

#ifdef SPOROS_ENABLE_OPENMP
TEST(Functor, ACostlyLaunchGetsAllThreadsWhateverCameBefore) {
  for (const int count : {3, 64}) {
    std::set<std::thread::id> threads;
    const sp::RangePolicy policy(sp::OpenMP(3), 0, count);
    for (int launch = 0; launch < 300; ++launch) sp::parallel_for(policy, NoteThreads{&threads, count});
    sp::parallel_for(policy, NoteThreads{&threads});
    EXPECT_EQ(threads.size(), 3U);
  }
  EXPECT_TRUE(throws<sp::LaunchError>([] { sp::OpenMP(0); }, {"at least 1"}));
}
#endif

// Each copy has scratch of its own.
struct WithScratch {
  using Ints = sp::View<int*, sp::HostSpace>;
  Ints owners{"owners", 100};
  Ints scratch;

  WithScratch() = default;
  WithScratch(const WithScratch& other) : owners(other.owners) {
    const Ints fresh("scratch", 1000);
    scratch = sp::subview(fresh, sp::ALL);
  }
  WithScratch& operator=(const WithScratch&) = delete;
  ~WithScratch() = default;

  void operator()(int i) const {
    scratch(i) = static_cast<int>(scratch.use_count());
    owners(i) = scratch(i);
  }
};

TEST(Functor, AViewThatItsCopyConstructorMakesLives) {
  const WithScratch functor;
  sp::parallel_for(sp::RangePolicy<sp::DefaultHostExecutionSpace>(0, 100), functor);
  EXPECT_TRUE(all_equal(functor.owners, 1));
}

template <size_t Bytes>
struct Histogram {
  static inline size_t joins = 0;  // One for each copy that a launch keeps.
  int counts[Bytes / sizeof(int)];

  SPOROS_FUNCTION void operator+=(const Histogram& other) {
    for (size_t n = 0; n < Bytes / sizeof(int); ++n) counts[n] += other.counts[n];
    SPOROS_ON_HOST(++joins;)
  }
};

template <size_t Bytes>
void expect_few_copies(size_t most_bytes) {
  using Counts = Histogram<Bytes>;
  const sp::RangePolicy<sp::DefaultHostExecutionSpace> policy(0, 20'000'000);
  const auto result = std::make_unique<Counts>();
  sp::parallel_reduce(policy, [](int i, Counts& own) { ++own.counts[i % 1000]; }, *result);
  EXPECT_EQ(result->counts[999], 20'000);
  EXPECT_LE(Counts::joins * Bytes, most_bytes);
  sp::parallel_scan(
      sp::RangePolicy(policy.space(), 0, 3000), [](int i, Counts& own, bool) { ++own.counts[i % 1000]; }, *result);
  EXPECT_EQ(result->counts[999], 3);
}

TEST(Functor, ALargeResultStaysOffTheStackAndHasFewCopies) {
  expect_few_copies<size_t{256} << 10>(size_t{8} << 20);
  expect_few_copies<size_t{9} << 20>(size_t{144} << 20);
}

}  // namespace
}  // namespace test

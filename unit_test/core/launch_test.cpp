// What surrounds a kernel: errors, atomics, the tuner and tools.
#include "common.hpp"

#include <sporos/core/tools/tools.hpp>

#include <dlfcn.h>

#include <cstdlib>

namespace other {

struct Functor {
  int* calls;
  void operator()(int /*i*/) const { ++*calls; }
};

template <class Policy, class F>
void parallel_for(const Policy& policy, const F& functor);

}  // namespace other

namespace test {
namespace {

SPACE_SUITE(Atomics);
SPACE_SUITE(Tuner);
SPACE_SUITE(Tools);

using HostRange = sp::RangePolicy<sp::DefaultHostExecutionSpace>;

TEST(Launch, AnUnqualifiedCallIsNotAmbiguous) {
  int calls = 0;
  {
    using namespace sporos;
    parallel_for(RangePolicy<Serial>(0, 3), other::Functor{&calls});
  }
  EXPECT_EQ(calls, 3);
}

// Nothing in it can run on a device.
struct HostOnlyLongest {
  std::vector<std::string> words;

  void init(size_t& longest) const { longest = words.front().size(); }
  void join(size_t& longest, const size_t& other) const { longest = std::max(longest, other); }
  void operator()(size_t i, size_t& longest) const { join(longest, words[i].size()); }
};

TEST(Launch, HostSpacesTakeHostOnlyFunctors) {
  size_t longest = 0;
  sp::parallel_reduce(HostRange(0, 3), HostOnlyLongest{{"a", "three", "of"}}, longest);
  EXPECT_EQ(longest, 5U);

  std::vector<std::string> names(4);
  sp::parallel_for(sp::MDRangePolicy<sp::Serial, sp::Rank<2>>({0, 0}, {2, 2}),
                   [&](int i, int j) { names[2 * i + j] = std::to_string(i); });
  using Teams = sp::TeamPolicy<sp::Serial>;
  sp::parallel_for(Teams(1, sp::AUTO), [&](const Teams::member_type& team) {
    sp::parallel_for(sp::TeamThreadRange(team, 4), [&](int i) { names[i] += "x"; });
    sp::single(sp::PerTeam(team), [&] { names[0] += "y"; });
  });
  sp::parallel_scan(HostRange(0, 4), [&](int i, size_t& before, bool is_final) {
    const size_t length = names[i].size();
    if (is_final) names[i] += std::to_string(before);
    before += length;
  });
  EXPECT_EQ(names, (std::vector<std::string>{"0xy0", "0x3", "1x5", "1x7"}));
}

struct CallAt {
  int index;
  void (*action)();

  void operator()(int i) const {
    if (i == index) action();
  }
  void operator()(int i, int& count) const {
    (*this)(i);
    ++count;
  }
};

TEST(Launch, AHostFunctorsExceptionReachesTheCaller) {
  at_thread_counts([] {
    const CallAt fail{777, [] { throw std::out_of_range("mine"); }};
    int count = -1;
    EXPECT_TRUE(throws<std::out_of_range>([&] { sp::parallel_for(HostRange(0, 1000), fail); }, {"mine"}));
    EXPECT_TRUE(throws<std::out_of_range>([&] { sp::parallel_reduce(HostRange(0, 1000).block_dim(8), fail, count); }));
    EXPECT_EQ(count, -1);
    sp::parallel_reduce(HostRange(0, 700), fail, count);
    EXPECT_EQ(count, 700);
  });
}

TEST(Launch, CannotBeNested) {
  const auto refuses = [](void (*action)(), const char* name) {
    return throws<sp::LaunchError>([&] { sp::parallel_for("outer", HostRange(0, 100), CallAt{99, action}); },
                                   {"outer", name});
  };
  EXPECT_TRUE(refuses([] { sp::parallel_for("inner", HostRange(0, 1), CallAt{-1, nullptr}); }, "inner"));
  EXPECT_TRUE(refuses([] { sp::fence(); }, "fence"));
  EXPECT_TRUE(refuses([] { sp::deep_copy(sp::View<int*, sp::HostSpace>("view", 1), 1); }, "deep_copy"));
}

SPACE_TEST(Atomics, LoseNoUpdates) {
  constexpr int count = 3000;
  const sp::View<int*, Space> ints("ints", 4), tickets("tickets", count);
  const sp::View<double*, Space> doubles("doubles", 3);
  const sp::View<float, Space> single("single");
  const sp::View<unsigned char*, Space> bytes("bytes", 3);
  const sp::View<short*, Space> shorts("shorts", 2);
  sp::parallel_for(
      sp::RangePolicy<Space>(0, count), SPOROS_LAMBDA(int i) {
        sp::atomic_add(&tickets(sp::atomic_fetch_add(&ints(0), 1)), 1);
        sp::atomic_min(&ints(1), -i);
        if (sp::atomic_compare_exchange(&ints(2), 0, 7) == 0) sp::atomic_add(&ints(3), 1);
        sp::atomic_add(&doubles(0), 0.5);
        sp::atomic_min(&doubles(1), 5 - i);
        sp::atomic_max(&doubles(2), i);
        sp::atomic_add(&single(), 1);
        sp::atomic_add(&bytes(i % 3), 1);
        sp::atomic_add(&shorts(i % 2), -1);
      });
  EXPECT_EQ(to_vector(ints), (Ints{count, 1 - count, 7, 1}));
  EXPECT_EQ(to_vector(doubles), (std::vector<double>{count / 2.0, 6 - count, count - 1}));
  EXPECT_TRUE(all_equal(tickets, 1) && value_of(single) == count);
  EXPECT_TRUE(all_equal(bytes, count / 3 % 256) && all_equal(shorts, -count / 2));
}

template <class Where>
struct Increment {
  sp::View<int*, Where> counts;

  SPOROS_FUNCTION void operator()(int i) const { ++counts(i); }
  SPOROS_FUNCTION void operator()(int i, int& sum, bool /*is_final*/ = false) const { sum += counts(i); }
};

SPACE_TEST(Tuner, TriesSizesWithoutRepeatingAKernel) {
  constexpr int launches = 20;
  const Increment<Memory<Space>> increment{decltype(increment.counts)("counts", 500)};
  const sp::RangePolicy<Space> policy(0, 500);
  const sp::BlockDimTuner tuner(2);
  int sum = 0;
  for (int n = 0; n < launches; ++n) {
    sp::parallel_for("free", policy, increment);
    sp::parallel_for("bounded", sp::RangePolicy<Space, sp::LaunchBounds<128>>(0, 500), increment);
    sp::parallel_for("pinned", policy.block_dim(64), increment);
    sp::parallel_reduce("reduction", policy, increment, sum);
    if (n > 0) continue;
    EXPECT_TRUE(tuner.best("free") == 0 && tuner.report().find("more launches") != std::string::npos);
  }
  EXPECT_TRUE(all_equal(increment.counts, 3 * launches));
  EXPECT_TRUE(tuner.best("bounded") > 0 && tuner.best("bounded") <= 128);
  EXPECT_TRUE(tuner.best("pinned") == 0 && tuner.best("reduction") == 0);
  const std::string advice = "free: pin .block_dim(" + std::to_string(tuner.best("free")) + ")";
  EXPECT_TRUE(tuner.report().find(advice) != std::string::npos) << tuner.report();
  EXPECT_TRUE(throws<sp::Error>([] { const sp::BlockDimTuner never(0); }));
}

// A process loads its tool once, so each of these runs in a new one.
template <class Space>
[[noreturn]] void run_with_tool(const char* library, bool loaded_by_kokkos = false) {
  setenv("KOKKOS_TOOLS_LIBS", library, 1);
  if (loaded_by_kokkos) dlopen(library, RTLD_NOW);
  try {
    const sp::detail::tools::Region region("step");
    const Increment<Memory<Space>> increment{decltype(increment.counts)("counts", 10)};
    const sp::RangePolicy<Space> policy(0, 10);
    int sum = 0;
    sp::parallel_for("one", policy, increment);
    sp::parallel_reduce("two", policy, increment, sum);
    sp::parallel_scan("three", policy, increment, sum);
  } catch (const sp::Error& error) {
    std::fputs(error.what(), stderr);
  }
  std::exit(0);
}

SPACE_TEST(Tools, SeeKernelsAllocationsAndRegions) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const std::string name = Space::name();
  const std::string device = std::string(" type=") +
                             (name == "Serial"   ? "0"
                              : name == "OpenMP" ? "1"
                                                 : "2") +
                             " instance=1";
  const std::string memory = Memory<Space>::name() + std::string(" counts 40\n");
  const std::string events = "push step\nallocate " + memory + "for one" + device + " id=1\nend for id=1\nreduce two" +
                             device + " id=2\nend reduce id=2\nscan three" + device + " id=3\nend scan id=3\nfree " +
                             memory + "pop\n";
  const auto success = testing::ExitedWithCode(0);
  EXPECT_EXIT(run_with_tool<Space>(PRINTING_TOOL), success, "^init\n" + events + "finalize\n$");
  EXPECT_EXIT(run_with_tool<Space>(PRINTING_TOOL, true), success, "^" + events + "$");
  EXPECT_EXIT(run_with_tool<Space>("./no_such_tool.so"), success, "KOKKOS_TOOLS_LIBS.*no_such_tool");
}

}  // namespace
}  // namespace test

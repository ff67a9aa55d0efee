// Each library's data in the other's kernels, and one profiling tool for both.
#include "early_grid.hpp"
#include "suite.hpp"

#include <Kokkos_ScatterView.hpp>

namespace test {
namespace {

KOKKOS_SUITE(KokkosKernel);

template <class Space>
using Line = GridOf<Space, P<>, B<8>>;

// In a Kokkos with no threads, these are plain adds.
SPACE_TEST(KokkosKernel, AtomicsOfKokkosLoseNothingInOurDefaultLoop) {
  if constexpr (std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>) {
    constexpr int adds = 300'000;
    const Kokkos::View<int*, Space> counts("counts", 2);
    const Kokkos::View<int*, Space, Kokkos::MemoryTraits<Kokkos::Atomic>> atomic = counts;
    Kokkos::View<int*, Space> scattered("scattered", 1);
    const Kokkos::Experimental::ScatterView<int*, Kokkos::LayoutRight, Space> scatter(scattered);
    sp::parallel_for(sp::RangePolicy<sp::DefaultHostExecutionSpace>(0, adds), [=](int) {
      Kokkos::atomic_add(&counts(0), 1);
      atomic(1) += 1;
      scatter.access()(0) += 1;
    });
    Kokkos::Experimental::contribute(scattered, scatter);
    EXPECT_EQ((std::vector{counts(0), counts(1), scattered(0)}), std::vector(3, adds));
  }
}

SPACE_TEST(KokkosKernel, ActivatesWritesAndReadsASparseView) {
  const Line<Space> grid("line", {-30000}, {30000});
  const sp::SparseView<int, Line<Space>> x("x", grid, -1);
  if constexpr (!sp::HostExecutionSpace<Space>) grid.reserve(7500);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Space>(0, 20000), KOKKOS_LAMBDA(int i) { x(grid.activate(3 * i - 30000)) = 2; });
  EXPECT_EQ(grid.active_count(), 20000);
  EXPECT_EQ(sp::sum(x), 40000);

  int sum = 0;
  Kokkos::parallel_reduce(Kokkos::RangePolicy<Space>(0, 300), KOKKOS_LAMBDA(int i, int& s) { s += x(i); }, sum);
  EXPECT_EQ(sum, 100 * 2 - 200);
  EXPECT_EQ(grid.active_count(), 20000);

  Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, 1), KOKKOS_LAMBDA(int) { x(grid.activate(31234)) = 5; });
  EXPECT_TRUE(throws<sp::DomainError>([] { sp::fence(); }, {"line", "31234", "did not launch"}));
  EXPECT_EQ(sp::sum(x), 40000);
}

SPACE_TEST(KokkosKernel, ViewsAreCapturedByOurKernels) {
  const Line<Space> grid("line", {100});
  sp::activate(grid, {{10}, {20}});
  const Kokkos::View<int*, Space> seen("seen", 100);
  sp::parallel_for(sp::ActivePolicy(grid), SPOROS_LAMBDA(typename Line<Space>::Cell c) { seen(c.coord()[0]) += 1; });
  const auto result = on_host(seen);
  for (int i = 0; i < 100; ++i) EXPECT_EQ(result(i), i >= 10 && i < 20 ? 1 : 0);
}

// Our threads may be more than Kokkos was built for, and then its counts are not atomic.
SPACE_TEST(KokkosKernel, OurThreadsDoNotCountKokkosViews) {
  const Kokkos::View<int*, Kokkos::HostSpace> view("view", 1);
  const auto count = [view](int /*i*/, int& most) {
    const auto copy = view;  // NOLINT(performance-unnecessary-copy-initialization): the copy is what is tested.
    most = std::max(most, copy.use_count());
  };
  const int before = view.use_count();
  int most = 0;
  sp::parallel_reduce(sp::RangePolicy<sp::DefaultHostExecutionSpace>(0, 100000), count, sp::Max(most));
  EXPECT_LE(most, before);
  const auto another = view;  // NOLINT(performance-unnecessary-copy-initialization)
  EXPECT_EQ(another.use_count(), before + 1) << "counting goes on after the kernel";
}

// The grids and views here are older than Kokkos, or outlive it, or both.
[[noreturn]] void run_around_kokkos() {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const sp::RangePolicy<Host> policy(0, 4);
  sp::View<int*, Host> before("before", 4);
  const Line<Host> grid("grid", {64});
  sp::parallel_for("unheard", policy, [=](int i) { grid.activate(i); });

  Kokkos::initialize();
  std::fputs("begin\n", stderr);
  before = {};
  const sp::View<int*, Host> during("during", 4);
  int sum = 0;
  {
    const sp::detail::tools::Region region("step");
    sp::parallel_for("one", policy, [=](int i) { during(i) = i; });
    Kokkos::parallel_for("theirs", Kokkos::RangePolicy<Host>(0, 1), [](int /*i*/) {});
    sp::parallel_reduce("two", policy, [=](int i, int& s) { s += during(i); }, sum);
    sp::parallel_scan("three", policy, [](int i, int& s, bool /*is_final*/) { s += i; });
    const sp::View<int*, Host> brief("brief", 2);
  }
  Kokkos::finalize();

  sp::parallel_for("unheard", policy, [=](int i) { grid.activate(8 * i + 8); });
  early_grid.activate(5);
  std::exit(sum == 6 && grid.active_count() == 8 && early_grid.active_count() == 1 ? 0 : 1);
}

TEST(KokkosToolDeathTest, IsStartedOnceAndHearsBothLibraries) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const char* kokkos_variable = KOKKOS_VERSION < 40000 ? "KOKKOS_PROFILE_LIBRARY" : "KOKKOS_TOOLS_LIBS";
  for (const char* variable : {"KOKKOS_TOOLS_LIBS", kokkos_variable}) setenv(variable, PRINTING_TOOL, 1);
  const auto kernel = [](const std::string& pattern, const std::string& label) {
    return pattern + " " + label + " [^\n]*\nend " + pattern + " [^\n]*\n";
  };
  const std::string warnings = "((Kokkos| )[^\n]*\n|\n)*";
  const std::string kokkos_own = "((allocate|free) [^\n]*Kokkos::[^\n]*\n)*";
  EXPECT_EXIT(run_around_kokkos(), testing::ExitedWithCode(0),
              "^" + warnings + "init\n" + kokkos_own + "begin\nallocate Host during 16\npush step\n" +
                  kernel("for", "one") + kernel("for", "theirs") + kernel("reduce", "two") + kernel("scan", "three") +
                  "allocate Host brief 8\nfree Host brief 8\npop\nfinalize\n$");
  for (const char* variable : {"KOKKOS_TOOLS_LIBS", kokkos_variable}) unsetenv(variable);
}

}  // namespace
}  // namespace test

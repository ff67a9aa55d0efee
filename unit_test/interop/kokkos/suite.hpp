// One test body for each space that both Kokkos and Sporos have.
#pragma once

#include <sporos/kokkos.hpp>

#include "support/grids.hpp"

namespace test {

#if defined(KOKKOS_ENABLE_CUDA) && defined(SPOROS_ENABLE_CUDA)
using KokkosSpaces = testing::Types<Kokkos::Cuda>;
#elif defined(KOKKOS_ENABLE_OPENMP) && defined(SPOROS_ENABLE_OPENMP) && defined(KOKKOS_ENABLE_SERIAL)
using KokkosSpaces = testing::Types<Kokkos::Serial, Kokkos::OpenMP>;
#else
using KokkosSpaces = testing::Types<Kokkos::DefaultHostExecutionSpace>;
#endif

template <class Space>
using Ours = typename sp::RangePolicy<Space>::execution_space;

class FinalizeKokkos : public testing::Environment {
  void TearDown() override {
    if (Kokkos::is_initialized()) Kokkos::finalize();
  }
};
inline const testing::Environment* const finalize_kokkos = testing::AddGlobalTestEnvironment(new FinalizeKokkos);

// Kokkos starts with the first test that needs it, so a test in a process of its own can start it in its own way.
template <class Space>
class WithKokkos : public testing::Test {
  void SetUp() override {
    if constexpr (!sp::HostExecutionSpace<Space>) {
      if (!Ours<Space>::is_available()) GTEST_SKIP() << "this machine has no GPU";
    }
    if (!Kokkos::is_initialized()) Kokkos::initialize();
  }
};

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

}  // namespace test

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare.
#define KOKKOS_SUITE(Suite)              \
  template <class Space>                 \
  using Suite = test::WithKokkos<Space>; \
  TYPED_TEST_SUITE(Suite, test::KokkosSpaces, test::SpaceName)
// NOLINTEND(bugprone-macro-parentheses)

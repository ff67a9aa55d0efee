// What the benchmarks that use Sporos share.
#pragma once

#include <sporos/sporos.hpp>

#include "harness.hpp"

namespace sp = sporos;

namespace bench {

using Space = sp::DefaultExecutionSpace;
inline constexpr bool on_device = !sp::HostExecutionSpace<Space>;

// For a Trial's work: on a device it also waits for the kernels.
template <class Work>
auto finished(const Work& work) {
  return [work] {
    work();
    if constexpr (on_device) Space().fence();
  };
}

// Does the work once, and times it if is_right() then holds.
template <class Work, class Check>
void run(benchmark::State& state, const Work& work, const Check& is_right) {
  work();
  sp::fence();
  if (!check(state, is_right())) return;
  for ([[maybe_unused]] auto iteration : state) {
    work();
    if constexpr (on_device) Space().fence();
  }
}

template <class T>
static bool all_equal(const sp::View<T*, Space>& x, T value) {
  int64_t others = 0;
  sp::parallel_reduce(
      sp::RangePolicy<Space>(0, x.size()), SPOROS_LAMBDA(int64_t i, int64_t& count) { count += x(i) == value ? 0 : 1; },
      others);
  return others == 0;
}

}  // namespace bench

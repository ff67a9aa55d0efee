// What the benchmarks share.
#pragma once

#include <sporos/sporos.hpp>

#include <benchmark/benchmark.h>

namespace sp = sporos;

namespace bench {

using Space = sp::DefaultExecutionSpace;
inline constexpr bool on_device = !sp::HostExecutionSpace<Space>;

// Times the work, unless its result was found to be wrong.
template <class Work>
void run(benchmark::State& state, bool is_right, const Work& work) {
  if (!is_right) return state.SkipWithError("the result is wrong");
  Space().fence();
  for ([[maybe_unused]] auto iteration : state) {
    work();
    if constexpr (on_device) Space().fence();
  }
}

}  // namespace bench

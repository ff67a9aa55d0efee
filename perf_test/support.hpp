// What the benchmarks share. A name is "workload/contender", and scripts/ratios compares the others with "sporos".
#pragma once

#include <sporos/sporos.hpp>

#include <benchmark/benchmark.h>

#include <string>

namespace sp = sporos;

namespace bench {

using Space = sp::DefaultExecutionSpace;
inline constexpr bool on_device = !sp::HostExecutionSpace<Space>;

template <class Body>
benchmark::internal::Benchmark* add(const std::string& workload, const std::string& contender, const Body& body) {
  return benchmark::RegisterBenchmark((workload + "/" + contender).c_str(), body)
      ->UseRealTime()
      ->Unit(benchmark::kMicrosecond);
}

// Does the work once, and times it if is_right() then holds.
template <class Work, class Check>
void run(benchmark::State& state, const Work& work, const Check& is_right) {
  work();
  sp::fence();
  if (!is_right()) return state.SkipWithError("the result is wrong");
  for ([[maybe_unused]] auto iteration : state) {
    work();
    if constexpr (on_device) Space().fence();
  }
}

template <class T>
bool all_equal(const sp::View<T*, Space>& x, T value) {
  int64_t others = 0;
  sp::parallel_reduce(
      sp::RangePolicy<Space>(0, x.size()), SPOROS_LAMBDA(int64_t i, int64_t& count) { count += x(i) == value ? 0 : 1; },
      others);
  return others == 0;
}

}  // namespace bench

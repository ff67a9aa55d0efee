// Each case must fail to compile, with the message that CMakeLists.txt expects.
#include <sporos/core/dispatch/md_range_policy.hpp>
#include <sporos/core/dispatch/parallel.hpp>

namespace sp = sporos;

struct HostOnly {
  void operator()(int i) const;
};

struct WithScratchSize : HostOnly {
  size_t team_shmem_size(int team_size) const;
};

int main() {
  int sum = 0;
#if defined(MISUSE_unknown_trait)
  sp::RangePolicy<sp::Rank<2>>(0, 1);
#elif defined(MISUSE_repeated_trait)
  sp::RangePolicy<sp::StaticBatchSize<2>, sp::StaticBatchSize<4>>(0, 1);
#elif defined(MISUSE_missing_index)
  sp::parallel_for(sp::MDRangePolicy<sp::Rank<2>>({0, 0}, {1, 1}), [](int) {});
#elif defined(MISUSE_sum_by_value)
  sp::parallel_reduce(1, [](int i, int partial) { partial += i; }, sum);
#elif defined(MISUSE_missing_final)
  sp::parallel_scan(1, [](int i, int& partial) { partial += i; }, sum);
#elif defined(MISUSE_atomic_view)
  sp::View<int*, sp::MemoryTraits<4>>("counts", 1);
#elif defined(MISUSE_functor_scratch)
  sp::parallel_for(1, WithScratchSize());
#elif defined(MISUSE_host_functor) || defined(MISUSE_host_compiler)
  sp::parallel_for(sp::RangePolicy<sp::Cuda>(0, 1), HostOnly());
#else
  sp::parallel_reduce(1, [](int i, int& partial) { partial += i; }, sum);  // The right way, which compiles.
#endif
  return sum;
}

// The Cuda back end. A file that the host compiler builds may name Cuda and hold its data, but not launch on it.
#pragma once

#include <sporos/core/macros.hpp>

#ifdef SPOROS_ENABLE_CUDA

#include <sporos/core/backends/cuda/launch.hpp>
#include <sporos/core/backends/cuda/member.hpp>
#include <sporos/core/backends/cuda/thresholds.hpp>
#include <sporos/core/dispatch/launch.hpp>
#include <sporos/core/math/vec.hpp>

#ifdef SPOROS_DEVICE_COMPILER
#include <sporos/core/backends/cuda/patterns.hpp>
#endif

namespace sporos::detail {

template <>
struct Backend<Cuda> {
  static constexpr bool group_is_one_thread = false;
  using Thresholds = cuda::Thresholds;
  using Member = cuda::Member;

  static int max_team_size(int vector_length) { return cuda::safe_block_threads / vector_length; }

  template <class T>
  SPOROS_INLINE static void add_in_group(T& sum, const T& value, [[maybe_unused]] int* lock) {
    if constexpr (requires { atomic_add(&sum, value); } && (sizeof(T) > 8 || alignof(T) == sizeof(T))) {
      atomic_add(&sum, value);
    } else {
      while (atomic_compare_exchange(lock, 0, 1) != 0) pause();
      SPOROS_ON_DEVICE(__threadfence_block();)
      sum += value;
      store_release(lock, 0);
    }
  }

#ifdef SPOROS_DEVICE_COMPILER
  template <class Tuning, class Loop, class Functor>
  static void for_each(Launch& launch, const Loop& loop, const Functor& functor) {
    cuda::for_each<Tuning>(launch, loop, functor);
  }
  template <class Tuning, class Loop, class Functor, class Reduction>
  static void reduce(Launch& launch, const Loop& loop, const Functor& functor, const Reduction& reduction) {
    cuda::reduce_or_scan<Tuning, Pattern::parallel_reduce>(launch, loop, functor, reduction);
  }
  template <class Tuning, class Loop, class Functor, class Reduction>
  static void scan(Launch& launch, const Loop& loop, const Functor& functor, const Reduction& reduction) {
    cuda::reduce_or_scan<Tuning, Pattern::parallel_scan>(launch, loop, functor, reduction);
  }
#endif
};

}  // namespace sporos::detail
#endif

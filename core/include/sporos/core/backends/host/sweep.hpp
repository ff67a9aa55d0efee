// The innermost loops on the host.
#pragma once

#include <sporos/core/math/integers.hpp>

namespace sporos::detail::host {

// Calls f(i) for each i in order. A batch only asks the compiler to unroll: from copies of f side by side, GCC 12 makes
// wrong vector code for a conditional load.
template <int Batch, class Index, class F>
SPOROS_INLINE void for_batches(Index begin, Index end, const F& f) {
  if constexpr (Batch > 1) {
    SPOROS_UNROLL_A_LITTLE
    for (Index i = begin; i < end; ++i) f(i);
  } else {
    for (Index i = begin; i < end; ++i) f(i);
  }
}

// For a few bytes whose number is a constant. GCC's own memcpy moves 16 at a time.
SPOROS_INLINE void copy_bytes(void* to, const void* from, size_t bytes) {
  size_t done = 0;
#ifndef __CUDA_ARCH__
  using Vector [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]] = char;
  for (; done + sizeof(Vector) <= bytes; done += sizeof(Vector)) {
    *reinterpret_cast<Vector*>(static_cast<char*>(to) + done) =
        *reinterpret_cast<const Vector*>(static_cast<const char*>(from) + done);
  }
#endif
  __builtin_memcpy(static_cast<char*>(to) + done, static_cast<const char*>(from) + done, bytes - done);
}

// Runs a row of indices. With several lanes, neighbouring indices get different ones, so a reduction vectorises.
template <int Lanes, int Batch>
struct Sweep {
  template <class Index, class F>
  SPOROS_INLINE static void row(Index begin, Index end, const F& f) {
    if constexpr (Lanes > 1) {
      const int64_t length = static_cast<int64_t>(end) - static_cast<int64_t>(begin);
      for_batches<Batch>(int64_t{0}, length / Lanes, [&](int64_t /*round*/) SPOROS_ALWAYS_INLINE {
        SPOROS_FOUR_VECTORS
        for (int lane = 0; lane < Lanes; ++lane) f(lane, static_cast<Index>(begin + static_cast<Index>(lane)));
        begin = static_cast<Index>(begin + Lanes);
      });
      for (int lane = 0; lane < length % Lanes; ++lane) f(lane, static_cast<Index>(begin + static_cast<Index>(lane)));
    } else {
      for_batches<Batch>(begin, end, [&](Index i) SPOROS_ALWAYS_INLINE { f(0, i); });
    }
  }
};

}  // namespace sporos::detail::host

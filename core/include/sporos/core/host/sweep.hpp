// The innermost loops on the host.
#pragma once

#include <sporos/core/detail/math.hpp>

namespace sporos::detail::host {

// Calls f(i) for each i in order, Batch at a time. No index beyond `end` is formed, so a narrow one cannot overflow.
template <int Batch, class Index, class F>
SPOROS_INLINE void for_batches(Index begin, Index end, const F& f) {
  if constexpr (Batch > 1) {
    for (int64_t batches = (static_cast<int64_t>(end) - static_cast<int64_t>(begin)) / Batch; batches > 0; --batches) {
      static_for<Batch>([&](int k) SPOROS_ALWAYS_INLINE { f(static_cast<Index>(begin + static_cast<Index>(k))); });
      begin = static_cast<Index>(begin + Batch);
    }
  }
  for (Index i = begin; i < end; ++i) f(i);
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

inline constexpr auto lane_bits = [] {
  struct {
    alignas(64) uint32_t of[32];
  } bits{};
  for (int lane = 0; lane < 32; ++lane) bits.of[lane] = uint32_t{1} << lane;
  return bits;
}();

// bits >> lane & 1. From a table, since SSE2 cannot shift each lane by its own count.
SPOROS_INLINE int test_lane([[maybe_unused]] uint32_t bits, [[maybe_unused]] int lane) {
  SPOROS_ON_DEVICE(return 0;)
  SPOROS_ON_HOST(return (bits & lane_bits.of[lane]) != 0 ? 1 : 0;)
}

// Runs a row of indices. With several lanes, neighbouring indices get different ones, so a reduction vectorises.
// `Independent` spares a short row the compiler's checks that its loads and stores do not overlap.
template <int Lanes, int Batch, bool Independent>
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
    } else if constexpr (Independent && Batch == 1) {
      SPOROS_INDEPENDENT_ITERATIONS
      for (Index i = begin; i < end; ++i) f(0, i);
    } else {
      for_batches<Batch>(begin, end, [&](Index i) SPOROS_ALWAYS_INLINE { f(0, i); });
    }
  }
};

}  // namespace sporos::detail::host

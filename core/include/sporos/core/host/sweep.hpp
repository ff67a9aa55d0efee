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

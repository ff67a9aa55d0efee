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
template <int Lanes, int Batch>
struct Sweep {
  template <class Index, class F>
  SPOROS_INLINE static void row(Index begin, Index end, const F& f) {
    if constexpr (Lanes == 1) {
      for_batches<Batch>(begin, end, [&](Index i) SPOROS_ALWAYS_INLINE { f(0, i); });
    } else {
      const int64_t length = static_cast<int64_t>(end) - static_cast<int64_t>(begin);
      const auto some_lanes = [&](int64_t round, int lanes) SPOROS_ALWAYS_INLINE {
        const auto first = static_cast<Index>(static_cast<int64_t>(begin) + round * Lanes);
        for (int lane = 0; lane < lanes; ++lane) f(lane, static_cast<Index>(first + static_cast<Index>(lane)));
      };
      for_batches<Batch>(int64_t{0}, length / Lanes,
                         [&](int64_t round) SPOROS_ALWAYS_INLINE { some_lanes(round, Lanes); });
      some_lanes(length / Lanes, static_cast<int>(length % Lanes));
    }
  }
};

}  // namespace sporos::detail::host

// What a host thread does with a run: a few neighbouring bits of a mask, which stand for neighbouring items.
//
// Each kind has one(run, lane) for a single set bit, whole(run) for a run whose bits are all set, and partial(run,
// bits) for any other. The last two are loops for the compiler to vectorise, as far as it can prove that safe.
#pragma once

#include <sporos/core/backends/host/sweep.hpp>

namespace sporos::detail::host {

inline constexpr auto lane_bits = [] {
  struct {
    alignas(64) uint32_t of[32];
  } bits{};
  for (int lane = 0; lane < 32; ++lane) bits.of[lane] = uint32_t{1} << lane;
  return bits;
}();

// bits >> lane & 1. From a table, since SSE2 cannot shift each lane by its own count. It is an int, since GCC does not
// vectorise a bool beside doubles.
SPOROS_INLINE int test_lane([[maybe_unused]] uint32_t bits, [[maybe_unused]] int lane) {
  SPOROS_ON_DEVICE(return 0;)
  SPOROS_ON_HOST(return (bits & lane_bits.of[lane]) != 0 ? 1 : 0;)
}

// Calls f(lane) for each lane. `MayStore` says that f is likely to write through a pointer.
template <int Run, bool MayStore = false, class F>
SPOROS_INLINE void for_lanes(const F& f) {
  int lanes = Run;
#if defined(__clang__) && !defined(__CUDACC__)
  // Clang tests a loop's arrays for overlap only if it does not know that the loop is short.
  if constexpr (MayStore && Run < 16) asm("" : "+r"(lanes));
#endif
  SPOROS_ROW_LOOP
  for (int lane = 0; lane < lanes; ++lane) f(lane);
}

// Calls f(run, lane) for the set bits.
template <int Run, bool MayStore, class F>
struct CallSet {
  const F& f;

  SPOROS_INLINE void one(int run, int lane) const { f(run, lane); }
  SPOROS_INLINE void whole(int run) const {
    for_lanes<Run, MayStore>([&](int lane) SPOROS_ALWAYS_INLINE { f(run, lane); });
  }
  SPOROS_INLINE void partial(int run, uint32_t bits) const {
    for_lanes<Run, MayStore>([&](int lane) SPOROS_ALWAYS_INLINE {
      if (test_lane(bits, lane) != 0) f(run, lane);
    });
  }
};

// Calls f(run, lane, is_set) for the clear bits too.
template <int Run, bool MayStore, class F>
struct CallPadded {
  const F& f;

  SPOROS_INLINE void one(int run, int lane) const { f(run, lane, 1); }
  SPOROS_INLINE void whole(int run) const {
    for_lanes<Run, MayStore>([&](int lane) SPOROS_ALWAYS_INLINE { f(run, lane, 1); });
  }
  SPOROS_INLINE void partial(int run, uint32_t bits) const {
    for_lanes<Run, MayStore>([&](int lane) SPOROS_ALWAYS_INLINE { f(run, lane, test_lane(bits, lane)); });
  }
};

// Sets out[run * Run + lane] = f(run, lane) for the set bits. With `Padded`, f runs for the clear bits too. A run's
// values go to a local array first, so the compiler knows that no store changes what f reads.
template <int Run, bool Padded, class T, class F>
struct StoreSet {
  T* out;
  const F& f;

  SPOROS_INLINE void one(int run, int lane) const { out[run * Run + lane] = f(run, lane); }
  SPOROS_INLINE void whole(int run) const {
    T values[Run];
    for_lanes<Run>([&](int lane) SPOROS_ALWAYS_INLINE { values[lane] = f(run, lane); });
    T* row = out + run * Run;
    for_lanes<Run>([&](int lane) SPOROS_ALWAYS_INLINE { row[lane] = values[lane]; });
  }
  SPOROS_INLINE void partial(int run, uint32_t bits) const {
    T values[Run];
    for_lanes<Run>([&](int lane) SPOROS_ALWAYS_INLINE {
      values[lane] = Padded || test_lane(bits, lane) != 0 ? static_cast<T>(f(run, lane)) : T{};
    });
    T* row = out + run * Run;
    for_lanes<Run>([&](int lane)
                       SPOROS_ALWAYS_INLINE { row[lane] = blend(test_lane(bits, lane), values[lane], row[lane]); });
  }
};

}  // namespace sporos::detail::host

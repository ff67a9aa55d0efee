// On the host a group is one thread, and its lanes are vector lanes.
#pragma once

#include <sporos/core/host/sweep.hpp>

namespace sporos::detail::host {

// `Independent` says that the calls for one run of bits do not depend on each other.
template <bool Independent, int Batch>
class Group {
 public:
  SPOROS_INLINE explicit Group(char* scratch) : scratch_(scratch) {}

  SPOROS_INLINE char* scratch() const { return scratch_; }
  SPOROS_INLINE void barrier() const {}

  // A lone thread gains by unrolling, and by asking for a later unit's memory. A device has other warps to run.
  static constexpr bool is_one_thread = true;
  SPOROS_INLINE static void prefetch([[maybe_unused]] const void* start, [[maybe_unused]] size_t bytes) {
    SPOROS_ON_HOST(for (size_t at = 0; at < bytes; at += 64) __builtin_prefetch(static_cast<const char*>(start) + at);)
  }

  template <class Index, class F>
  SPOROS_INLINE void for_each(Index count, const F& f) const {
    for (Index i = 0; i < count; ++i) f(i);
  }

  // Calls f(plane, row, column), whose calls must be independent.
  template <class F>
  SPOROS_INLINE void for_each(int planes, int rows, int columns, const F& f) const {
    for (int plane = 0; plane < planes; ++plane) {
      for (int row = 0; row < rows; ++row) {
        SPOROS_INDEPENDENT_ITERATIONS
        for (int column = 0; column < columns; ++column) f(plane, row, column);
      }
    }
  }

  // Calls f(run, lane) for each set bit run * Run + lane of the mask, in order. Full runs become vector instructions.
  template <int Bits, int Run, class F>
  SPOROS_INLINE void for_each_set(const uint64_t* mask, const F& f) const {
    if (is_full<Bits>(mask)) {
      for_batches<Batch>(0, Bits / Run, [&](int run) SPOROS_ALWAYS_INLINE { whole_run<Run>(run, f); });
      return;
    }
    for (int w = 0; w < ceil_div(Bits, 64); ++w) {
      const uint64_t whole = whole_runs<Run>(mask[w]);
      for (uint64_t left = mask[w]; left != 0;) {
        const auto bit = static_cast<unsigned>(64 * w + lowest_bit(left));
        if (splits_words<Run> && (whole >> bit % 64 & 1) != 0) {
          whole_run<Run>(static_cast<int>(bit / Run), f);
          left &= ~(low_bits(Run) << bit % 64);
        } else {
          f(static_cast<int>(bit / Run), static_cast<int>(bit % Run));
          left &= left - 1;
        }
      }
    }
  }

  // Calls f(run, lane, is_set) for each set bit, and for the clear bits of the same runs, so that all runs are whole.
  // is_set is an int: GCC does not vectorise a bool beside doubles.
  template <int Bits, int Run, class F>
  SPOROS_INLINE void for_each_padded(const uint64_t* mask, const F& f) const {
    const auto set = [&](int run, int lane) SPOROS_ALWAYS_INLINE { f(run, lane, 1); };
    if constexpr (!splits_words<Run> || Run > 32) {
      for_each_set<Bits, Run>(mask, set);
    } else if (is_full<Bits>(mask)) {
      for_batches<Batch>(0, Bits / Run, [&](int run) SPOROS_ALWAYS_INLINE { whole_run<Run>(run, set); });
    } else {
      for (int w = 0; w < ceil_div(Bits, 64); ++w) {
        for (uint64_t left = touched_runs<Run>(mask[w]); left != 0; left &= left - 1) {
          const int first = lowest_bit(left);
          const auto bits = static_cast<uint32_t>(mask[w] >> first);
          whole_run<Run>((64 * w + first) / Run, [&](int run, int lane) SPOROS_ALWAYS_INLINE {
            f(run, lane, static_cast<int>(bits >> lane & 1));
          });
        }
      }
    }
  }

 private:
  template <int Run>
  static constexpr bool splits_words = Run >= 4 && 64 % Run == 0;

  template <int Run, class F>
  SPOROS_INLINE static void whole_run(int run, const F& f) {
    if constexpr (Independent) {
      SPOROS_INDEPENDENT_ITERATIONS
      for (int lane = 0; lane < Run; ++lane) f(run, lane);
    } else {
      for (int lane = 0; lane < Run; ++lane) f(run, lane);
    }
  }

  template <int Bits>
  SPOROS_INLINE static bool is_full(const uint64_t* mask) {
    uint64_t all = Bits % 64 == 0 ? ~uint64_t{0} : mask[(Bits - 1) / 64] | ~low_bits(Bits % 64);
    for (int w = 0; w < Bits / 64; ++w) all &= mask[w];
    return all == ~uint64_t{0};
  }

  // The first bit of each run that has a set bit.
  template <int Run>
  SPOROS_INLINE static uint64_t touched_runs(uint64_t word) {
    for (int shift = 1; shift < Run; shift *= 2) word |= word >> shift;
    return word & (~uint64_t{0} / low_bits(Run));
  }

  // The first bit of each run whose bits are all set.
  template <int Run>
  SPOROS_INLINE static uint64_t whole_runs(uint64_t word) {
    return touched_runs<Run>(~word) ^ (~uint64_t{0} / low_bits(Run));
  }

  char* scratch_;
};

}  // namespace sporos::detail::host

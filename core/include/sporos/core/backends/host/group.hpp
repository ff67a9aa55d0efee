// On the host a group is one thread, and its lanes are vector lanes.
#pragma once

#include <sporos/core/backends/host/runs.hpp>
#include <sporos/core/backends/host/streams.hpp>
#include <sporos/core/backends/host/thresholds.hpp>
#include <sporos/core/dispatch/loops.hpp>

namespace sporos::detail::host {

// Whether a vector instruction can leave lanes out. Compilers still compare and convert in such lanes, so masks are not
// used while floating-point exceptions trap.
#if defined(__AVX512VL__) && !defined(__CUDACC__)
inline constexpr bool has_lane_masks = true;
SPOROS_INLINE bool traps_are_off() {
  constexpr unsigned all_off = 0x1F80;
  return (__builtin_ia32_stmxcsr() & all_off) == all_off;
}
#else
inline constexpr bool has_lane_masks = false;
SPOROS_INLINE bool traps_are_off() { return false; }
#endif

// See IsGroup. `Masked` says that partial runs of bits are worth giving to the vectoriser too. `MayStore` is as in
// for_lanes.
template <int Batch, bool Masked, bool MayStore>
class Group {
 public:
  SPOROS_INLINE Group(char* scratch, const Streams& streams, const void* functor)
      : scratch_(scratch), streams_(streams), functor_(functor), is_masked_(Masked && traps_are_off()) {}

  SPOROS_INLINE char* scratch() const { return scratch_; }
  SPOROS_INLINE void barrier() const {}

  template <class T>
  SPOROS_INLINE void stage(T& to, const T& from) const {
    copy_value(to, from);
  }
  SPOROS_INLINE void finish_staging() const {}

  // A lone thread gains by unrolling, and by asking for a later unit's memory. A device has other warps to run.
  static constexpr bool is_one_thread = true;
  SPOROS_INLINE static void prefetch(const void* address) { detail::prefetch(address); }
  SPOROS_INLINE static void copy(void* to, const void* from, size_t bytes) { copy_bytes(to, from, bytes); }
  // The items first + bit, for the set bits of the word, in the arrays of the loop's family that the functor holds.
  SPOROS_INLINE void prefetch(int64_t first, uint64_t word) const { streams_.prefetch(first, word); }

  // This thread's copy of the functor, and whether that holds an array which is not of the loop's family.
  SPOROS_INLINE const void* functor() const { return functor_; }
  SPOROS_INLINE bool holds_other_family() const { return streams_.saw_other_family(); }

  template <class Index, class F>
  SPOROS_INLINE void for_each(Index count, const F& f) const {
    for (Index i = 0; i < count; ++i) f(i);
  }

  template <int Most, class F>
  SPOROS_INLINE void for_each_lane(int count, const F& f) const {
    if (count < Most) return for_each(count, f);
    for_lanes<Most>(f);
  }

  template <int Lanes, class F>
  SPOROS_INLINE void for_each_batch(int count, const F& f) const {
    for_batches<Batch>(0, ceil_div(count, Lanes),
                       [&](int chunk) SPOROS_ALWAYS_INLINE { f(*this, chunk, 0, min(Lanes, count - chunk * Lanes)); });
  }

  template <class F>
  SPOROS_INLINE void unrolled(const F& f) const {
    f(*this);
  }

  // Calls f(plane, row, column).
  template <class F>
  SPOROS_INLINE void for_each(int planes, int rows, int columns, const F& f) const {
    for (int plane = 0; plane < planes; ++plane) {
      for (int row = 0; row < rows; ++row) {
        SPOROS_ROW_LOOP
        for (int column = 0; column < columns; ++column) f(plane, row, column);
      }
    }
  }

  // Calls f(run, lane) for each set bit run * Run + lane of the mask, in order. Full runs become vector instructions.
  // before_word(w) is for prefetches, which overlap with the work only if they are spread through it.
  template <int Bits, int Run, class F, class Ahead = NothingAhead>
  SPOROS_INLINE void for_each_set(const uint64_t* mask, const F& f, const Ahead& before_word = {}) const {
    walk_set<Bits, Run>(mask, CallSet<Run, MayStore, F>{f}, before_word);
  }

  // The same with no vector instructions, and little code.
  template <int Bits, int Run, class F>
  SPOROS_INLINE void for_each_set_singly(const uint64_t* mask, const F& f) const {
    for (int w = 0; w < ceil_div(Bits, 64); ++w) singly<Run>(w, mask[w], CallSet<Run, MayStore, F>{f});
  }

  // Calls f(run, lane, is_set) for each set bit, and for the clear bits of the same runs, so that all runs are whole.
  template <int Bits, int Run, class F, class Ahead = NothingAhead>
  SPOROS_INLINE void for_each_padded(const uint64_t* mask, const F& f, const Ahead& before_word = {}) const {
    walk_padded<Bits, Run>(mask, CallPadded<Run, MayStore, F>{f}, before_word);
  }

  // The same for Run <= 32, on empty runs too unless they are to be skipped. Then no branch depends on the mask.
  template <int Bits, int Run, class F, class Ahead = NothingAhead>
  SPOROS_INLINE void for_each_bit(const uint64_t* mask, bool skips_empty_runs, const F& f,
                                  const Ahead& before_word = {}) const {
    every_run<Bits, Run>(mask, skips_empty_runs, CallPadded<Run, MayStore, F>{f}, before_word);
  }

  // Sets out[run * Run + lane] = f(run, lane) for each set bit. With `Padded`, f may also run for the clear bits of the
  // same runs.
  template <int Bits, int Run, bool Padded, Blendable T, class F, class Ahead>
  SPOROS_INLINE void store_each_set(const uint64_t* mask, T* out, const F& f, const Ahead& before_word) const {
    if constexpr (Padded) {
      walk_padded<Bits, Run>(mask, StoreSet<Run, true, T, F>{out, f}, before_word);
    } else {
      walk_set<Bits, Run>(mask, StoreSet<Run, false, T, F>{out, f}, before_word);
    }
  }

 private:
  template <int Run>
  static constexpr bool splits_words = Run >= 4 && 64 % Run == 0;

  // `runs` is one of the kinds in runs.hpp.
  template <int Bits, int Run, class Runs, class Ahead>
  SPOROS_INLINE void walk_set(const uint64_t* mask, const Runs& runs, const Ahead& before_word) const {
    if (is_full<Bits>(mask)) return all_runs<Bits, Run>(runs, before_word);
    constexpr bool may_mask = Masked && has_lane_masks && splits_words<Run> && Run <= 32;
    if constexpr (may_mask) {
      if (is_masked_ && count_set<Bits>(mask) >= Bits / Thresholds::masked_sparsity)
        return touched_runs<Bits, Run>(mask, runs, before_word);
    }
    for (int w = 0; w < ceil_div(Bits, 64); ++w) {
      before_word(w);
      uint64_t left = mask[w];
      for (uint64_t whole = splits_words<Run> && !may_mask ? whole_starts<Run>(left) : 0;; whole &= whole - 1) {
        singly<Run>(w, left & ~whole & (whole - 1), runs);
        if (whole == 0) break;
        runs.whole((64 * w + lowest_bit(whole)) / Run);
        left &= ~low_bits(Run) << lowest_bit(whole);
      }
    }
  }

  template <int Bits, int Run, class Runs, class Ahead>
  SPOROS_INLINE void walk_padded(const uint64_t* mask, const Runs& runs, const Ahead& before_word) const {
    if constexpr (Run < 4 || Run > 32) {
      walk_set<Bits, Run>(mask, runs, before_word);
    } else if (is_full<Bits>(mask)) {
      all_runs<Bits, Run>(runs, before_word);
    } else if constexpr (!splits_words<Run>) {
      every_run<Bits, Run>(mask, true, runs, before_word);
    } else {
      touched_runs<Bits, Run>(mask, runs, before_word);
    }
  }

  template <int Run, class Runs>
  SPOROS_INLINE static void singly(int w, uint64_t word, const Runs& runs) {
    for (; word != 0; word &= word - 1) {
      const auto bit = static_cast<unsigned>(64 * w + lowest_bit(word));
      runs.one(static_cast<int>(bit / Run), static_cast<int>(bit % Run));
    }
  }

  // Calls f(w, run) for the runs that start in each word.
  template <int Bits, int Run, class Ahead, class F>
  SPOROS_INLINE static void for_each_run(const Ahead& before_word, const F& f) {
    for (int w = 0; w < ceil_div(Bits, 64); ++w) {
      before_word(w);
      const int first = 64 % Run == 0 ? 64 / Run * w : ceil_div(64 * w, Run);
      const int count = 64 % Run == 0 && Bits % 64 == 0 ? 64 / Run : ceil_div(min(64 * w + 64, Bits), Run) - first;
      for_batches<Batch>(0, count, [&](int k) SPOROS_ALWAYS_INLINE { f(w, first + k); });
    }
  }

  template <int Bits, int Run, class Runs, class Ahead>
  SPOROS_INLINE static void all_runs(const Runs& runs, const Ahead& before_word) {
    for_each_run<Bits, Run>(before_word, [&](int /*w*/, int run) SPOROS_ALWAYS_INLINE { runs.whole(run); });
  }

  template <int Bits, int Run, class Runs, class Ahead>
  SPOROS_INLINE static void touched_runs(const uint64_t* mask, const Runs& runs, const Ahead& before_word) {
    for (int w = 0; w < ceil_div(Bits, 64); ++w) {
      before_word(w);
      const uint64_t word = mask[w];
      for (uint64_t left = touched_starts<Run>(word); left != 0; left &= left - 1) {
        const int first = lowest_bit(left);
        runs.partial((64 * w + first) / Run, static_cast<uint32_t>(word >> first));
      }
    }
  }

  template <int Bits, int Run, class Runs, class Ahead>
  SPOROS_INLINE static void every_run(const uint64_t* mask, bool skips_empty_runs, const Runs& runs,
                                      const Ahead& before_word) {
    for_each_run<Bits, Run>(before_word, [&](int w, int run) SPOROS_ALWAYS_INLINE {
      const int first = run * Run - 64 * w;
      uint64_t bits = mask[w] >> first;
      if (64 % Run != 0 && first + Run > 64) bits |= mask[w + 1] << (64 - first);
      const uint64_t worth_running = bits | uint64_t{!skips_empty_runs};
      if ((worth_running & low_bits(Run)) != 0) runs.partial(run, static_cast<uint32_t>(bits));
    });
  }

  template <int Bits>
  SPOROS_INLINE static bool is_full(const uint64_t* mask) {
    uint64_t all = Bits % 64 == 0 ? ~uint64_t{0} : mask[(Bits - 1) / 64] | ~low_bits(Bits % 64);
    for (int w = 0; w < Bits / 64; ++w) all &= mask[w];
    return all == ~uint64_t{0};
  }

  template <int Bits>
  SPOROS_INLINE static int count_set(const uint64_t* mask) {
    int count = 0;
    for (int w = 0; w < ceil_div(Bits, 64); ++w) count += popcount(mask[w]);
    return count;
  }

  // The first bit of each run that has a set bit.
  template <int Run>
  SPOROS_INLINE static uint64_t touched_starts(uint64_t word) {
    for (int shift = 1; shift < Run; shift *= 2) word |= word >> shift;
    return word & (~uint64_t{0} / low_bits(Run));
  }

  // The first bit of each run whose bits are all set.
  template <int Run>
  SPOROS_INLINE static uint64_t whole_starts(uint64_t word) {
    return touched_starts<Run>(~word) ^ (~uint64_t{0} / low_bits(Run));
  }

  char* scratch_;
  const Streams& streams_;
  const void* functor_;
  bool is_masked_;
};

}  // namespace sporos::detail::host

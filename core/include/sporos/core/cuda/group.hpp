// On Cuda a group is a warp or part of one, so small blocks of cells share a thread block.
#pragma once

#include <sporos/core/cuda/collectives.hpp>
#include <sporos/core/detail/loops.hpp>

namespace sporos::detail::cuda {

// The position of the set bit that has n set bits below it.
SPOROS_DEVICE int select_bit(uint64_t word, int n) {
  if (word == ~uint64_t{0}) return n;
  int position = 0;
  SPOROS_UNROLL
  for (int width = 32; width > 0; width /= 2) {
    const int below = __popc(static_cast<unsigned>(word >> position & low_bits(width)));
    if (n >= below) {
      n -= below;
      position += width;
    }
  }
  return position;
}

// The operations are those of host::Group. With `Ordered`, each thread's set bits come before the next thread's.
template <bool Ordered, int Batch>
class Group {
 public:
  SPOROS_DEVICE Group(const Slice& slice, char* scratch) : slice_(slice), scratch_(scratch) {}

  SPOROS_DEVICE char* scratch() const { return scratch_; }
  SPOROS_DEVICE void barrier() const { slice_.barrier(); }
  static constexpr bool is_one_thread = false;

  template <class Index, class F>
  SPOROS_DEVICE void for_each(Index count, const F& f) const {
    for (Index i = slice_.rank; i < count; i += slice_.size) f(i);
  }

  template <class F>
  SPOROS_DEVICE void for_each(int planes, int rows, int columns, const F& f) const {
    for_each(planes * rows * columns, [&](int i) { f(i / columns / rows, i / columns % rows, i % columns); });
  }

  // Threads are mapped to set bits, not to bits, so none idles in a block that is partly active.
  template <int Bits, int Run, class F, class Ahead = NothingAhead>
  SPOROS_DEVICE void for_each_set(const uint64_t* mask, const F& f, const Ahead& /*before_word*/ = {}) const {
    int count = 0;
    for (int w = 0; w < ceil_div(Bits, 64); ++w) count += popcount(mask[w]);
    const int share = ceil_div(count, slice_.size);
    const int step = Ordered ? 1 : slice_.size;
    const int end = Ordered ? min(count, (slice_.rank + 1) * share) : count;

    int w = 0;
    int before = 0;
    uint64_t word = mask[0];
    const auto visit = [&](int rank) {
      while (rank - before >= popcount(word)) {
        before += popcount(word);
        word = mask[++w];
      }
      const auto bit = static_cast<unsigned>(64 * w + select_bit(word, rank - before));
      f(static_cast<int>(bit / Run), static_cast<int>(bit % Run));
    };
    int rank = Ordered ? slice_.rank * share : slice_.rank;
    if constexpr (Batch > 1) {
      for (; rank + (Batch - 1) * step < end; rank += Batch * step) {
        static_for<Batch>([&](int k) { visit(rank + k * step); });
      }
    }
    SPOROS_NO_UNROLL
    for (; rank < end; rank += step) visit(rank);
  }

  template <int Bits, int Run, class F, class Ahead = NothingAhead>
  SPOROS_DEVICE void for_each_padded(const uint64_t* mask, const F& f, const Ahead& /*before_word*/ = {}) const {
    for_each_set<Bits, Run>(mask, [&](int run, int lane) { f(run, lane, 1); });
  }

  template <int Bits, int Run, bool Padded, class T, class F, class Ahead>
  SPOROS_DEVICE void store_each_set(const uint64_t* mask, T* out, const F& f, const Ahead& /*before_word*/) const {
    for_each_set<Bits, Run>(mask, [&](int run, int lane) { out[run * Run + lane] = f(run, lane); });
  }

 private:
  Slice slice_;
  char* scratch_;
};

}  // namespace sporos::detail::cuda

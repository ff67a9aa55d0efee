// On Cuda a group is a warp or part of one, so small blocks of cells share a thread block.
#pragma once

#include <sporos/core/backends/cuda/collectives.hpp>
#include <sporos/core/dispatch/loops.hpp>

namespace sporos::detail::cuda {

// The position of the set bit that has n set bits below it.
SPOROS_DEVICE unsigned select_bit(uint64_t word, int n) {
  auto bits = static_cast<unsigned>(word);
  unsigned position = 0;
  SPOROS_UNROLL
  for (int width = 32; width > 0; width /= 2) {
    const int below = __popc(bits & static_cast<unsigned>(low_bits(width)));
    if (n < below) continue;
    n -= below;
    position += static_cast<unsigned>(width);
    bits = width == 32 ? static_cast<unsigned>(word >> 32) : bits >> width % 32;
  }
  return position;
}

// The loop over a box for a group of exactly one warp.
struct WholeWarp {
  template <class F>
  SPOROS_DEVICE void for_each(unsigned planes, unsigned rows, unsigned columns, const F& f) const {
    const unsigned lane = threadIdx.x % warp_size;
    const unsigned plane = rows * columns;
    SPOROS_UNROLL
    for (unsigned first = 0; first < planes * plane; first += warp_size) {
      const unsigned i = first + lane;
      if (i >= planes * plane) continue;
      if (warp_size % columns == 0 && (plane % warp_size == 0 || warp_size % plane == 0)) {
        // No sum carries, so the compiler sees one address for each lane, and constant steps from it.
        f(first / plane + lane / plane, first % plane / columns + lane % plane / columns, lane % columns);
      } else {
        f(i / plane, i % plane / columns, i % columns);
      }
    }
  }
};

// Which of the groups that run one unit this is.
struct Part {
  int index;
  int bits;  // They are 2^bits.
};

// See IsGroup. With `Ordered`, each thread's set bits come before the next thread's.
// `Width` is the number of threads, unless the thread block ends first.
template <int Width, bool ScratchIsShared, bool Ordered, int Batch>
class Group {
 public:
  SPOROS_DEVICE Group(const Slice& slice, Part part, char* scratch) : slice_(slice), part_(part), scratch_(scratch) {}

  SPOROS_DEVICE char* scratch() const { return scratch_; }
  SPOROS_DEVICE void barrier() const { slice_.barrier(); }
  static constexpr bool is_one_thread = false;

  // Copies from device memory to the scratch. The thread goes on without waiting, so that all the loads of a tile are
  // in flight together; finish_staging waits for those of the whole group.
  template <class T>
  SPOROS_DEVICE void stage(T& to, const T& from) const {
    constexpr size_t piece = min<size_t>(alignof(T), 16);
    if constexpr (ScratchIsShared && piece >= 4) {
      for (size_t at = 0; at < sizeof(T); at += piece) {
        start_copy<piece>(reinterpret_cast<char*>(&to) + at, reinterpret_cast<const char*>(&from) + at);
      }
    } else {
      copy_value(to, from);
    }
  }
  SPOROS_DEVICE void finish_staging() const {
    finish_copies();
    barrier();
  }

  template <class Index, class F>
  SPOROS_DEVICE void for_each(Index count, const F& f) const {
    SPOROS_NO_UNROLL
    for (Index i = slice_.rank; i < count; i += slice_.size) f(i);
  }

  // Calls f with a copy of the group. For a whole warp the copy's size is a constant, so loops of constant length
  // unroll.
  template <class F>
  SPOROS_DEVICE void unrolled(const F& f) const {
    if (Width == warp_size && slice_.size == warp_size) return f(WholeWarp{});
    f(*this);
  }

  template <class F>
  SPOROS_DEVICE void for_each(unsigned planes, unsigned rows, unsigned columns, const F& f) const {
    for_each(planes * rows * columns, [&](unsigned i) { f(i / columns / rows, i / columns % rows, i % columns); });
  }

  // Threads are mapped to set bits, not to bits, so none idles in a block that is partly active.
  template <int Bits, int Run, class F, class Ahead = NothingAhead>
  SPOROS_DEVICE void for_each_set(const uint64_t* mask, const F& f, const Ahead& /*before_word*/ = {}) const {
    int count = 0;
    for (int w = 0; w < ceil_div(Bits, 64); ++w) count += popcount(mask[w]);
    // Ranks count the set bits. This thread takes those from `rank` up to `end`, a step apart.
    const int part_size = (((count - 1) >> part_.bits) | (Width - 1)) + 1;
    int rank = part_.index * part_size;
    int end = min(count, rank + part_size);
    const int share = Ordered ? ceil_div(max(end - rank, 0), slice_.size) : 1;
    const int step = Ordered ? 1 : slice_.size;
    rank += slice_.rank * share;
    if (Ordered) end = min(end, rank + share);

    unsigned w = 0;
    int before = 0;  // The set bits of the words before w.
    const auto visit = [&](int n) {
      auto bit = static_cast<unsigned>(n);
      if (count < Bits) {
        uint64_t word = mask[w];
        for (; n - before >= popcount(word); word = mask[++w]) before += popcount(word);
        bit = 64 * w + select_bit(word, n - before);
      }
      f(static_cast<int>(bit / Run), static_cast<int>(bit % Run));
    };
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
  Part part_;
  char* scratch_;
};

}  // namespace sporos::detail::cuda

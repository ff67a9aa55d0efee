// Scans and broadcasts across lanes and thread blocks, for any block size and any trivially copyable value. They join
// in thread order, so results are the same from run to run and a reducer need not commute.
#pragma once

#include <sporos/core/math/integers.hpp>
#include <sporos/core/memory/owners.hpp>

#include <cstring>

namespace sporos::detail::cuda {

inline constexpr int warp_size = 32;

SPOROS_DEVICE int thread_rank() { return static_cast<int>(threadIdx.x); }
SPOROS_DEVICE int block_size() { return static_cast<int>(blockDim.x); }

// The neighbours of this thread when the block is cut into slices of `width`, a power of two up to a warp. The last
// slice may be short.
struct Slice {
  int index;
  int rank;
  int size;
  int first_lane;

  SPOROS_DEVICE explicit Slice(int width)
      : index(static_cast<int>(threadIdx.x / static_cast<unsigned>(width))),
        rank(thread_rank() & (width - 1)),
        size(min(width, block_size() - (thread_rank() - rank))),
        first_lane((thread_rank() - rank) & (warp_size - 1)) {}

  SPOROS_DEVICE unsigned mask() const { return static_cast<unsigned>(low_bits(size)) << first_lane; }
  // A mask that is not a constant costs several instructions at each use.
  SPOROS_DEVICE void barrier() const { size == warp_size ? __syncwarp() : __syncwarp(mask()); }

  template <class T>
  SPOROS_DEVICE T shuffle(const T& value, int from_rank) const {
    constexpr int count = static_cast<int>(ceil_div(sizeof(T), sizeof(unsigned)));
    unsigned words[count] = {};
    memcpy(words, &value, sizeof(T));
    const auto among = [&](unsigned lanes) {
      SPOROS_UNROLL
      for (int w = 0; w < count; ++w) words[w] = __shfl_sync(lanes, words[w], first_lane + from_rank);
    };
    size == warp_size ? among(~0U) : among(mask());
    T result = value;
    memcpy(static_cast<void*>(&result), words, sizeof(T));
    return result;
  }

  // Replaces `value` by the join over the earlier ranks, and returns the join over all of them.
  template <class Reduction, class Value>
  SPOROS_DEVICE Value scan(const Reduction& reduction, Value& value) const {
    for (int step = 1; step < size; step *= 2) {
      Value earlier = shuffle(value, max(rank - step, 0));
      reduction.join(earlier, value);
      if (rank >= step) value = earlier;
    }
    const Value total = shuffle(value, size - 1);
    value = shuffle(value, max(rank - 1, 0));
    if (rank == 0) value = reduction.identity();
    return total;
  }
};

// As Slice::scan, over the thread block. Every thread must call it.
template <class Reduction, class Value>
SPOROS_DEVICE Value block_scan(const Reduction& reduction, Value& value) {
  static_assert(sizeof(Value) <= Mailbox::bytes, "on Cuda, the results of a reduction or scan may take up to 1 KiB");
  Value* totals = static_shared_memory<Value, warp_size>();

  const Slice warp(warp_size);
  const Value warp_total = warp.scan(reduction, value);
  if (warp.rank == 0) totals[warp.index] = warp_total;
  __syncthreads();
  Value total = reduction.identity();
  for (int w = 0; w < ceil_div(block_size(), warp_size); ++w) {
    if (w == warp.index) {
      Value before = total;
      reduction.join(before, value);
      value = before;
    }
    reduction.join(total, totals[w]);
  }
  __syncthreads();
  return total;
}

template <class T>
SPOROS_DEVICE void block_broadcast(T& value, int from_thread) {
  void* storage = static_shared_memory<T, 1>();
  if (thread_rank() == from_thread) memcpy(storage, &value, sizeof(T));
  __syncthreads();
  memcpy(static_cast<void*>(&value), storage, sizeof(T));
  __syncthreads();
}

}  // namespace sporos::detail::cuda

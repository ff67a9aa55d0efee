// The kernels. No thread block waits for another: a reduction or scan is joined by a second, small kernel.
#pragma once

#include <sporos/core/cuda/atomics.hpp>
#include <sporos/core/cuda/mapping.hpp>
#include <sporos/core/detail/visitors.hpp>

namespace sporos::detail::cuda {

template <class Map, class Loop, class Functor>
struct ForKernel {
  Loop loop;
  Functor functor;
  GlobalScratch scratch;
  int64_t first_tile;

  SPOROS_DEVICE void operator()() const {
    Map::run(loop, first_tile + blockIdx.x, scratch, ForVisitor<Cuda, Functor>{functor});
  }
};

// Each thread block takes a run of tiles, and has one value in `partials`.
template <class Value>
struct Shares {
  int64_t tiles;
  int64_t block_tiles;
  Value* partials;
  GlobalScratch scratch;

  SPOROS_DEVICE int64_t first() const { return blockIdx.x * block_tiles; }
  SPOROS_DEVICE int64_t last() const { return min(tiles, first() + block_tiles); }
};

// Replaces `value` by the join over the earlier threads, and returns the join over the thread block.
template <class Map, class Loop, class Reduction, class Value>
SPOROS_DEVICE Value scan_threads(const Loop& loop, const Reduction& reduction, Value& value) {
  const Slice lanes(Map::repeating_lanes(loop));
  if (lanes.rank != 0) value = reduction.identity();
  const Value total = block_scan(reduction, value);
  if (lanes.size > 1) value = lanes.shuffle(value, 0);
  return total;
}

template <class Map, class Loop, class Functor, class Reduction>
struct ReduceKernel {
  using Value = typename Reduction::Value;

  Loop loop;
  Functor functor;
  Reduction reduction;
  Shares<Value> shares;

  SPOROS_DEVICE void operator()() const {
    Value total = reduction.identity();
    Value value = reduction.identity();
    SPOROS_NO_UNROLL
    for (int64_t tile = shares.first(); tile < shares.last(); ++tile) {
      Map::run(loop, tile, shares.scratch, ReduceVisitor<Functor, Reduction>{functor, value});
      if (Reduction::commutes && tile + 1 < shares.last()) continue;
      reduction.join(total, scan_threads<Map>(loop, reduction, value));
      value = reduction.identity();
    }
    if (thread_rank() == 0) shares.partials[blockIdx.x] = total;
  }
};

// Runs twice: for each thread block's total, and then, from its prefix, for the final calls.
template <class Map, class Loop, class Functor, class Reduction>
struct ScanKernel {
  using Value = typename Reduction::Value;

  Loop loop;
  Functor functor;
  Reduction reduction;
  Shares<Value> shares;
  bool is_final = false;

  SPOROS_DEVICE void operator()() const {
    Value carry = is_final ? shares.partials[blockIdx.x] : reduction.identity();
    SPOROS_NO_UNROLL
    for (int64_t tile = shares.first(); tile < shares.last(); ++tile) {
      Value value = reduction.identity();
      Map::run(loop, tile, shares.scratch, ScanVisitor<Cuda, Functor, Value>{functor, value, false});
      const Value total = scan_threads<Map>(loop, reduction, value);
      if (is_final) {
        Value prefix = carry;
        reduction.join(prefix, value);
        Map::run(loop, tile, shares.scratch, ScanVisitor<Cuda, Functor, Value>{functor, prefix, true});
      }
      reduction.join(carry, total);
    }
    if (!is_final && thread_rank() == 0) shares.partials[blockIdx.x] = carry;
  }
};

// One thread block turns the partials into prefixes, and puts their total after them and in the device's results.
template <class Reduction>
struct JoinKernel {
  using Value = typename Reduction::Value;
  static constexpr int threads = 128;

  Reduction reduction;
  typename Reduction::Results results;
  Value* partials;
  int count;

  SPOROS_DEVICE void operator()() const {
    const int share = ceil_div(count, threads);
    const int first = thread_rank() * share;
    const int last = min(count, first + share);
    Value value = reduction.identity();
    for (int i = first; i < last; ++i) reduction.join(value, partials[i]);
    Value total = block_scan(reduction, value);
    reduction.finish(total);
    for (int i = first; i < last; ++i) {
      const Value own = partials[i];
      partials[i] = value;
      reduction.join(value, own);
    }
    if (thread_rank() != 0) return;
    partials[count] = total;
    Reduction::store(results, total, false);
  }
};

}  // namespace sporos::detail::cuda

// The kernels. No thread block waits for another: where a reduction or scan has several, a second kernel
// joins their values.
#pragma once

#include <sporos/core/backends/cuda/atomics.hpp>
#include <sporos/core/backends/cuda/mapping.hpp>
#include <sporos/core/dispatch/visitors.hpp>

namespace sporos::detail::cuda {

template <class Map, class Loop, class Functor>
struct ForKernel {
  Loop loop;
  Functor functor;
  Plan plan;
  int64_t first_chunk;

  SPOROS_DEVICE void operator()() const {
    Map::run(loop, first_chunk + blockIdx.x, plan, ForVisitor<Cuda, Functor>{functor});
  }
};

// Each thread block takes a run of chunks, and has one value in `partials`.
template <class Value>
struct Shares {
  int64_t chunks;
  int64_t block_chunks;
  Value* partials;
  Plan plan;

  SPOROS_DEVICE int64_t first() const { return blockIdx.x * block_chunks; }
  SPOROS_DEVICE int64_t last() const { return min(chunks, first() + block_chunks); }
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

// The join of the values in order, for every thread of the thread block.
template <class Reduction, class Value>
SPOROS_DEVICE Value join_all(const Reduction& reduction, const Value* values, int count) {
  const int share = ceil_div(count, block_size());
  Value value = reduction.identity();
  for (int i = thread_rank() * share; i < min(count, (thread_rank() + 1) * share); ++i)
    reduction.join(value, values[i]);
  return block_scan(reduction, value);
}

// Where a total goes: to the results that are on the device, and to the host's mailbox if it wants any.
template <class Reduction>
struct Outcome {
  using Value = typename Reduction::Value;

  typename Reduction::Results results;
  Value* for_host;

  SPOROS_DEVICE void store(const Reduction& reduction, Value total) const {
    reduction.finish(total);
    if (for_host != nullptr) *for_host = total;
    Reduction::store(results, total, false);
  }
};

template <class Map, class Loop, class Functor, class Reduction>
struct ReduceKernel {
  using Value = typename Reduction::Value;

  Loop loop;
  Functor functor;
  Reduction reduction;
  Shares<Value> shares;
  Outcome<Reduction> outcome;

  SPOROS_DEVICE void operator()() const {
    Value total = reduction.identity();
    Value value = reduction.identity();
    SPOROS_NO_UNROLL
    for (int64_t chunk = shares.first(); chunk < shares.last(); ++chunk) {
      Map::run(loop, chunk, shares.plan, ReduceVisitor<Functor, Reduction>{functor, value});
      if (Reduction::commutes && chunk + 1 < shares.last()) continue;
      reduction.join(total, scan_threads<Map>(loop, reduction, value));
      value = reduction.identity();
    }
    if (thread_rank() != 0) return;
    if (gridDim.x == 1) return outcome.store(reduction, total);
    shares.partials[blockIdx.x] = total;
  }
};

// One thread block joins the partials of a reduction.
template <class Reduction>
struct JoinKernel {
  static constexpr int threads = 256;

  Reduction reduction;
  const typename Reduction::Value* partials;
  int count;
  Outcome<Reduction> outcome;

  SPOROS_DEVICE void operator()() const {
    const auto total = join_all(reduction, partials, count);
    if (thread_rank() == 0) outcome.store(reduction, total);
  }
};

// Runs twice: for the total of each thread block but the last, and then, from the totals before, for the final calls.
template <class Map, class Loop, class Functor, class Reduction>
struct ScanKernel {
  using Value = typename Reduction::Value;

  Loop loop;
  Functor functor;
  Reduction reduction;
  Shares<Value> shares;
  Outcome<Reduction> outcome;
  bool is_final = false;

  SPOROS_DEVICE void operator()() const {
    Value carry = reduction.identity();
    if (is_final && blockIdx.x > 0) carry = join_all(reduction, shares.partials, static_cast<int>(blockIdx.x));
    SPOROS_NO_UNROLL
    for (int64_t chunk = shares.first(); chunk < shares.last(); ++chunk) {
      Value value = reduction.identity();
      Map::run(loop, chunk, shares.plan, ScanVisitor<Cuda, Functor, Value>{functor, value, false});
      const Value total = scan_threads<Map>(loop, reduction, value);
      if (is_final) {
        Value prefix = carry;
        reduction.join(prefix, value);
        Map::run(loop, chunk, shares.plan, ScanVisitor<Cuda, Functor, Value>{functor, prefix, true});
      }
      reduction.join(carry, total);
    }
    if (thread_rank() != 0) return;
    if (!is_final) shares.partials[blockIdx.x] = carry;
    if (is_final && blockIdx.x + 1 == gridDim.x) outcome.store(reduction, carry);
  }
};

}  // namespace sporos::detail::cuda

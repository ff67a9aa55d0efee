// Which thread takes which element. A loop is cut into chunks, and one thread block runs a chunk.
//
// With `Ordered`, a thread's elements of a chunk are consecutive and come before the next thread's. Scans need that,
// and so do reducers that do not commute.
#pragma once

#include <sporos/core/backends/cuda/block_group.hpp>
#include <sporos/core/backends/cuda/group.hpp>
#include <sporos/core/backends/cuda/launch.hpp>
#include <sporos/core/backends/cuda/member.hpp>
#include <sporos/core/backends/cuda/thresholds.hpp>

namespace sporos::detail::cuda {

// What the host chose for a launch.
struct Plan {
  // Level 1 scratch: a share for each thread block.
  char* scratch;
  size_t block_bytes;
  // A unit that is divisible is cut into 2^part_bits parts, with a warp for each.
  int part_bits;

  template <class Loop>
  Plan(const Loop& loop, const Shape& shape, const Workspace& workspace)
      : scratch(workspace.as<char>()), block_bytes(shape.global_bytes), part_bits(part_bits_of(loop, shape)) {}

  SPOROS_DEVICE char* own_scratch() const { return scratch + blockIdx.x * block_bytes; }

  template <class Loop>
  static int part_bits_of([[maybe_unused]] const Loop& loop, [[maybe_unused]] const Shape& shape) {
    int bits = 0;
    if constexpr (requires { requires Loop::is_divisible; }) {
      while (bits < 4 && Loop::unit_items >> (bits + 1) >= warp_size && loop.count << (bits + 1) <= shape.busy_warps)
        ++bits;
    }
    return bits;
  }
};

template <class Loop, int Batch, bool Ordered>
struct Mapping;

template <ItemLoop Loop, int Batch, bool Ordered>
struct Mapping<Loop, Batch, Ordered> {
  static constexpr int thread_items = Ordered ? round_up(Thresholds::ordered_items, Batch) : Batch;

  static Needs needs(const Loop& /*loop*/) { return {}; }
  static int64_t chunks(const Loop& loop, const Shape& shape) {
    return ceil_div(loop.count, int64_t{shape.threads} * thread_items);
  }
  SPOROS_DEVICE static int repeating_lanes(const Loop& /*loop*/) { return 1; }

  template <class Visit>
  SPOROS_DEVICE static void run(const Loop& loop, int64_t chunk, const Plan& /*plan*/, const Visit& visit) {
    const unsigned chunk_items = blockDim.x * thread_items;
    const int64_t first = chunk * chunk_items + (Ordered ? threadIdx.x * thread_items : threadIdx.x);
    const unsigned step = Ordered ? 1 : blockDim.x;
    if (thread_items > 1 && (chunk + 1) * chunk_items <= loop.count) {
      static_for<thread_items>([&](int k) { loop.item(first + k * step, visit); });
    } else {
      SPOROS_NO_UNROLL
      for (int k = 0; k < thread_items; ++k) {
        if (first + k * step < loop.count) loop.item(first + k * step, visit);
      }
    }
  }
};

template <GroupLoop Loop, int Batch, bool Ordered>
struct Mapping<Loop, Batch, Ordered> {
  static constexpr int width = Loop::group_width > 16 ? 32 : Loop::group_width > 4 ? 8 : 1;
  static constexpr size_t scratch_bytes = round_up(Loop::scratch_bytes, 16);
  static constexpr bool scratch_is_shared = scratch_bytes * (warp_size / width) <= Thresholds::shared_scratch_bytes;
  static constexpr int scratch_level = scratch_is_shared ? 0 : 1;

  static constexpr int group_units = Loop::batches_units && !Ordered ? Batch : 1;

  using Own = Group<width, scratch_is_shared, Ordered, Loop::batches_units ? 1 : Batch>;
  static_assert(IsGroup<Own>);

  static Needs needs(const Loop& /*loop*/) {
    Needs needs{.slice_threads = width};
    needs.slice_bytes[scratch_level] = scratch_bytes;
    return needs;
  }
  static int64_t chunks(const Loop& loop, const Shape& shape) {
    return ceil_div(loop.count << Plan::part_bits_of(loop, shape), ceil_div(shape.threads, width) * group_units);
  }
  SPOROS_DEVICE static int repeating_lanes(const Loop& /*loop*/) { return 1; }

  template <class Visit>
  SPOROS_DEVICE static void run(const Loop& loop, int64_t chunk, const Plan& plan, const Visit& visit) {
    static_for<group_units>([&](int k) { run_unit(loop, chunk * group_units + k, plan, visit); });
  }

 private:
  template <class Visit>
  SPOROS_DEVICE static void run_unit(const Loop& loop, int64_t chunk, const Plan& plan, const Visit& visit) {
    const Slice slice(width);
    const int64_t place = chunk * ((blockDim.x + width - 1) / width) + slice.index;
    const int bits = Loop::is_divisible && width == warp_size ? plan.part_bits : 0;
    const int64_t unit = place >> bits;
    if (unit >= loop.count) return;
    char* scratch = scratch_is_shared ? dynamic_shared_memory() : plan.own_scratch();
    const Part part{static_cast<int>(place) & ((1 << bits) - 1), bits};
    loop.unit(Own(slice, part, scratch + slice.index * scratch_bytes), unit, visit);
    if constexpr (scratch_bytes > 0) slice.barrier();  // The next unit reuses the scratch.
  }
};

template <GroupLoop Loop, int Batch, bool Ordered>
  requires(Loop::takes_thread_block)
struct Mapping<Loop, Batch, Ordered> {
  static_assert(IsChunkGroup<BlockGroup<Batch>> && !Ordered);
  static constexpr size_t scratch_bytes = round_up(Loop::scratch_bytes, 16);
  static constexpr bool is_always_shared = scratch_bytes <= Thresholds::shared_block_bytes;

  static Needs needs(const Loop& /*loop*/) {
    Needs needs{.useful_threads = Loop::group_width};
    needs.block_bytes[is_always_shared || scratch_bytes <= most_shared_bytes() ? 0 : 1] = scratch_bytes;
    return needs;
  }
  static int64_t chunks(const Loop& loop, const Shape& /*shape*/) { return loop.count; }

  template <class Visit>
  SPOROS_DEVICE static void run(const Loop& loop, int64_t chunk, const Plan& plan, const Visit& visit) {
    const bool is_shared = is_always_shared || plan.block_bytes == 0;
    loop.unit(BlockGroup<Batch>(is_shared ? dynamic_shared_memory() : plan.own_scratch()), chunk, visit);
  }
};

template <TeamLoop Loop, int Batch, bool Ordered>
struct Mapping<Loop, Batch, Ordered> {
  static constexpr int chunk_teams = Ordered ? 1 : Batch;

  static Needs needs(const Loop& loop) { return team_needs(loop.request); }
  static int64_t chunks(const Loop& loop, const Shape& /*shape*/) { return ceil_div(loop.count, chunk_teams); }
  // The lanes of a thread all call the functor, and only the first may count in a reduction.
  SPOROS_DEVICE static int repeating_lanes(const Loop& loop) { return loop.request.vector_length; }

  template <class Visit>
  SPOROS_DEVICE static void run(const Loop& loop, int64_t chunk, const Plan& plan, const Visit& visit) {
    const Slice thread(loop.request.vector_length);
    static_for<chunk_teams>([&](int k) {
      const int64_t league_rank = chunk * chunk_teams + k;
      if (league_rank >= loop.count) return;
      const MemberBase base(league_rank, loop.count, thread.index, block_size() / thread.size, loop.request,
                            dynamic_shared_memory(), plan.own_scratch());
      loop.team(Member(base, thread.rank, thread.size), visit);
      __syncthreads();  // The next team reuses the scratch.
    });
  }
};

}  // namespace sporos::detail::cuda

// Which thread takes which element. A loop is cut into tiles, and one thread block runs a tile.
//
// With `Ordered`, a thread's elements of a tile are consecutive and come before the next thread's. Scans need that,
// and so do reducers that do not commute.
#pragma once

#include <sporos/core/cuda/group.hpp>
#include <sporos/core/cuda/launch.hpp>
#include <sporos/core/cuda/member.hpp>

namespace sporos::detail::cuda {

// Level 1 scratch: a share for each thread block of a launch.
struct GlobalScratch {
  char* start;
  size_t block_bytes;

  SPOROS_DEVICE char* own() const { return start + blockIdx.x * block_bytes; }
};

template <class Loop, int Batch, bool Ordered>
struct Mapping;

template <ItemLoop Loop, int Batch, bool Ordered>
struct Mapping<Loop, Batch, Ordered> {
  // An ordered tile ends in a scan of the thread block, which a few items each must pay for.
  static constexpr int thread_items = Ordered ? round_up(4, Batch) : Batch;

  static Needs needs(const Loop& /*loop*/) { return {}; }
  static int64_t tiles(const Loop& loop, int threads) { return ceil_div(loop.count, int64_t{threads} * thread_items); }
  SPOROS_DEVICE static int repeating_lanes(const Loop& /*loop*/) { return 1; }

  template <class Visit>
  SPOROS_DEVICE static void run(const Loop& loop, int64_t tile, GlobalScratch /*scratch*/, const Visit& visit) {
    const unsigned tile_items = blockDim.x * thread_items;
    const int64_t first = tile * tile_items + (Ordered ? threadIdx.x * thread_items : threadIdx.x);
    const unsigned step = Ordered ? 1 : blockDim.x;
    if (thread_items > 1 && (tile + 1) * tile_items <= loop.count) {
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
  // A warp's groups must fit in the shared memory that every device gives, beside that of a reduction.
  static constexpr int scratch_level = scratch_bytes * (warp_size / width) <= size_t{24} << 10 ? 0 : 1;

  static Needs needs(const Loop& /*loop*/) {
    Needs needs{.slice_threads = width};
    needs.slice_bytes[scratch_level] = scratch_bytes;
    return needs;
  }
  static int64_t tiles(const Loop& loop, int threads) {
    return ceil_div(loop.count << part_bits(loop), ceil_div(threads, width));
  }
  SPOROS_DEVICE static int repeating_lanes(const Loop& /*loop*/) { return 1; }

  template <class Visit>
  SPOROS_DEVICE static void run(const Loop& loop, int64_t tile, GlobalScratch global, const Visit& visit) {
    const Slice slice(width);
    const int64_t place = tile * ((blockDim.x + width - 1) / width) + slice.index;
    const int bits = part_bits(loop);
    const int64_t unit = place >> bits;
    if (unit >= loop.count) return;
    char* scratch = scratch_level == 0 ? dynamic_shared_memory() : global.own();
    const Part part{static_cast<int>(place) & ((1 << bits) - 1), bits};
    loop.unit(Group < width, scratch_level == 0, Ordered, Batch > (slice, part, scratch + slice.index * scratch_bytes),
              unit, visit);
    if constexpr (scratch_bytes > 0) slice.barrier();  // The next unit reuses the scratch.
  }

 private:
  // Too few units leave a device idle while each warp walks through its own, so each is then cut into 2^bits parts.
  SPOROS_FUNCTION static int part_bits([[maybe_unused]] const Loop& loop) {
    if constexpr (Loop::is_divisible && width == warp_size) {
      constexpr int64_t busy_warps = 4096;
      const auto halves = [&](int bits) {
        return Loop::unit_items >> bits >= width && loop.count << bits <= busy_warps;
      };
      return int{halves(1)} + int{halves(2)} + int{halves(3)} + int{halves(4)};
    } else {
      return 0;
    }
  }
};

template <TeamLoop Loop, int Batch, bool Ordered>
struct Mapping<Loop, Batch, Ordered> {
  static constexpr int tile_teams = Ordered ? 1 : Batch;

  static Needs needs(const Loop& loop) { return team_needs(loop.request); }
  static int64_t tiles(const Loop& loop, int /*threads*/) { return ceil_div(loop.count, tile_teams); }
  // The lanes of a thread all call the functor, and only the first may count in a reduction.
  SPOROS_DEVICE static int repeating_lanes(const Loop& loop) { return loop.request.vector_length; }

  template <class Visit>
  SPOROS_DEVICE static void run(const Loop& loop, int64_t tile, GlobalScratch global, const Visit& visit) {
    const Slice thread(loop.request.vector_length);
    static_for<tile_teams>([&](int k) {
      const int64_t league_rank = tile * tile_teams + k;
      if (league_rank >= loop.count) return;
      const MemberBase base(league_rank, loop.count, thread.index, block_size() / thread.size, loop.request,
                            dynamic_shared_memory(), global.own());
      loop.team(Member(base, thread.rank, thread.size), visit);
      __syncthreads();  // The next team reuses the scratch.
    });
  }
};

}  // namespace sporos::detail::cuda

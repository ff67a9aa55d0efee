// Every size at which the host back end changes how it works. They were tuned on Zen 3 and Zen 5.
#pragma once

#include <sporos/core/macros.hpp>

namespace sporos::detail::host {

struct Thresholds {
  // See backend.hpp.
  static constexpr int unit_items = 4096;
  static constexpr int overlapped_items = 32;
  static constexpr int chunk_items = 16;
  static constexpr int searched_items = 1024;
  static constexpr int bin_items = unit_items;
  static constexpr int slack_cells = 0;

  // See Fills::is_cheap.
  static constexpr size_t cheap_fill_bytes = 1024;

  // What is worth waking the threads for: the rest of a user's loop, the items of one of the library's own, a copy.
  static constexpr int shared_nanoseconds = 3000;
  static constexpr int64_t shared_items = 1024;
  static constexpr size_t shared_bytes = size_t{256} << 10;
  // A thread's share is cut into this many chunks for others to steal, but none has fewer items than this.
  static constexpr int chunks_per_share = 32;
  static constexpr int64_t stolen_items = 8192;

  // A grid that stores no more cells is taken to be in the cache. In a larger one, a loop prefetches this far ahead.
  static constexpr int cached_cells = 1 << 18;
  static constexpr int prefetched_cells = 2048;
  // The same in the rows of a packed view.
  static constexpr int prefetched_rows = 128;
  // Partial rows run as masked vectors where one cell in this many is active.
  static constexpr int masked_sparsity = 8;
  // A group's larger scratch is on the heap.
  static constexpr size_t stack_scratch_bytes = size_t{64} << 10;
};

}  // namespace sporos::detail::host

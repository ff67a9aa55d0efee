// Every size at which the Cuda back end changes how it works.
#pragma once

#include <sporos/core/macros.hpp>

namespace sporos::detail::cuda {

struct Thresholds {
  // See backend.hpp. Other warps run while one waits, so a thread need not overlap its own items.
  static constexpr int unit_items = 256;
  static constexpr int overlapped_items = 1;
  static constexpr int chunk_items = 32;
  static constexpr int searched_items = 16;
  static constexpr int bin_items = 2048;
  static constexpr int slack_cells = 1;

  // See Fills::is_cheap.
  static constexpr size_t cheap_fill_bytes = size_t{32} << 20;

  // A loop of fewer units than this leaves much of a large device idle, so several warps share each one.
  static constexpr int64_t busy_warps = 4096;
  // An ordered chunk ends in a scan of the thread block, which this many items on each thread pay for.
  static constexpr int ordered_items = 4;
  // A warp's scratch is in shared memory up to this size, which every device gives beside that of a reduction.
  static constexpr size_t shared_scratch_bytes = size_t{24} << 10;
  // So is a thread block's up to this size, and beyond it on the devices that have room.
  static constexpr size_t shared_block_bytes = size_t{60} << 10;
};

}  // namespace sporos::detail::cuda

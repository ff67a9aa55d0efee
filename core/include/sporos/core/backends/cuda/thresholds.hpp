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

  // An ordered chunk ends in a scan of the thread block, which this many items on each thread pay for.
  static constexpr int ordered_items = 4;
  // A warp's scratch is in shared memory up to this size, which every device gives beside that of a reduction.
  static constexpr size_t shared_scratch_bytes = size_t{24} << 10;
  // So is a thread block's up to this size, and beyond it on the devices that have room.
  static constexpr size_t shared_block_bytes = size_t{60} << 10;
};

// Those that depend on the device. It takes the last row that is not above its compute capability, or the first. They
// follow from the sizes of the multiprocessors, and have not been tuned on hardware.
struct Architecture {
  int capability;
  // The size of a thread block, where no other keeps notably more threads resident: at most an eighth of the most.
  int block_threads;
  // With fewer units than this for each multiprocessor, several warps share each unit: half of its most warps.
  int busy_warps;
};

inline constexpr Architecture architectures[] = {{75, 128, 16}, {80, 256, 32},  {86, 128, 24},
                                                 {90, 256, 32}, {100, 256, 32}, {110, 128, 24}};

}  // namespace sporos::detail::cuda

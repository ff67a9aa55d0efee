// Hints to a host's caches. A device has other warps to run while one waits, and ignores them.
#pragma once

#include <sporos/core/macros.hpp>

namespace sporos::detail {

// It must be inlined all the way into its loop: GCC deletes a call to a function that only prefetches.
SPOROS_INLINE void prefetch([[maybe_unused]] const void* address) { SPOROS_ON_HOST(__builtin_prefetch(address);) }
// A line that is read and then written would otherwise travel between cores twice.
SPOROS_INLINE void prefetch_to_write([[maybe_unused]] const void* address) {
  SPOROS_ON_HOST(__builtin_prefetch(address, 1);)
}

}  // namespace sporos::detail

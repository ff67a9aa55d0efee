// The side of a memory pool that kernels see.
#pragma once

#include <sporos/core/memory/atomics.hpp>

namespace sporos::detail {

// Lives in the space's memory. `taken` passes `capacity` when requests fail, and is put right after the kernel.
struct SupplyCounts {
  alignas(64) int64_t taken;
  int64_t capacity;
  int64_t prepared;   // On the host, the nodes beyond these are filled with the background by whoever takes them.
  int64_t warm_mark;  // On the host, whoever passes this place gets more memory ready.
};

class Pool;

// On the host: whether the pool now has room for this many items. Safe from any thread.
bool grow_in_kernel(Pool& pool, int64_t items);
void warm_ahead(Pool& pool, int64_t place);
void prepare_node(const Pool& pool, int64_t node);

struct Supply {
  SupplyCounts* counts = nullptr;
  Pool* pool = nullptr;

  // The first of `items` consecutive places, or -1 if there is no room.
  SPOROS_INLINE int64_t take(int64_t items) const {
    const int64_t first = atomic_fetch_add(&counts->taken, items);
    SPOROS_ON_HOST(if (first >= load_relaxed(&counts->warm_mark)) warm_ahead(*pool, first);)
    if (first + items <= load_published(&counts->capacity)) return first;
    SPOROS_ON_HOST(if (grow_in_kernel(*pool, first + items)) return first;)
    return -1;
  }

  // Whether a request has failed on a device, and so every later one must. Threads that wait for their turn to ask can
  // give up together.
  SPOROS_INLINE bool has_run_out() const {
    SPOROS_ON_DEVICE(return load_relaxed(&counts->taken) > counts->capacity;)
    SPOROS_ON_HOST(return false;)
  }
};

// Node numbers from a supply. Number 0 is the shared empty node, which is never handed out.
struct NodeSupply {
  Supply supply;
  // The node that each place gives, XOR place + 1: fresh zeros hand out 1, 2, 3 and so on. Freed nodes go back here.
  uint32_t* order = nullptr;

  // A node in its empty state, or 0.
  SPOROS_INLINE uint32_t take() const {
    const int64_t place = supply.take(1);
    SPOROS_ON_HOST(if (place >= supply.counts->prepared) prepare_node(*supply.pool, place + 1);)
    return place < 0 ? 0 : order[place] ^ static_cast<uint32_t>(place + 1);
  }

  // In a kernel that takes none.
  SPOROS_INLINE void give_back(uint32_t node) const {
    const int64_t place = atomic_fetch_add(&supply.counts->taken, -1) - 1;
    order[place] = node ^ static_cast<uint32_t>(place + 1);
  }
};

}  // namespace sporos::detail

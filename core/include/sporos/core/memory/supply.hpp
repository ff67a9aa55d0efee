// The side of a memory pool that kernels see. A host kernel can make the pool grow, and a device kernel cannot.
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

// What any thread of a host kernel may ask of the pool.
class Supplier {
 public:
  // Whether there is now room for this many items.
  virtual bool grow_in_kernel(int64_t items) = 0;
  // Has the system supply the pages some way beyond this place. Otherwise all threads would wait for each one together.
  virtual void warm_ahead(int64_t place) = 0;
  // Puts nodes `first` up to `last`, which have never been used, in their empty state.
  virtual void prepare(int64_t first, int64_t last) const = 0;

 protected:
  ~Supplier() = default;
};

struct Supply {
  SupplyCounts* counts = nullptr;
  Supplier* pool = nullptr;

  // The first of `items` consecutive places, or -1 if there is no room.
  SPOROS_INLINE int64_t take(int64_t items) const {
    const int64_t first = atomic_fetch_add(&counts->taken, items);
    SPOROS_ON_HOST(if (first >= load_relaxed(&counts->warm_mark)) pool->warm_ahead(first);)
    if (first + items <= load_published(&counts->capacity)) return first;
    SPOROS_ON_HOST(if (pool->grow_in_kernel(first + items)) return first;)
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
    SPOROS_ON_HOST(if (place >= supply.counts->prepared) supply.pool->prepare(place + 1, place + 2);)
    return place < 0 ? 0 : order[place] ^ static_cast<uint32_t>(place + 1);
  }

  // In a kernel that takes none.
  SPOROS_INLINE void give_back(uint32_t node) const {
    const int64_t place = atomic_fetch_add(&supply.counts->taken, -1) - 1;
    order[place] = node ^ static_cast<uint32_t>(place + 1);
  }
};

}  // namespace sporos::detail

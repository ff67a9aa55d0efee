// Values that stand in for an element which does not exist. Each use gets a fresh copy of its own, so that what one use
// writes, no other reads.
#pragma once

#include <sporos/core/atomics.hpp>
#include <sporos/core/detail/math.hpp>
#include <sporos/core/spaces.hpp>

namespace sporos::detail {

// The copies are taken in turn from a ring. Each host thread has its own. A device has no memory that belongs to a
// thread for long enough, so its threads share one.
struct Spares {
  static constexpr unsigned on_device = 4096;

  // Of the ring that the owner must provide.
  static size_t bytes(AnySpace space, size_t item_bytes) { return space.on_host() ? 0 : on_device * item_bytes; }

  char* ring = nullptr;
  unsigned* taken = nullptr;

  template <class T>
  SPOROS_INLINE T& copy_of(const T& value) const {
    void* place = nullptr;
    SPOROS_ON_DEVICE(place = ring + atomic_fetch_add(taken, 1) % on_device * sizeof(T);)
    SPOROS_ON_HOST(place = next_on_host<sizeof(T), alignof(T)>();)
    return *static_cast<T*>(__builtin_memcpy(place, &value, sizeof(T)));
  }

 private:
  template <size_t Bytes, size_t Alignment>
  [[gnu::noinline]] static void* next_on_host() {
    constexpr size_t count = max<size_t>(4, 4096 / Bytes);
    alignas(Alignment) static thread_local char own_ring[count][Bytes];
    static thread_local size_t own_taken = 0;
    return own_ring[own_taken++ % count];
  }
};

}  // namespace sporos::detail

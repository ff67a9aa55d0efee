// Values that stand in for an element which does not exist. Each use gets a fresh copy of its own, so that what one use
// writes, no other reads.
#pragma once

#include <sporos/core/dispatch/spaces.hpp>
#include <sporos/core/math/integers.hpp>

namespace sporos::detail {

// Each host thread takes its copies in turn from a ring of its own. A device has no memory that belongs to a thread for
// long enough, so threads that are far apart share a place.
struct Spares {
  static constexpr unsigned device_places = 4096;

  // What the owner must provide.
  static size_t bytes(AnySpace space, size_t item_bytes) { return space.on_host() ? 0 : device_places * item_bytes; }

  char* places = nullptr;

  template <class T>
  SPOROS_INLINE T& copy_of(const T& value) const {
    void* place = nullptr;
    SPOROS_ON_DEVICE(place = places + (blockIdx.x * blockDim.x + threadIdx.x) % device_places * sizeof(T);)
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

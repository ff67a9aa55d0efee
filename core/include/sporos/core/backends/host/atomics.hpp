// Atomic operations on host memory.
#pragma once

#include <sporos/core/macros.hpp>

#include <type_traits>

namespace sporos::detail::host {

template <class T>
SPOROS_ALWAYS_INLINE inline T load_relaxed(const T* address) {
  T value;
  __atomic_load(address, &value, __ATOMIC_RELAXED);
  return value;
}

template <class T>
SPOROS_ALWAYS_INLINE inline T compare_exchange(T* address, T expected, T desired) {
  __atomic_compare_exchange(address, &expected, &desired, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  return expected;
}

template <class T>
inline constexpr bool has_fetch_add = std::is_integral_v<T>;

template <class T>
SPOROS_ALWAYS_INLINE inline T fetch_add(T* address, T value) {
  return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}

// Lets the thread that is being waited for run, where there are more threads than cores.
void yield();

}  // namespace sporos::detail::host

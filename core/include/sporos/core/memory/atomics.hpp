// Atomic operations for kernels, on trivially copyable types of 1, 2, 4 or 8 bytes. They order nothing else.
#pragma once

#include <sporos/core/backends/cuda/atomics.hpp>
#include <sporos/core/backends/host/atomics.hpp>

#include <type_traits>

namespace sporos {
namespace detail {

template <class T>
concept Atomic =
    std::is_trivially_copyable_v<T> && !std::is_const_v<T> && sizeof(T) <= 8 && (sizeof(T) & (sizeof(T) - 1)) == 0;

template <Atomic T>
SPOROS_INLINE T load_relaxed(const T* address) {
  SPOROS_ON_DEVICE(return cuda::load_relaxed(address);)
  SPOROS_ON_HOST(return host::load_relaxed(address);)
}

// A word at a time, since a device has no memcmp.
template <class T>
SPOROS_INLINE bool same_bytes(const T& a, const T& b) {
  constexpr size_t word = sizeof(T) % 8 == 0 ? 8 : sizeof(T) % 4 == 0 ? 4 : 1;
  for (size_t at = 0; at < sizeof(T); at += word) {
    uint64_t left = 0;
    uint64_t right = 0;
    __builtin_memcpy(&left, reinterpret_cast<const char*>(&a) + at, word);
    __builtin_memcpy(&right, reinterpret_cast<const char*>(&b) + at, word);
    if (left != right) return false;
  }
  return true;
}

}  // namespace detail

// Stores `desired` if the bytes at `address` are those of `expected`. Returns what was there.
template <detail::Atomic T>
SPOROS_INLINE T atomic_compare_exchange(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> desired) {
  SPOROS_ON_DEVICE(return detail::cuda::compare_exchange(address, expected, desired);)
  SPOROS_ON_HOST(return detail::host::compare_exchange(address, expected, desired);)
}

namespace detail {

// Replaces the value v by update(v), and returns v.
template <Atomic T, class Update>
SPOROS_INLINE T atomic_update(T* address, const Update& update) {
  for (T seen = load_relaxed(address);;) {
    const T next = update(seen);
    if (same_bytes(next, seen)) return seen;
    const T old = atomic_compare_exchange(address, seen, next);
    if (same_bytes(old, seen)) return old;
    seen = old;
  }
}

}  // namespace detail

template <detail::Atomic T>
SPOROS_INLINE T atomic_fetch_add(T* address, std::type_identity_t<T> value) {
  SPOROS_ON_DEVICE(if constexpr (detail::cuda::has_fetch_add<T>) return detail::cuda::fetch_add(address, value);)
  SPOROS_ON_HOST(if constexpr (detail::host::has_fetch_add<T>) return detail::host::fetch_add(address, value);)
  return detail::atomic_update(address, [value](T sum) {
    sum += value;
    return sum;
  });
}

template <detail::Atomic T>
SPOROS_INLINE void atomic_add(T* address, std::type_identity_t<T> value) {
  atomic_fetch_add(address, value);
}

template <detail::Atomic T>
SPOROS_INLINE void atomic_min(T* address, std::type_identity_t<T> value) {
  detail::atomic_update(address, [value](T old) { return value < old ? value : old; });
}

template <detail::Atomic T>
SPOROS_INLINE void atomic_max(T* address, std::type_identity_t<T> value) {
  detail::atomic_update(address, [value](T old) { return old < value ? value : old; });
}

// What the containers need to publish nodes to threads that are running.
namespace detail {

template <class T>
SPOROS_INLINE T load_acquire(const T* address) {
  SPOROS_ON_DEVICE(return cuda::load_acquire(address);)
  SPOROS_ON_HOST(return __atomic_load_n(address, __ATOMIC_ACQUIRE);)
}

// For a reader that may see the value from before the kernel, and that then reads only what was prepared before a
// device kernel began. A device can serve it from its nearest cache.
template <class T>
SPOROS_INLINE T load_published(const T* address) {
  SPOROS_ON_DEVICE(return *address;)
  SPOROS_ON_HOST(return __atomic_load_n(address, __ATOMIC_ACQUIRE);)
}

// For a word that only the host changes, between kernels. A device may then keep it in a register across stores.
template <class T>
SPOROS_INLINE T load_constant(const T* address) {
  SPOROS_ON_DEVICE(return cuda::same_bits<T>(__ldg(reinterpret_cast<const cuda::Word<sizeof(T)>*>(address)));)
  SPOROS_ON_HOST(return *address;)
}

// The same for the address of an array in the space's memory.
SPOROS_INLINE void* load_constant_address(void* const* address) {
  SPOROS_ON_DEVICE(return cuda::in_global_memory(load_constant(address));)
  SPOROS_ON_HOST(return *address;)
}

template <class T>
SPOROS_INLINE void store_release(T* address, std::type_identity_t<T> value) {
  SPOROS_ON_DEVICE(cuda::store_release(address, value);)
  SPOROS_ON_HOST(__atomic_store_n(address, value, __ATOMIC_RELEASE);)
}

// For a flag that many threads may raise, and that is read after the kernel.
template <class T>
SPOROS_INLINE void raise_flag(T* flag) {
  SPOROS_ON_DEVICE(if (*flag == 0) { *flag = 1; })
  SPOROS_ON_HOST(if (host::load_relaxed(flag) == 0) __atomic_store_n(flag, 1, __ATOMIC_RELAXED);)
}

SPOROS_INLINE uint64_t fetch_or(uint64_t* word, uint64_t bits) {
  SPOROS_ON_DEVICE(return atomicOr(reinterpret_cast<unsigned long long*>(word), bits);)
  SPOROS_ON_HOST(return __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);)
}

SPOROS_INLINE int atomic_exchange(int* word, int value) {
  SPOROS_ON_DEVICE(return atomicExch(word, value);)
  SPOROS_ON_HOST(return __atomic_exchange_n(word, value, __ATOMIC_RELAXED);)
}

SPOROS_INLINE void clear_bits(uint64_t* word, uint64_t bits) {
  SPOROS_ON_DEVICE(atomicAnd(reinterpret_cast<unsigned long long*>(word), ~bits);)
  SPOROS_ON_HOST(__atomic_fetch_and(word, ~bits, __ATOMIC_RELAXED);)
}

// Call between two looks at something that a running thread is about to write.
SPOROS_INLINE void pause() {
  SPOROS_ON_DEVICE(__nanosleep(32);)
  SPOROS_ON_HOST(host::yield();)
}

}  // namespace detail
}  // namespace sporos

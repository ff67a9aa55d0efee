// Atomic operations on device memory, from intrinsics: <cuda/atomic> adds seconds to every compile.
#pragma once

#include <sporos/core/macros.hpp>

#ifdef SPOROS_DEVICE_COMPILER

#include <cstring>
#include <type_traits>

namespace sporos::detail::cuda {

template <size_t Bytes>
using Word = std::conditional_t<
    Bytes == 8, unsigned long long,
    std::conditional_t<Bytes == 4, unsigned, std::conditional_t<Bytes == 2, unsigned short, unsigned char>>>;

template <class To, class From>
SPOROS_DEVICE To same_bits(const From& from) {
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  return to;
}

template <class T>
SPOROS_DEVICE T load_relaxed(const T* address) {
  const Word<sizeof(T)> word = *reinterpret_cast<const volatile Word<sizeof(T)>*>(address);
  return same_bits<T>(word);
}

template <class T>
SPOROS_DEVICE T load_acquire(const T* address) {
  const T value = load_relaxed(address);
  __threadfence();
  return value;
}

template <class T>
SPOROS_DEVICE void store_release(T* address, T value) {
  __threadfence();
  *static_cast<volatile T*>(address) = value;
}

template <class T>
SPOROS_DEVICE T compare_exchange(T* address, T expected, T desired) {
  using W = Word<sizeof(T)>;
  if constexpr (sizeof(T) > 1) {
    return same_bits<T>(atomicCAS(reinterpret_cast<W*>(address), same_bits<W>(expected), same_bits<W>(desired)));
  } else {
    // The hardware has no one-byte exchange: swap the word that holds the byte.
    const auto offset = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(address) % 4);
    auto* word = reinterpret_cast<unsigned*>(reinterpret_cast<char*>(address) - offset);
    const unsigned shift = 8 * offset;
    for (unsigned seen = load_relaxed(word);;) {
      const auto byte = static_cast<W>(seen >> shift);
      if (byte != same_bits<W>(expected)) return same_bits<T>(byte);
      const unsigned next = (seen & ~(0xFFU << shift)) | (unsigned{same_bits<W>(desired)} << shift);
      const unsigned old = atomicCAS(word, seen, next);
      if (old == seen) return expected;
      seen = old;
    }
  }
}

template <class T>
inline constexpr bool has_fetch_add = std::is_arithmetic_v<T> && sizeof(T) >= 4;

template <class T>
SPOROS_DEVICE T fetch_add(T* address, T value) {
  using Operand = std::conditional_t<std::is_integral_v<T>, Word<sizeof(T)>, T>;
  return static_cast<T>(atomicAdd(reinterpret_cast<Operand*>(address), static_cast<Operand>(value)));
}

}  // namespace sporos::detail::cuda
#endif

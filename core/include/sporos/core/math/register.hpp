// Arrays of numbers as the host's vector registers. Left to itself, a compiler often stores the numbers one by one and
// loads them together, which stalls the processor.
#pragma once

#include <sporos/core/macros.hpp>

#include <type_traits>
#include <utility>

namespace sporos::detail {

// Whether the N numbers fill a vector register that every 64-bit processor has, or two of them.
template <class T, int N>
inline constexpr bool fills_register = std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8 &&
                                       (sizeof(T) * N == 16 || sizeof(T) * N == 32);

#if defined(__CUDACC__)
inline constexpr size_t register_bytes = 0;
#elif defined(__AVX__)
inline constexpr size_t register_bytes = 32;
#else
inline constexpr size_t register_bytes = 16;
#endif

// Whether they are exactly one register of the processor that this file is compiled for.
template <class T, int N>
inline constexpr bool is_register = fills_register<T, N> && sizeof(T) * N <= register_bytes;

// Each pointer is to N numbers, aligned to 16 bytes.
template <class T, int N>
struct Register;

#ifndef __CUDACC__
template <class T, int N>
struct Register {
  using Lanes [[gnu::vector_size(sizeof(T) * N)]] = T;
  // It may alias its numbers. Copying them in and out is no substitute: GCC does that in 16-byte parts.
  using Stored [[gnu::vector_size(sizeof(T) * N), gnu::aligned(16)]] = T;

  SPOROS_INLINE static Lanes load(const T* from) { return *reinterpret_cast<const Stored*>(from); }
  SPOROS_INLINE static void store(T* to, Lanes lanes) { *reinterpret_cast<Stored*>(to) = lanes; }

  template <class... Numbers>
  SPOROS_INLINE static void set(T* to, Numbers... numbers) {
    store(to, Lanes{numbers...});
  }

  template <class From>
  SPOROS_INLINE static void convert(T* to, const From* from) {
    store(to, __builtin_convertvector(Register<From, N>::load(from), Lanes));
  }

  // Numbers I... of `low` followed by `high`.
  template <int... I>
  SPOROS_INLINE static void shuffle(T* to, const T* low, const T* high) {
    Register<T, sizeof...(I)>::store(to, __builtin_shufflevector(load(low), load(high), I...));
  }
};
#endif

}  // namespace sporos::detail

// A few numbers as one of the host's vector registers, for the library's own inner loops. Where the processor has no
// such register, and under nvcc, they are a Vec. Both have arithmetic and [].
#pragma once

#include <sporos/core/math/vec.hpp>

namespace sporos::detail {

#if defined(__CUDACC__)
inline constexpr size_t register_bytes = 0;
#elif defined(__AVX__)
inline constexpr size_t register_bytes = 32;
#else
inline constexpr size_t register_bytes = 16;
#endif

template <class T, int N>
concept IsRegister = N > 1 && (N & (N - 1)) == 0 && sizeof(T) * N <= register_bytes;

template <class T, int N>
struct Register {
  using Lanes = Vec<T, N>;
  using Stored = Vec<T, N>;
};

#ifndef __CUDACC__
template <class T, int N>
  requires IsRegister<T, N>
struct Register<T, N> {
  using Lanes [[gnu::vector_size(sizeof(T) * N)]] = T;
  // It may alias its numbers. Copying them in and out is no substitute: GCC does that in 16-byte parts.
  using Stored [[gnu::vector_size(sizeof(T) * N), gnu::aligned(alignof(T))]] = T;
};
#endif

template <class T, int N>
using Lanes = typename Register<T, N>::Lanes;

// The address is aligned as a Vec<T, N> is, unless they are a register.
template <int N, class T>
SPOROS_INLINE Lanes<T, N> load_lanes(const T* from) {
  return *reinterpret_cast<const typename Register<T, N>::Stored*>(from);
}

template <int N, class T>
SPOROS_INLINE void store_lanes(T* to, const Lanes<T, N>& lanes) {
  *reinterpret_cast<typename Register<T, N>::Stored*>(to) = lanes;
}

// The same lanes, kept from being fused into a later sum. GCC would repeat a product in each sum that uses it, which
// leaves a processor's adders idle.
template <class Product>
SPOROS_INLINE Product rounded(const Product& lanes) {
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
  if constexpr (!std::is_class_v<Product>) return __builtin_assoc_barrier(lanes);
#endif
  return lanes;
}

// Lane i is f(i).
template <class T, int N, class F>
SPOROS_INLINE Lanes<T, N> make_lanes(const F& f) {
  return [&]<int... I>(std::integer_sequence<int, I...> /*lanes*/) SPOROS_ALWAYS_INLINE {
    return Lanes<T, N>{static_cast<T>(f(I))...};
  }(std::make_integer_sequence<int, N>{});
}

// M lanes, of which the i-th is number Pick::of(i) among the N of `low` followed by the N of `high`.
template <class T, int N, int M, class Pick>
SPOROS_INLINE Lanes<T, M> shuffle(const Lanes<T, N>& low, const Lanes<T, N>& high) {
#ifndef __CUDACC__
  if constexpr (IsRegister<T, N> && IsRegister<T, M>) {
    return [&]<int... I>(std::integer_sequence<int, I...> /*lanes*/) SPOROS_ALWAYS_INLINE {
      return __builtin_shufflevector(low, high, Pick::of(I)...);
    }(std::make_integer_sequence<int, M>{});
  }
#endif
  return make_lanes<T, M>(
      [&](int i) SPOROS_ALWAYS_INLINE { return Pick::of(i) < N ? low[Pick::of(i) % N] : high[Pick::of(i) % N]; });
}

// Takes turns between two sets of N lanes, from the first or the second half of each stretch of `Span` lanes.
template <int N, int Span, int Half>
struct Zip {
  SPOROS_INLINE static constexpr int of(int i) { return i / Span * Span + Half * Span / 2 + i % Span / 2 + i % 2 * N; }
};

// A perfect shuffle of the numbers in `Count` registers, within each stretch of `Span` lanes. Repeated log2(Count)
// times, it interleaves the registers' numbers; repeated log2(Span) times, it parts them again.
template <class T, int N, int Span, int Times, int Count>
SPOROS_INLINE void riffle(Lanes<T, N> (&rows)[Count]) {
  if constexpr (Times > 0 && Count > 1) {
    Lanes<T, N> mixed[Count];
    static_for<Count>([&](auto n) SPOROS_ALWAYS_INLINE {
      constexpr int i = decltype(n)::value;
      mixed[i] = shuffle<T, N, N, Zip<N, Span, i % 2>>(rows[i / 2], rows[i / 2 + Count / 2]);
    });
    static_for<Count>([&](int i) SPOROS_ALWAYS_INLINE { rows[i] = mixed[i]; });
    riffle<T, N, Span, Times - 1>(rows);
  }
}

}  // namespace sporos::detail

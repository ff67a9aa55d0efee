// A short vector of numbers, for fields with several components.
#pragma once

#include <sporos/core/atomics.hpp>

#include <type_traits>

namespace sporos {
namespace detail {

// Whether the N numbers fill a vector register that every 64-bit processor has, or two of them.
template <class T, int N>
inline constexpr bool fills_register = std::is_arithmetic_v<T> && (sizeof(T) * N == 16 || sizeof(T) * N == 32);

}  // namespace detail

// An aggregate: Vec<float, 3>{1, 2, 3}. Arithmetic is by component.
template <class T, int N>
struct alignas(detail::fills_register<T, N> ? 16 : alignof(T)) Vec {
  T values[N];

  static constexpr int size() { return N; }
  SPOROS_INLINE constexpr T& operator[](int i) { return values[i]; }
  SPOROS_INLINE constexpr const T& operator[](int i) const { return values[i]; }

  SPOROS_INLINE Vec& operator+=(const Vec& b) { return *this = *this + b; }
  SPOROS_INLINE Vec& operator-=(const Vec& b) { return *this = *this - b; }
  SPOROS_INLINE Vec& operator*=(T b) { return *this = *this * b; }

  friend SPOROS_INLINE Vec operator+(const Vec& a, const Vec& b) {
    return a.combine(b, [](auto& x, const auto& y) { x += y; });
  }
  friend SPOROS_INLINE Vec operator-(const Vec& a, const Vec& b) {
    return a.combine(b, [](auto& x, const auto& y) { x -= y; });
  }
  friend SPOROS_INLINE Vec operator*(const Vec& a, const Vec& b) {
    return a.combine(b, [](auto& x, const auto& y) { x *= y; });
  }
  friend SPOROS_INLINE Vec operator/(const Vec& a, const Vec& b) {
    return a.combine(b, [](auto& x, const auto& y) { x /= y; });
  }
  friend SPOROS_INLINE Vec operator*(const Vec& a, T b) { return a * all(b); }
  friend SPOROS_INLINE Vec operator*(T a, const Vec& b) { return all(a) * b; }
  friend SPOROS_INLINE Vec operator/(const Vec& a, T b) { return a / all(b); }
  friend SPOROS_INLINE Vec operator-(const Vec& a) { return a * T(-1); }

  friend SPOROS_INLINE constexpr bool operator==(const Vec& a, const Vec& b) {
    for (int i = 0; i < N; ++i) {
      if (!(a[i] == b[i])) return false;
    }
    return true;
  }

  friend SPOROS_INLINE T dot(const Vec& a, const Vec& b) {
    T sum = a[0] * b[0];
    for (int i = 1; i < N; ++i) sum += a[i] * b[i];
    return sum;
  }

  // Every component is `value`.
  SPOROS_INLINE static Vec all(T value) {
    Vec result;
    SPOROS_UNROLL
    for (int i = 0; i < N; ++i) result[i] = value;
    return result;
  }

 private:
  template <class Op>
  SPOROS_INLINE Vec combine(const Vec& b, const Op& op) const {
    Vec result = *this;
#ifndef __CUDACC__
    // Spelt as one register operation: compilers often fail to find it in the loop.
    if constexpr (detail::fills_register<T, N>) {
      using Register [[gnu::vector_size(sizeof(values))]] = T;
      Register x;
      Register y;
      __builtin_memcpy(&x, values, sizeof(x));
      __builtin_memcpy(&y, b.values, sizeof(y));
      op(x, y);
      __builtin_memcpy(result.values, &x, sizeof(x));
      return result;
    }
#endif
    SPOROS_UNROLL
    for (int i = 0; i < N; ++i) op(result[i], b[i]);
    return result;
  }
};

// Each component is added atomically.
template <class T, int N>
SPOROS_INLINE void atomic_add(Vec<T, N>* address, const std::type_identity_t<Vec<T, N>>& value) {
  for (int i = 0; i < N; ++i) atomic_add(&(*address)[i], value[i]);
}

}  // namespace sporos

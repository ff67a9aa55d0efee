// A short vector of numbers, for fields with several components.
#pragma once

#include <sporos/core/atomics.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace sporos {
namespace detail {

// Whether the N numbers fill a vector register that every 64-bit processor has, or two of them.
template <class T, int N>
inline constexpr bool fills_register = std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8 &&
                                       (sizeof(T) * N == 16 || sizeof(T) * N == 32);

// Then a Vec is built and combined as one register. Left to itself, a compiler often stores the numbers one by one and
// loads them together, which stalls the processor.
#ifdef __CUDACC__
template <class T, int N>
inline constexpr bool uses_register = false;
template <class T, int N>
using Register = T[N];
template <class To, class From, int N>
SPOROS_FUNCTION void convert_register(To* to, const From* from);
#else
template <class T, int N>
inline constexpr bool uses_register = fills_register<T, N>;
template <class T, int N>
using Register [[gnu::vector_size(sizeof(T) * N)]] = T;

template <class To, class From, int N>
SPOROS_INLINE void convert_register(To* to, const From* from) {
  Register<From, N> source;
  __builtin_memcpy(&source, from, sizeof(source));
  const auto converted = __builtin_convertvector(source, Register<To, N>);
  __builtin_memcpy(to, &converted, sizeof(converted));
}
#endif

}  // namespace detail

// Vec<float, 3>{1, 2, 3}; Vec<float, 3>{} is zero. Arithmetic is by component.
template <class T, int N>
struct alignas(detail::fills_register<T, N> ? 16 : alignof(T)) Vec {
  T values[N];

  Vec() = default;

  template <std::convertible_to<T>... Components>
    requires(sizeof...(Components) == N)
  SPOROS_INLINE constexpr Vec(Components... components) : values{static_cast<T>(components)...} {
    if constexpr (detail::uses_register<T, N>) {
      if (std::is_constant_evaluated()) return;
      const detail::Register<T, N> together{static_cast<T>(components)...};
      __builtin_memcpy(values, &together, sizeof(values));
    }
  }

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

  // Each component kept between two bounds. One that is not a number becomes `low`.
  friend SPOROS_INLINE Vec clamp(const Vec& a, T low, T high) {
    return a.combine(all(low), [](auto& x, const auto& y) { x = x > y ? x : y; })
        .combine(all(high), [](auto& x, const auto& y) { x = x < y ? x : y; });
  }

  // Each component converted, as by static_cast.
  template <class U>
  SPOROS_INLINE Vec<U, N> as() const {
    Vec<U, N> result;
    if constexpr (detail::uses_register<T, N> && detail::uses_register<U, N>) {
      detail::convert_register<U, T, N>(result.values, values);
    } else {
      SPOROS_UNROLL
      for (int i = 0; i < N; ++i) result[i] = static_cast<U>(values[i]);
    }
    return result;
  }

  // Every component is `value`.
  SPOROS_INLINE static Vec all(T value) { return all(value, std::make_integer_sequence<int, N>{}); }

 private:
  template <int... I>
  SPOROS_INLINE static Vec all(T value, std::integer_sequence<int, I...> /*components*/) {
    return {(static_cast<void>(I), value)...};
  }

  template <class Op>
  SPOROS_INLINE Vec combine(const Vec& b, const Op& op) const {
    Vec result = *this;
    if constexpr (detail::uses_register<T, N>) {
      detail::Register<T, N> x;
      detail::Register<T, N> y;
      __builtin_memcpy(&x, values, sizeof(x));
      __builtin_memcpy(&y, b.values, sizeof(y));
      op(x, y);
      __builtin_memcpy(result.values, &x, sizeof(x));
    } else {
      SPOROS_UNROLL
      for (int i = 0; i < N; ++i) op(result[i], b[i]);
    }
    return result;
  }
};

// Each component is added atomically.
template <class T, int N>
SPOROS_INLINE void atomic_add(Vec<T, N>* address, const std::type_identity_t<Vec<T, N>>& value) {
  for (int i = 0; i < N; ++i) atomic_add(&(*address)[i], value[i]);
}

}  // namespace sporos

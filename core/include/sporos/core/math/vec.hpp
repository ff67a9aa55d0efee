// A short vector of numbers, for fields with several components.
//
// Each operation is written out by component, with no loop and no vector instruction of its own. A compiler is then
// free to vectorise either the components, or a loop over particles or cells that holds the operation.
#pragma once

#include <sporos/core/math/floating.hpp>
#include <sporos/core/math/integers.hpp>
#include <sporos/core/memory/atomics.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace sporos {
namespace detail {

// Whether the N numbers fill a vector register that every 64-bit processor has, or two of them.
template <class T, int N>
inline constexpr bool fills_register = std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8 &&
                                       (sizeof(T) * N == 16 || sizeof(T) * N == 32);

}  // namespace detail

// Vec<float, 3>{1, 2, 3}; Vec<float, 3>{} is zero. Arithmetic is by component.
template <class T, int N>
struct alignas(detail::fills_register<T, N> ? 16 : alignof(T)) Vec {
  T values[N];

  Vec() = default;

  template <std::convertible_to<T>... Components>
    requires(sizeof...(Components) == N)
  SPOROS_INLINE constexpr Vec(Components... components) : values{static_cast<T>(components)...} {}

  // The vector whose component i is f(i).
  template <class F>
  SPOROS_INLINE static constexpr Vec from(const F& f) {
    return from(f, std::make_integer_sequence<int, N>{});
  }
  SPOROS_INLINE static constexpr Vec all(T value) {
    return from([&](int /*i*/) SPOROS_ALWAYS_INLINE { return value; });
  }

  static constexpr int size() { return N; }
  SPOROS_INLINE constexpr T& operator[](int i) { return values[i]; }
  SPOROS_INLINE constexpr const T& operator[](int i) const { return values[i]; }

  SPOROS_INLINE constexpr Vec& operator+=(const Vec& b) { return *this = *this + b; }
  SPOROS_INLINE constexpr Vec& operator-=(const Vec& b) { return *this = *this - b; }
  SPOROS_INLINE constexpr Vec& operator*=(T b) { return *this = *this * b; }
  SPOROS_INLINE constexpr Vec& operator/=(T b) { return *this = *this / b; }
  SPOROS_INLINE constexpr Vec& operator*=(const Vec& b) { return *this = *this * b; }
  SPOROS_INLINE constexpr Vec& operator/=(const Vec& b) { return *this = *this / b; }

  friend SPOROS_INLINE constexpr Vec operator+(const Vec& a, const Vec& b) {
    return from([&](int i) SPOROS_ALWAYS_INLINE { return a[i] + b[i]; });
  }
  friend SPOROS_INLINE constexpr Vec operator-(const Vec& a, const Vec& b) {
    return from([&](int i) SPOROS_ALWAYS_INLINE { return a[i] - b[i]; });
  }
  friend SPOROS_INLINE constexpr Vec operator*(const Vec& a, const Vec& b) {
    return from([&](int i) SPOROS_ALWAYS_INLINE { return a[i] * b[i]; });
  }
  friend SPOROS_INLINE constexpr Vec operator/(const Vec& a, const Vec& b) {
    return from([&](int i) SPOROS_ALWAYS_INLINE { return a[i] / b[i]; });
  }
  friend SPOROS_INLINE constexpr Vec operator*(const Vec& a, T b) { return a * all(b); }
  friend SPOROS_INLINE constexpr Vec operator*(T a, const Vec& b) { return all(a) * b; }
  friend SPOROS_INLINE constexpr Vec operator/(const Vec& a, T b) { return a / all(b); }
  friend SPOROS_INLINE constexpr Vec operator-(const Vec& a) { return a * T(-1); }

  friend SPOROS_INLINE constexpr bool operator==(const Vec& a, const Vec& b) {
    for (int i = 0; i < N; ++i) {
      if (!(a[i] == b[i])) return false;
    }
    return true;
  }

  // Each component converted, as by static_cast.
  template <class U>
  SPOROS_INLINE constexpr Vec<U, N> as() const {
    return Vec<U, N>::from([&](int i) SPOROS_ALWAYS_INLINE { return static_cast<U>(values[i]); });
  }

 private:
  template <class F, int... I>
  SPOROS_INLINE static constexpr Vec from(const F& f, std::integer_sequence<int, I...> /*components*/) {
    return Vec(f(I)...);
  }
};

template <class T, int N>
SPOROS_INLINE constexpr T dot(const Vec<T, N>& a, const Vec<T, N>& b) {
  T sum = a[0] * b[0];
  detail::static_for<N - 1>([&](int i) SPOROS_ALWAYS_INLINE { sum += a[i + 1] * b[i + 1]; });
  return sum;
}

template <class T>
SPOROS_INLINE constexpr Vec<T, 3> cross(const Vec<T, 3>& a, const Vec<T, 3>& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

// In the plane it is a number: the component along the third axis.
template <class T>
SPOROS_INLINE constexpr T cross(const Vec<T, 2>& a, const Vec<T, 2>& b) {
  return a[0] * b[1] - a[1] * b[0];
}

// The Euclidean length.
template <std::floating_point T, int N>
SPOROS_INLINE T norm(const Vec<T, N>& a) {
  return detail::square_root(dot(a, a));
}

// Of two numbers, or by component. They take values, and not references, so that a kernel can pass them constants.
using detail::max;
using detail::min;

template <class T, int N>
SPOROS_INLINE constexpr Vec<T, N> min(const Vec<T, N>& a, const Vec<T, N>& b) {
  return Vec<T, N>::from([&](int i) SPOROS_ALWAYS_INLINE { return detail::min(a[i], b[i]); });
}

template <class T, int N>
SPOROS_INLINE constexpr Vec<T, N> max(const Vec<T, N>& a, const Vec<T, N>& b) {
  return Vec<T, N>::from([&](int i) SPOROS_ALWAYS_INLINE { return detail::max(a[i], b[i]); });
}

// `condition ? a : b`, with both computed beforehand. A compiler would move their arithmetic under a branch, and then
// not vectorise the loop.
template <class T>
  requires std::is_arithmetic_v<T>
SPOROS_INLINE T select(bool condition, T a, std::type_identity_t<T> b) {
  if constexpr (std::is_floating_point_v<T>) return detail::input_or(condition, a, b);
  return condition ? a : b;
}

template <class T, int N>
SPOROS_INLINE Vec<T, N> select(bool condition, const Vec<T, N>& a, const Vec<T, N>& b) {
  return Vec<T, N>::from([&](int i) SPOROS_ALWAYS_INLINE { return sporos::select(condition, a[i], b[i]); });
}

// Kept between two bounds. A NaN becomes `low`. Unlike std::clamp it has no branch, and so leaves a loop to be
// vectorised.
template <class T>
  requires std::is_arithmetic_v<T>
SPOROS_INLINE T clamp(T x, std::type_identity_t<T> low, std::type_identity_t<T> high) {
  if constexpr (std::is_floating_point_v<T>) {
    const T number = detail::input_or(!detail::is_nan(x), x, low);
    const T raised = detail::input_or(number > low, number, low);
    return detail::input_or(raised < high, raised, high);
  } else {
    return detail::min(detail::max(x, low), high);
  }
}

template <class T, int N>
SPOROS_INLINE Vec<T, N> clamp(const Vec<T, N>& a, const Vec<T, N>& low, const Vec<T, N>& high) {
  return Vec<T, N>::from([&](int i) SPOROS_ALWAYS_INLINE { return sporos::clamp(a[i], low[i], high[i]); });
}

template <class T, int N>
SPOROS_INLINE Vec<T, N> clamp(const Vec<T, N>& a, std::type_identity_t<T> low, std::type_identity_t<T> high) {
  return clamp(a, Vec<T, N>::all(low), Vec<T, N>::all(high));
}

// Each component is added atomically.
template <class T, int N>
SPOROS_INLINE void atomic_add(Vec<T, N>* address, const std::type_identity_t<Vec<T, N>>& value) {
  if constexpr (std::same_as<T, float> && N % 4 == 0 && alignof(Vec<T, N>) >= 16) {
    SPOROS_ON_DEVICE(if (detail::cuda::add_by_fours<N>(address->values, value.values)) return;)
  }
  for (int i = 0; i < N; ++i) atomic_add(&(*address)[i], value[i]);
}

}  // namespace sporos

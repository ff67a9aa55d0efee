// The arithmetic of linear interpolation between two values, which are numbers or Vecs.
#pragma once

#include <sporos/core/math/floating.hpp>
#include <sporos/core/math/integers.hpp>
#include <sporos/core/math/vec.hpp>

namespace sporos::detail {

// Integers are interpolated in the position's type.
template <class T, class Real>
struct Interpolation {
  static_assert(std::is_arithmetic_v<T>, "linear sampling needs a view of numbers, or of Vecs of numbers");
  static constexpr bool may_be_extreme = std::is_floating_point_v<T>;
  using Weight = std::conditional_t<std::is_floating_point_v<T>, T, Real>;
  using type = Weight;
  SPOROS_INLINE static type from(T value) { return static_cast<type>(value); }
};

template <class T, int N, class Real>
struct Interpolation<Vec<T, N>, Real> {
  static constexpr bool may_be_extreme = std::is_floating_point_v<T>;
  using Weight = typename Interpolation<T, Real>::Weight;
  using type = Vec<Weight, N>;
  SPOROS_INLINE static type from(const Vec<T, N>& value) { return value.template as<Weight>(); }
};

// For values so far from the end of their range that nothing can overflow.
struct Ordinary {
  template <class T>
  SPOROS_INLINE static bool takes(T value) {
    constexpr T limit = std::numeric_limits<T>::max() / 4;
    return is_within(value, limit);
  }
  template <class T, int N>
  SPOROS_INLINE static bool takes(const Vec<T, N>& value) {
    bool all = true;
    static_for<N>([&](int i) SPOROS_ALWAYS_INLINE { all &= takes(value[i]); });
    return all;
  }

  // Exact between equal values.
  template <class T, class Weight>
  SPOROS_INLINE static T mix(const T& a, const T& b, Weight t) {
    return a == b ? a : (1 - t) * a + t * b;
  }

  template <class T>
  SPOROS_INLINE static T rise(const T& low, const T& high) {
    return high - low;
  }
};

// For any values, since a background may be infinite, NaN or the largest number. A value with no weight does not
// count, and an undefined result is a NaN that raises no exception.
struct Careful {
  template <class T>
  SPOROS_FUNCTION static T mix(T a, T b, T t) {
    if (t == 0) return a;
    if (t == 1) return b;  // A position just below an integer rounds to this.
    if (is_nan(a) || is_nan(b)) return quiet_nan<T>();
    if (!is_finite(a)) return is_finite(b) || same_sign(a, b) ? a : quiet_nan<T>();
    if (!is_finite(b)) return b;
    // Rounding may take the sum past both values, so it is formed at half the size and cut back.
    const T low = finite_part(a) / 2;
    const T high = finite_part(b) / 2;
    return 2 * max(min(low, high), min(Ordinary::mix(low, high, t), max(low, high)));
  }

  // Nothing changes between equal infinities.
  template <class T>
  SPOROS_FUNCTION static T rise(T low, T high) {
    if (is_nan(low) || is_nan(high)) return quiet_nan<T>();
    if (!is_finite(low)) return !is_finite(high) && same_sign(low, high) ? 0 : -low;
    return high - finite_part(low);
  }

  template <class T, int N>
  SPOROS_FUNCTION static Vec<T, N> mix(Vec<T, N> a, const Vec<T, N>& b, T t) {
    for (int i = 0; i < N; ++i) a[i] = mix(a[i], b[i], t);
    return a;
  }

  template <class T, int N>
  SPOROS_FUNCTION static Vec<T, N> rise(Vec<T, N> low, const Vec<T, N>& high) {
    for (int i = 0; i < N; ++i) low[i] = rise(low[i], high[i]);
    return low;
  }

 private:
  // Clang may move arithmetic above the tests that guard it.
  template <class T>
  SPOROS_INLINE static T finite_part(T x) {
    return input_or(is_finite(x), x, 0);
  }

  template <class T>
  SPOROS_INLINE static bool same_sign(T a, T b) {
    return is_negative(a) == is_negative(b);
  }
};

}  // namespace sporos::detail

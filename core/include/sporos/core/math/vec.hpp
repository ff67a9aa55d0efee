// A short vector of numbers, for fields with several components.
#pragma once

#include <sporos/core/math/floating.hpp>
#include <sporos/core/math/register.hpp>
#include <sporos/core/memory/atomics.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace sporos {
namespace detail {

// In one number, or in a register of numbers of type T.
template <class T>
struct ReplaceNan {
  template <class Lanes>
  SPOROS_INLINE void operator()([[maybe_unused]] Lanes& x, [[maybe_unused]] const Lanes& by) const {
    if constexpr (std::is_floating_point_v<Lanes>) {
      x = input_or(!is_nan(x), x, by);
    } else if constexpr (HasBits<T>) {
      using Bits = decltype(x < by);
      const auto bits = __builtin_bit_cast(Bits, x);
      const Bits is_number = (bits & opaque(magnitude_mask<T>)) <= infinity_bits<T>;
      const Bits other = __builtin_bit_cast(Bits, by) ^ opaque(BitsOf<T>{0});
      x = __builtin_bit_cast(Lanes, (bits & is_number) | (other & ~is_number));
    }
  }
};

}  // namespace detail

// Vec<float, 3>{1, 2, 3}; Vec<float, 3>{} is zero. Arithmetic is by component.
template <class T, int N>
struct alignas(detail::fills_register<T, N> ? 16 : alignof(T)) Vec {
  T values[N];

  Vec() = default;

  template <std::convertible_to<T>... Components>
    requires(sizeof...(Components) == N)
  SPOROS_INLINE constexpr Vec(Components... components) : values{static_cast<T>(components)...} {
    if constexpr (detail::is_register<T, N>) {
      if (!std::is_constant_evaluated()) detail::Register<T, N>::set(values, static_cast<T>(components)...);
    }
  }

  static constexpr int size() { return N; }
  SPOROS_INLINE constexpr T& operator[](int i) { return values[i]; }
  SPOROS_INLINE constexpr const T& operator[](int i) const { return values[i]; }

  SPOROS_INLINE Vec& operator+=(const Vec& b) { return *this = *this + b; }
  SPOROS_INLINE Vec& operator-=(const Vec& b) { return *this = *this - b; }
  SPOROS_INLINE Vec& operator*=(T b) { return *this = *this * b; }
  SPOROS_INLINE Vec& operator/=(T b) { return *this = *this / b; }
  SPOROS_INLINE Vec& operator*=(const Vec& b) { return *this = *this * b; }
  SPOROS_INLINE Vec& operator/=(const Vec& b) { return *this = *this / b; }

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
    return a.combine(all(low), detail::ReplaceNan<T>{})
        .combine(all(low), [](auto& x, const auto& y) { x = x > y ? x : y; })
        .combine(all(high), [](auto& x, const auto& y) { x = x < y ? x : y; });
  }

  // Each component converted, as by static_cast.
  template <class U>
  SPOROS_INLINE Vec<U, N> as() const {
    Vec<U, N> result;
    if constexpr (detail::is_register<T, N> && detail::is_register<U, N>) {
      detail::Register<U, N>::convert(result.values, values);
    } else {
      SPOROS_UNROLL
      for (int i = 0; i < N; ++i) result[i] = static_cast<U>(values[i]);
    }
    return result;
  }

  // Every component is `value`.
  SPOROS_INLINE static Vec all(T value) {
    if constexpr (is_two_registers) {
      return concatenate(Vec<T, N / 2>::all(value), Vec<T, N / 2>::all(value));
    } else {
      return all(value, std::make_integer_sequence<int, N>{});
    }
  }

 private:
  static constexpr bool is_two_registers =
      detail::fills_register<T, N> && !detail::is_register<T, N> && detail::is_register<T, N / 2>;

  template <int... I>
  SPOROS_INLINE static Vec all(T value, std::integer_sequence<int, I...> /*components*/) {
    return {(static_cast<void>(I), value)...};
  }

  template <class Op>
  SPOROS_INLINE Vec combine(const Vec& b, const Op& op) const {
    Vec result;
    if constexpr (detail::is_register<T, N> || is_two_registers) {
      constexpr int width = is_two_registers ? N / 2 : N;
      using Register = detail::Register<T, width>;
      SPOROS_UNROLL
      for (int i = 0; i < N; i += width) {
        auto lanes = Register::load(values + i);
        op(lanes, Register::load(b.values + i));
        Register::store(result.values + i, lanes);
      }
    } else {
      result = *this;
      SPOROS_UNROLL
      for (int i = 0; i < N; ++i) op(result[i], b[i]);
    }
    return result;
  }
};

namespace detail {

// Components First + I... of `low` followed by `high`.
template <int First, class T, int N, int... I>
SPOROS_INLINE Vec<T, sizeof...(I)> pick(const Vec<T, N>& low, const Vec<T, N>& high,
                                        std::integer_sequence<int, I...> /*components*/) {
  constexpr int count = sizeof...(I);
  Vec<T, count> result;
  if constexpr (is_register<T, N> && is_register<T, count>) {
    Register<T, N>::template shuffle<First + I...>(result.values, low.values, high.values);
  } else if constexpr (is_register<T, N> && count == 2 * N) {
    Register<T, N>::store(result.values, Register<T, N>::load(low.values));
    Register<T, N>::store(result.values + N, Register<T, N>::load(high.values));
  } else if constexpr (is_register<T, count> && N == 2 * count) {
    Register<T, count>::store(result.values, Register<T, count>::load(low.values + First));
  } else {
    result = {(First + I < N ? low : high)[(First + I) % N]...};
  }
  return result;
}

// The concatenation of two values in memory, in one load if they are neighbours there.
template <int Distance, class T, int N>
SPOROS_INLINE Vec<T, 2 * N> load_pair(const Vec<T, N>* first) {
  if constexpr (Distance == 1 && is_register<T, N> && is_register<T, 2 * N>) {
    Vec<T, 2 * N> pair;
    Register<T, 2 * N>::store(pair.values, Register<T, 2 * N>::load(reinterpret_cast<const T*>(first)));
    return pair;
  } else {
    return concatenate(first[0], first[Distance]);
  }
}

template <int Distance, class T, int N>
SPOROS_INLINE void store_pair(Vec<T, N>* first, const Vec<T, 2 * N>& pair) {
  if constexpr (Distance == 1 && is_register<T, N> && is_register<T, 2 * N>) {
    Register<T, 2 * N>::store(reinterpret_cast<T*>(first), Register<T, 2 * N>::load(pair.values));
  } else {
    first[0] = low_half(pair);
    first[Distance] = high_half(pair);
  }
}

}  // namespace detail

// The components of `low`, and then those of `high`. Where the processor can, one instruction then works on both.
template <class T, int N>
SPOROS_INLINE Vec<T, 2 * N> concatenate(const Vec<T, N>& low, const Vec<T, N>& high) {
  return detail::pick<0>(low, high, std::make_integer_sequence<int, 2 * N>{});
}

template <class T, int N>
  requires(N % 2 == 0)
SPOROS_INLINE Vec<T, N / 2> low_half(const Vec<T, N>& a) {
  return detail::pick<0>(a, a, std::make_integer_sequence<int, N / 2>{});
}

template <class T, int N>
  requires(N % 2 == 0)
SPOROS_INLINE Vec<T, N / 2> high_half(const Vec<T, N>& a) {
  return detail::pick<N / 2>(a, a, std::make_integer_sequence<int, N / 2>{});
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

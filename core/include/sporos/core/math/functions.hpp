// The exponential and the logarithm as plain arithmetic. A call of std::exp or std::log keeps its loop scalar, and with
// it any SVD beside it. These are within 2 units in the last place, and set neither errno nor an exception for an
// argument that is out of range.
#pragma once

#include <sporos/core/math/vec.hpp>

namespace sporos {
namespace detail {

template <HasBits T>
struct Binary {
  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  static constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
  // ln 2 in two parts. The first is so short that its product with an exponent is exact.
  static constexpr T ln2_high = T(0x1.62e4p-1);
  static constexpr T ln2_low = T(0x1.7f7d1cf79abcap-20);

  SPOROS_INLINE static T power_of_two(int exponent) {
    return from_bits<T>(static_cast<BitsOf<T>>(exponent + bias) << fraction_bits);
  }
};

}  // namespace detail

template <detail::HasBits T>
SPOROS_INLINE T exp(T x) {
  using Binary = detail::Binary<T>;
  // The result is 0 below the first, and infinite above the second.
  constexpr T lowest = sizeof(T) == 4 ? T(-104) : T(-746);
  constexpr T highest = sizeof(T) == 4 ? T(88.72283172607422) : T(709.782712893384);
  const T number = clamp(x, lowest, highest + 1);
  const T within = detail::input_or(number > highest, highest, number);

  // e^x = 2^k e^r, with r small enough for Taylor's series.
  const int k = detail::floor_in_range(within * T(1.4426950408889634) + T{0.5});
  const T r = within - static_cast<T>(k) * Binary::ln2_high - static_cast<T>(k) * Binary::ln2_low;
  constexpr int terms = sizeof(T) == 4 ? 7 : 13;
  T series = 1;
  detail::static_for<terms>([&](int n)
                                SPOROS_ALWAYS_INLINE { series = 1 + series * (r * (1 / static_cast<T>(terms - n))); });
  const T result = series * Binary::power_of_two(k >> 1) * Binary::power_of_two(k - (k >> 1));
  return detail::input_or(detail::is_nan(x), x,
                          detail::input_or(number > highest, detail::positive_infinity<T>(), result));
}

template <detail::HasBits T>
SPOROS_INLINE T log(T x) {
  using Binary = detail::Binary<T>;
  const int is_usual = int{!detail::is_negative(x)} & int{!detail::is_zero(x)} & int{detail::is_finite(x)};
  const int is_subnormal = detail::is_within(x, std::numeric_limits<T>::min());
  const T normal = detail::input_or(is_usual, x, 1) * detail::input_or(is_subnormal, T(0x1p64), 1);

  // x = 2^k m, with m between the roots of 1/2 and 2. Then ln m = 2 atanh s.
  const auto steps = (detail::bits_of(normal) - detail::bits_of(T(0.7071067811865476))) >> Binary::fraction_bits;
  const T f = detail::from_bits<T>(detail::bits_of(normal) - (steps << Binary::fraction_bits)) - 1;
  const T k = static_cast<T>(static_cast<int>(steps) - 64 * is_subnormal);
  const T s = f / (2 + f);
  constexpr int terms = sizeof(T) == 4 ? 4 : 10;
  T series = 0;
  detail::static_for<terms>(
      [&](int n) SPOROS_ALWAYS_INLINE { series = s * s * (series + 2 / static_cast<T>(2 * (terms - n) + 1)); });
  const T result = k * Binary::ln2_high + (f - (s * (f - series) - k * Binary::ln2_low));

  const T unusual = detail::input_or(detail::is_negative(x), detail::quiet_nan<T>(), x);
  return detail::input_or(is_usual, result,
                          detail::input_or(detail::is_zero(x), -detail::positive_infinity<T>(), unusual));
}

}  // namespace sporos

// Tests of floating-point numbers by their bits. They raise no floating-point exception, which `<` does for a NaN, and
// they survive -ffast-math. That matters in every build: of a template's copies, the linker keeps whichever is first.
#pragma once

#include <sporos/core/math/integers.hpp>

#include <concepts>
#include <limits>
#include <type_traits>

namespace sporos::detail {

// A long double has no integer of its size, and so gets the compiler's own tests.
template <class T>
concept HasBits = std::same_as<T, float> || std::same_as<T, double>;

// Signed, because more processors compare vectors of those.
template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::int32_t, int64_t>;

template <HasBits T>
inline constexpr BitsOf<T> magnitude_mask = std::numeric_limits<BitsOf<T>>::max();
template <HasBits T>
inline constexpr BitsOf<T> infinity_bits = static_cast<BitsOf<T>>(sizeof(T) == 4 ? 0x7f800000 : 0x7ff0000000000000);

// The same number, but the optimiser does not know that. Clang otherwise recognises a test of bits and, under
// -ffast-math, deletes it. It also takes exceptions to be off, so it computes with a value before choosing between that
// and a constant. Unlike an `asm`, a load moves out of a loop and leaves it to be vectorised.
#if defined(__clang__) && !defined(__CUDACC__)
enum class Unknown : std::int32_t {};  // A type of its own, which no kernel's stores can alias.
[[gnu::used]] inline Unknown unknown_zero{};

template <std::integral Bits>
SPOROS_INLINE Bits opaque(Bits number) {
  return number ^ static_cast<Bits>(unknown_zero);
}
#else
template <std::integral Bits>
SPOROS_INLINE Bits opaque(Bits number) {
  return number;
}
#endif

template <HasBits T>
SPOROS_INLINE BitsOf<T> bits_of(T x) {
  return __builtin_bit_cast(BitsOf<T>, x);
}

template <HasBits T>
SPOROS_INLINE T from_bits(BitsOf<T> bits) {
  return __builtin_bit_cast(T, bits);
}

// They rise with |x|, and a NaN's are above infinity's.
template <HasBits T>
SPOROS_INLINE BitsOf<T> magnitude_bits(T x) {
  return bits_of(x) & opaque(magnitude_mask<T>);
}

template <std::floating_point T>
SPOROS_INLINE bool is_nan(T x) {
  if constexpr (HasBits<T>) {
    return magnitude_bits(x) > infinity_bits<T>;
  } else {
    return __builtin_isnan(x);
  }
}

template <std::floating_point T>
SPOROS_INLINE bool is_finite(T x) {
  if constexpr (HasBits<T>) {
    return magnitude_bits(x) < infinity_bits<T>;
  } else {
    return __builtin_isfinite(x);
  }
}

// |x| < limit, which is false for a NaN. The limit is not negative.
template <std::floating_point T>
SPOROS_INLINE bool is_within(T x, std::type_identity_t<T> limit) {
  if constexpr (HasBits<T>) {
    return magnitude_bits(x) < bits_of(limit);
  } else {
    return __builtin_isless(x, limit) && __builtin_isless(-x, limit);
  }
}

template <std::floating_point T>
SPOROS_INLINE bool is_zero(T x) {
  return is_within(x, std::numeric_limits<T>::denorm_min());
}

// The sign bit, which -0 has too.
template <std::floating_point T>
SPOROS_INLINE bool is_negative(T x) {
  if constexpr (HasBits<T>) {
    return bits_of(x) < opaque(BitsOf<T>{0});
  } else {
    return __builtin_signbit(x) != 0;
  }
}

// `value`, or else a stand-in that is harmless to compute with. Dropping a result afterwards would be too late: it has
// raised its exception by then. There is no branch, and the flag is an int because GCC does not vectorise a bool.
template <std::floating_point T>
SPOROS_INLINE T input_or(int takes_value, T value, std::type_identity_t<T> stand_in) {
  if constexpr (HasBits<T>) {
    const BitsOf<T> other = opaque(bits_of(stand_in));
    return from_bits<T>(other ^ ((bits_of(value) ^ other) & -static_cast<BitsOf<T>>(takes_value)));
  } else {
    return takes_value != 0 ? value : stand_in;
  }
}

// For a number that an int can hold. If it saw the round trip, Clang would convert a whole register, and with it
// whatever the other lanes hold.
template <std::floating_point T>
SPOROS_INLINE int floor_in_range(T x) {
  const int truncated = static_cast<int>(x);
  return truncated - (x < static_cast<T>(opaque(truncated)) ? 1 : 0);
}

template <std::floating_point T>
SPOROS_INLINE T absolute(T x) {
  if constexpr (std::same_as<T, float>) return __builtin_fabsf(x);
  if constexpr (std::same_as<T, double>) return __builtin_fabs(x);
  return is_negative(x) ? -x : x;
}

// For a magnitude that is not negative.
template <HasBits T>
SPOROS_INLINE T with_sign_of(T magnitude, T x) {
  return from_bits<T>(bits_of(magnitude) | (bits_of(x) & ~magnitude_mask<T>));
}

// Of |x|. The compiler then knows that errno is never set, and can use a vector instruction whatever its flags.
template <std::floating_point T>
SPOROS_INLINE T square_root(T x) {
  if constexpr (std::same_as<T, float>) {
    return __builtin_sqrtf(absolute(x));
  } else if constexpr (std::same_as<T, double>) {
    return __builtin_sqrt(absolute(x));
  } else {
    return __builtin_sqrtl(absolute(x));
  }
}

// The power of two that brings the largest of the numbers near 1. It and its reciprocal are normal numbers.
template <HasBits T, int N>
SPOROS_INLINE T unit_scale(const T (&numbers)[N]) {
  constexpr BitsOf<T> step = infinity_bits<T> & -infinity_bits<T>;  // Of the exponent.
  BitsOf<T> largest = step;
  static_for<N>([&](int i) SPOROS_ALWAYS_INLINE { largest = max(largest, bits_of(numbers[i]) & infinity_bits<T>); });
  return from_bits<T>(infinity_bits<T> - step - min(largest, infinity_bits<T> - 2 * step));
}

// For results. Under -ffast-math, Clang takes code that has such a constant to be unreachable.

template <std::floating_point T>
SPOROS_INLINE T positive_infinity() {
  return static_cast<T>(from_bits<float>(opaque(infinity_bits<float>)));
}

template <std::floating_point T>
SPOROS_INLINE T quiet_nan() {
  return static_cast<T>(from_bits<float>(opaque(std::int32_t{0x7fc00000})));
}

}  // namespace sporos::detail

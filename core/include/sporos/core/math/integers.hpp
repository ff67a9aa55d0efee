// Integer helpers that work in kernels. The standard library's do not, under nvcc: std::min and std::max cannot take a
// constexpr member there, and std::popcount and std::countr_zero compile with no error to wrong code.
#pragma once

#include <sporos/core/macros.hpp>

#include <type_traits>
#include <utility>

namespace sporos::detail {

template <class T>
SPOROS_INLINE constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
SPOROS_INLINE constexpr T max(T a, T b) {
  return a < b ? b : a;
}

// For n >= 0 and d > 0.
template <class T>
SPOROS_INLINE constexpr T ceil_div(T n, std::type_identity_t<T> d) {
  return n / d + (n % d != 0 ? 1 : 0);
}

template <class T>
SPOROS_INLINE constexpr T round_up(T n, std::type_identity_t<T> multiple) {
  return ceil_div(n, multiple) * multiple;
}

SPOROS_INLINE int popcount(uint64_t word) {
  SPOROS_ON_DEVICE(return __popcll(word);)
  SPOROS_ON_HOST(return __builtin_popcountll(word);)
}

// For word != 0.
SPOROS_INLINE int lowest_bit(uint64_t word) {
  SPOROS_ON_DEVICE(return __ffsll(static_cast<long long>(word)) - 1;)
  SPOROS_ON_HOST(return __builtin_ctzll(word);)
}

// For 0 <= n <= 64.
SPOROS_INLINE constexpr uint64_t low_bits(int n) { return n >= 64 ? ~uint64_t{0} : (uint64_t{1} << n) - 1; }

template <class T>
concept Blendable = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

// With bits and no branch: a compiler would move the work of computing `value` under the branch, and not vectorise it.
template <Blendable T>
SPOROS_INLINE T blend(int takes_value, T value, T old) {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  const auto kept = __builtin_bit_cast(Bits, old);
  return __builtin_bit_cast(T, kept ^ ((__builtin_bit_cast(Bits, value) ^ kept) & static_cast<Bits>(-takes_value)));
}

template <class F, int... I>
SPOROS_INLINE constexpr void static_for(const F& f, std::integer_sequence<int, I...> /*indices*/) {
  (f(std::integral_constant<int, I>{}), ...);
}

// Calls f with 0 to N - 1 as compile-time constants.
template <int N, class F>
SPOROS_INLINE constexpr void static_for(const F& f) {
  static_for(f, std::make_integer_sequence<int, N>{});
}

// Calls join(into, from) until lane 0 holds them all. Joining half onto half takes a few vector instructions.
template <int Lanes, class Join>
SPOROS_INLINE void join_pairwise(const Join& join) {
  if constexpr (Lanes > 1) {
    constexpr int half = ceil_div(Lanes, 2);
    for (int lane = 0; lane < Lanes - half; ++lane) join(lane, lane + half);
    join_pairwise<half>(join);
  }
}

}  // namespace sporos::detail

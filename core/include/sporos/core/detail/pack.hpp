// A tuple that is an aggregate, works on a device and is quick to compile.
#pragma once

#include <sporos/core/macros.hpp>

#include <utility>

namespace sporos::detail {

template <size_t I, class T>
struct PackItem {
  T value;
};

template <class Indices, class... Ts>
struct PackOf;

template <size_t... I, class... Ts>
struct PackOf<std::index_sequence<I...>, Ts...> : PackItem<I, Ts>... {
  template <class F>
  SPOROS_INLINE decltype(auto) apply(const F& f) const {
    return f(PackItem<I, Ts>::value...);
  }
};

template <class... Ts>
using Pack = PackOf<std::index_sequence_for<Ts...>, Ts...>;

template <size_t I, class T>
SPOROS_INLINE constexpr T& item(PackItem<I, T>& pack) {
  return pack.value;
}

template <size_t I, class T>
SPOROS_INLINE constexpr const T& item(const PackItem<I, T>& pack) {
  return pack.value;
}

}  // namespace sporos::detail

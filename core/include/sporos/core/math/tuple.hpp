// A tuple that is an aggregate, works on a device and is quick to compile.
#pragma once

#include <sporos/core/macros.hpp>

#include <utility>

namespace sporos::detail {

template <size_t I, class T>
struct TupleItem {
  T value;
};

template <class Indices, class... Ts>
struct TupleOf;

template <size_t... I, class... Ts>
struct TupleOf<std::index_sequence<I...>, Ts...> : TupleItem<I, Ts>... {
  template <class F>
  SPOROS_INLINE decltype(auto) apply(const F& f) const {
    return f(TupleItem<I, Ts>::value...);
  }
};

template <class... Ts>
using Tuple = TupleOf<std::index_sequence_for<Ts...>, Ts...>;

template <size_t I, class T>
SPOROS_INLINE constexpr T& item(TupleItem<I, T>& tuple) {
  return tuple.value;
}

template <size_t I, class T>
SPOROS_INLINE constexpr const T& item(const TupleItem<I, T>& tuple) {
  return tuple.value;
}

// Calls f(the last argument, the others...), for a function whose callers put a functor after a list of views.
template <class F, class... Arguments>
void with_last_first(const F& f, const Arguments&... arguments) {
  const Tuple<const Arguments*...> all{{&arguments}...};
  [&]<size_t... I>(std::index_sequence<I...> /*others*/) {
    f(*item<sizeof...(I)>(all), *item<I>(all)...);
  }(std::make_index_sequence<sizeof...(Arguments) - 1>{});
}

}  // namespace sporos::detail

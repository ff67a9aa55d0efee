// What a functor's parameters are, where it has one call operator that is not a template.
#pragma once

#include <sporos/core/macros.hpp>

#include <type_traits>

namespace sporos::detail {

template <class... Ts>
struct Types {
  static constexpr int size = sizeof...(Ts);
};

template <int N, class List>
struct TypeAt {
  using type = void;
};

template <int N, class First, class... Rest>
struct TypeAt<N, Types<First, Rest...>> {
  using type = std::conditional_t<N == 0, First, typename TypeAt<N - 1, Types<Rest...>>::type>;
};

template <class Result, class Functor, class... Parameters>
Types<Parameters...> parameters_of(Result (Functor::*)(Parameters...) const);

template <class Functor>
struct ParametersOf {
  using type = Types<>;
};

template <class Functor>
  requires requires { parameters_of(&Functor::operator()); }
struct ParametersOf<Functor> {
  using type = decltype(parameters_of(&Functor::operator()));
};

// The type of parameter N, counted from the end if N is negative; void where it is not known.
template <class Functor, int N, class List = typename ParametersOf<Functor>::type>
using Parameter = typename TypeAt<(N < 0 ? List::size + N : N), List>::type;

// The type in which a loop counts for parameter N: the functor's own, which vectorises best, if it is an integer.
template <class Functor, int N, class Default, class Own = std::remove_cvref_t<Parameter<Functor, N>>>
using IndexFor = std::conditional_t<std::is_integral_v<Own>, Own, Default>;

// Calls a user's functor from code that is compiled for both sides. For a host space it may be host-only.
// Clang flattens one level only, so this is where the functor is forced inline.
SPOROS_HOST_CALLS_ALLOWED
template <class Space, class Functor, class... Arguments>
  requires Space::memory_space::host_accessible
SPOROS_FLATTEN SPOROS_INLINE decltype(auto) call(const Functor& functor, Arguments&&... arguments) {
  return functor(static_cast<Arguments&&>(arguments)...);
}

template <class Space, class Functor, class... Arguments>
SPOROS_INLINE decltype(auto) call(const Functor& functor, Arguments&&... arguments) {
  return functor(static_cast<Arguments&&>(arguments)...);
}

}  // namespace sporos::detail

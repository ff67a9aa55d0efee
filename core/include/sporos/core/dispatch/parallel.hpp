// The three patterns. Each lowers its policy to a loop, checks the functor, and hands both to the back end.
//
// They are objects, so argument-dependent lookup never makes a call ambiguous beside Kokkos's functions.
#pragma once

#include <sporos/core/backends/backend.hpp>
#include <sporos/core/dispatch/notice.hpp>
#include <sporos/core/dispatch/range_policy.hpp>
#include <sporos/core/dispatch/serial_kokkos.hpp>
#include <sporos/core/dispatch/team_ranges.hpp>

#include <string_view>

namespace sporos {
namespace detail {

template <class Functor, class Arguments, class... More>
inline constexpr bool accepts = false;
template <class Functor, class... Arguments, class... More>
inline constexpr bool accepts<Functor, Types<Arguments...>, More...> =
    std::is_invocable_v<const Functor&, const Arguments&..., More...>;

// Whether it takes the arguments, and returns something.
template <class Functor, class Arguments>
inline constexpr bool gives_value = false;
template <class Functor, class... Arguments>
  requires accepts<Functor, Types<Arguments...>>
inline constexpr bool gives_value<Functor, Types<Arguments...>> =
    !std::is_void_v<std::invoke_result_t<const Functor&, const Arguments&...>>;

// A functor that took its accumulator by value would compile, and lose every update.
template <class Functor, int Position>
inline constexpr bool updates_parameter =
    std::is_void_v<Parameter<Functor, Position>> || std::is_lvalue_reference_v<Parameter<Functor, Position>>;

template <class Functor, int First, int... N>
constexpr bool updates_results(std::integer_sequence<int, N...> /*results*/) {
  return (updates_parameter<Functor, First + N> && ...);
}

// The space that a functor names, as in Kokkos, or else `Default`.
template <class Functor, class Default>
auto space_of_functor() {
  if constexpr (requires { typename Functor::execution_space; }) {
    return native<typename Functor::execution_space>();
  } else if constexpr (requires { typename Functor::device_type::execution_space; }) {
    return native<typename Functor::device_type::execution_space>();
  } else {
    return Default();
  }
}

// A count stands for RangePolicy(0, count) on the functor's space.
template <class T>
concept PolicyOrCount = ExecutionPolicy<T> || std::integral<T>;

template <class Functor, PolicyOrCount Policy>
decltype(auto) as_policy(const Policy& policy) {
  if constexpr (std::integral<Policy>) {
    return RangePolicy(space_of_functor<Functor, DefaultExecutionSpace>(), 0, policy);
  } else {
    return (policy);
  }
}

// Beside a Kokkos with no threads, a user's kernel gets threads only from an instance that says how many.
template <class Functor>
AnySpace instance_for(std::string_view label, AnySpace space) {
  if (sees_serial_kokkos<Functor> && space.kind == SpaceKind::openmp && space.threads == 0 &&
      !label.starts_with("sporos::")) {
    space.threads = 1;
  }
  return space;
}

// It must not take the reducer by value: GCC 12 then forgets that the launch writes through the reducer's pointer.
template <class Reducer, class Loop>
Reducer for_loop(const Reducer& given, [[maybe_unused]] const Loop& loop) {
  Reducer reducer = given;
  if constexpr (requires { reducer.starts_at(loop.begin); }) {
    if (loop.count > 0) reducer.starts_at(loop.begin);
  }
  return reducer;
}

template <Pattern Kind, class Policy, class Functor, class... Reducers>
void run_loop(std::string_view label, const Policy& policy, const Functor& functor, const Reducers&... reducers) {
  using Space = typename Policy::execution_space;
  using Tuning = typename Policy::tuning;
  using Arguments = typename decltype(policy.template loop<Functor>(label))::Arguments;
  constexpr bool is_scan = Kind == Pattern::parallel_scan;
  constexpr int results = sizeof...(Reducers);
  constexpr bool fits = updates_results<Functor, Arguments::size>(std::make_integer_sequence<int, results>{}) &&
                        (is_scan ? accepts<Functor, Arguments, typename Reducers::value_type&..., bool>
                                 : accepts<Functor, Arguments, typename Reducers::value_type&...>);
  static_assert(CanLaunch<Space>, "to launch on a device, compile this file with sporos_compile_for_device(target)");
  static_assert(fits || Kind != Pattern::parallel_for,
                "write a const parallel_for functor as (int i), (int i, int j, ...), (const member_type& team) or "
                "(Cell c, one Stencil for each in with()), to match the policy");
  static_assert(fits || Kind != Pattern::parallel_reduce,
                "write a const parallel_reduce functor as (the policy's arguments, T& sum), with one T& for each "
                "result, of that result's exact type");
  static_assert(
      !requires { functor.team_shmem_size(1); },
      "a functor's team_shmem_size is never called; give the policy set_scratch_size instead");
  static_assert(fits || !is_scan,
                "write a const parallel_scan functor as (the policy's arguments, T& partial, bool is_final)");

  if constexpr (fits && CanLaunch<Space>) {
    bool is_repeat = false;
    if constexpr (requires { policy.is_repeat; }) is_repeat = policy.is_repeat;
    if (!is_repeat) Notice::give(functor);
    const auto loop = policy.template loop<Functor>(label);
    Launch launch(Kind, label, instance_for<Functor>(label, policy.space()), policy.requested_block_dim(),
                  Tuning::max_threads);
    using Reduced = Reduction<KernelSpace<Space>, Reducers...>;
    if constexpr (Kind == Pattern::parallel_for) {
      Backend<Space>::template for_each<Tuning>(launch, loop, functor);
    } else if constexpr (Kind == Pattern::parallel_reduce) {
      Backend<Space>::template reduce<Tuning>(launch, loop, functor, Reduced{{{for_loop(reducers, loop)}...}});
    } else {
      Backend<Space>::template scan<Tuning>(launch, loop, functor, Reduced{{{reducers}...}});
    }
    launch.finish();
  }
}

// How the patterns run a policy. One that is not a single loop, such as a policy across MPI ranks, specialises this.
template <class Policy>
struct Dispatcher {
  template <Pattern Kind, class Functor, class... Reducers>
  static void run(std::string_view label, const Policy& policy, const Functor& functor, const Reducers&... reducers) {
    run_loop<Kind>(label, policy, functor, reducers...);
  }
};

template <Pattern Kind, class Policy, class... Arguments>
void dispatch(std::string_view label, const Policy& policy, const Arguments&... arguments) {
  Dispatcher<Policy>::template run<Kind>(label, policy, arguments...);
}

struct ParallelFor {
  template <PolicyOrCount Policy, class Functor>
  void operator()(std::string_view label, const Policy& policy, const Functor& functor) const {
    dispatch<Pattern::parallel_for>(label, as_policy<Functor>(policy), functor);
  }

  template <PolicyOrCount Policy, class Functor>
  void operator()(const Policy& policy, const Functor& functor) const {
    (*this)("parallel_for", policy, functor);
  }

  template <Spread Among, class Member, class Index, class Functor>
  SPOROS_INLINE void operator()(const NestedRange<Among, Member, Index>& range, const Functor& functor) const {
    range.for_each(functor);
  }
};

struct ParallelReduce {
  template <PolicyOrCount Policy, class Functor, class... Results>
  void operator()(std::string_view label, const Policy& policy, const Functor& functor, Results&&... results) const {
    static_assert(sizeof...(Results) > 0, "parallel_reduce needs a result after the functor");
    dispatch<Pattern::parallel_reduce>(label, as_policy<Functor>(policy), functor,
                                       as_reducer(functor, static_cast<Results&&>(results))...);
  }

  template <PolicyOrCount Policy, class Functor, class... Results>
  void operator()(const Policy& policy, const Functor& functor, Results&&... results) const {
    (*this)("parallel_reduce", policy, functor, static_cast<Results&&>(results)...);
  }

  template <Spread Among, class Member, class Index, class Functor, class... Results>
  SPOROS_INLINE void operator()(const NestedRange<Among, Member, Index>& range, const Functor& functor,
                                Results&&... results) const {
    range.reduce(functor, as_reducer(functor, static_cast<Results&&>(results))...);
  }
};

// The type that a scan adds up, when no total says it.
template <class Functor>
struct ScanValue {
  using type = std::remove_cvref_t<Parameter<Functor, -2>>;
  static_assert(
      !std::is_void_v<type>,
      "write a const parallel_scan functor as (the policy's arguments, T& partial, bool is_final), with no auto");
};

template <class Functor>
  requires requires { typename Functor::value_type; }
struct ScanValue<Functor> {
  using type = typename Functor::value_type;
};

struct ParallelScan {
  template <PolicyOrCount Policy, class Functor, class Total>
  void operator()(std::string_view label, const Policy& policy, const Functor& functor, Total&& total) const {
    dispatch<Pattern::parallel_scan>(label, as_policy<Functor>(policy), functor,
                                     as_reducer(functor, static_cast<Total&&>(total)));
  }

  template <PolicyOrCount Policy, class Functor>
  void operator()(std::string_view label, const Policy& policy, const Functor& functor) const {
    // An empty View takes no total, so nothing waits for one.
    (*this)(label, policy, functor, View<typename ScanValue<Functor>::type, HostSpace>());
  }

  template <PolicyOrCount Policy, class Functor, class... Total>
  void operator()(const Policy& policy, const Functor& functor, Total&&... total) const {
    (*this)("parallel_scan", policy, functor, static_cast<Total&&>(total)...);
  }

  template <Spread Among, class Member, class Index, class Functor, class T>
  SPOROS_INLINE void operator()(const NestedRange<Among, Member, Index>& range, const Functor& functor,
                                T& total) const {
    range.scan(functor, total);
  }

  template <Spread Among, class Member, class Index, class Functor>
  SPOROS_INLINE void operator()(const NestedRange<Among, Member, Index>& range, const Functor& functor) const {
    typename ScanValue<Functor>::type total{};
    range.scan(functor, total);
  }
};

}  // namespace detail

// ([label,] policy, functor)
SPOROS_FUNCTION_OBJECT detail::ParallelFor parallel_for{};
// ([label,] policy, functor, results...)
SPOROS_FUNCTION_OBJECT detail::ParallelReduce parallel_reduce{};
// ([label,] policy, functor [, total])
SPOROS_FUNCTION_OBJECT detail::ParallelScan parallel_scan{};

}  // namespace sporos

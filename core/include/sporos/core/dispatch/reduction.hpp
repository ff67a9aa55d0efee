// Turns the result arguments of parallel_reduce and parallel_scan into the one form that back ends take.
#pragma once

#include <sporos/core/dispatch/reducers.hpp>
#include <sporos/core/dispatch/signature.hpp>
#include <sporos/core/math/tuple.hpp>

namespace sporos::detail {

template <class R>
concept Reducer = requires(const R& reducer, typename R::value_type& value) {
  reducer.init(value);
  reducer.join(value, value);
};

template <class R>
concept Commutative = R::commutes;

template <class Owner, class T>
concept HasInit = requires(const Owner& owner, T& value) { owner.init(value); };
template <class Owner, class T>
concept HasJoin = requires(const Owner& owner, T& value) { owner.join(value, value); };
template <class Owner, class T>
concept HasFinal = requires(const Owner& owner, T& value) { owner.final(value); };

// Kokkos lets a functor bring its own init, its own join, or both.
template <class Functor, class T>
struct FunctorReducer : ReducerBase<T> {
  Functor functor;
};

template <class R>
SPOROS_INLINE const R& operations_of(const R& reducer) {
  return reducer;  // NOLINT(bugprone-return-const-ref-from-parameter): it is only given a Reduction's members.
}
template <class Functor, class T>
SPOROS_INLINE const Functor& operations_of(const FunctorReducer<Functor, T>& reducer) {
  return reducer.functor;
}

// As with `call`, a host space allows an init and a join that are host-only, and a device does not.
SPOROS_HOST_CALLS_ALLOWED
template <HostExecutionSpace Space, class Owner, class T>
SPOROS_INLINE void call_init(const Owner& owner, T& value) {
  if constexpr (HasInit<Owner, T>) owner.init(value);
}
template <class Space, class Owner, class T>
SPOROS_INLINE void call_init(const Owner& owner, T& value) {
  if constexpr (HasInit<Owner, T>) owner.init(value);
}

SPOROS_HOST_CALLS_ALLOWED
template <HostExecutionSpace Space, class Owner, class T>
SPOROS_INLINE void call_join(const Owner& owner, T& into, const T& later) {
  if constexpr (HasJoin<Owner, T>) {
    owner.join(into, later);
  } else {
    into += later;
  }
}
template <class Space, class Owner, class T>
SPOROS_INLINE void call_join(const Owner& owner, T& into, const T& later) {
  if constexpr (HasJoin<Owner, T>) {
    owner.join(into, later);
  } else {
    into += later;
  }
}

template <Reducer Result>
struct ValueOfResult<Result> {
  using type = typename Result::value_type;
};

// A reducer is itself. A variable or a View gets the functor's init and join if it has any, and otherwise Sum.
SPOROS_HOST_CALLS_ALLOWED
template <class Functor, class Result>
SPOROS_INLINE auto as_reducer(const Functor& functor, Result&& result) {
  using Plain = std::remove_cvref_t<Result>;
  using T = ValueIn<Plain>;
  static_assert(Reducer<Plain> || DenseView<Plain> || std::is_same_v<Result, Plain&>,
                "a result must be a variable, a View of rank 0 or a reducer such as Min<float>(variable)");
  static_assert(!HasFinal<Functor, T> && !HasFinal<Plain, T>,
                "final() is never called; apply it to the result instead");
  if constexpr (DenseView<Plain>)
    static_assert(Plain::rank() == 0, "a result View must have rank 0; for an array, reduce into a struct");
  if constexpr (Reducer<Plain>) {
    return result;
  } else if constexpr (HasInit<Functor, T> || HasJoin<Functor, T>) {
    return FunctorReducer<Functor, T>{ReducerBase<T>(result), functor};
  } else {
    return Sum<T>(result);
  }
}

template <class R>
ResultSlot<typename R::value_type> slot_of(const R& reducer) {
  if constexpr (requires { reducer.slot(); }) {
    return reducer.slot();
  } else if constexpr (requires { reducer.view().data(); }) {
    using Memory = native<typename std::remove_cvref_t<decltype(reducer.view())>::memory_space>;
    bool on_host = std::is_same_v<Memory, HostSpace>;
    // A reducer of Kokkos wraps a host variable in a View of the space that it was given.
    if constexpr (requires { reducer.references_scalar(); }) on_host = on_host || reducer.references_scalar();
    return {reducer.view().data(), on_host};
  } else {
    static_assert(
        requires { reducer.reference(); }, "a reducer needs reference() or view() to say where its result goes");
    return {&reducer.reference(), true};
  }
}

template <class R, class T>
SPOROS_INLINE void call_finish([[maybe_unused]] const R& reducer, [[maybe_unused]] T& total) {
  if constexpr (requires {
                  requires R::joins_each_call;
                  reducer.finish(total);
                })
    reducer.finish(total);
}

// What one call of a functor updates: the running total, or a fresh identity that is then joined to it.
template <class R, class Operations = std::remove_cvref_t<decltype(operations_of(std::declval<const R&>()))>>
struct Addend {
  typename R::value_type& total;

  SPOROS_INLINE explicit Addend(typename R::value_type& running) : total(running) {}
  SPOROS_INLINE auto& get() const { return total; }
  SPOROS_INLINE void join() const {}
};

template <class R, class Operations>
  requires Operations::joins_each_call
struct Addend<R, Operations> {
  typename R::value_type& total;
  typename R::value_type own;

  SPOROS_INLINE explicit Addend(typename R::value_type& running) : total(running) { Operations::init(own); }
  SPOROS_INLINE auto& get() { return own; }
  SPOROS_INLINE void join() const { Operations::join(total, own); }
};

// One or more reducers, acting as one on a pack of values.
template <class Space, class Indices, class... Reducers>
struct ReductionOf;

template <class Space, size_t... I, class... Reducers>
struct ReductionOf<Space, std::index_sequence<I...>, Reducers...> {
  using Value = Tuple<typename Reducers::value_type...>;
  using Results = Tuple<ResultSlot<typename Reducers::value_type>...>;
  // An array for each result, so that the same result of neighbouring lanes is adjacent.
  template <int Lanes>
  using ByLane = Tuple<typename Reducers::value_type[Lanes]...>;

  static constexpr int size = sizeof...(Reducers);
  static constexpr bool commutes = (Commutative<Reducers> && ...);
  // Whether the grouping of the elements cannot change the result.
  static constexpr bool exact = commutes && (std::is_integral_v<typename Reducers::value_type> && ...);

  Tuple<Reducers...> reducers;

  // For a value that has been value-initialised.
  SPOROS_INLINE void init(Value& value) const {
    (call_init<Space>(operations_of(item<I>(reducers)), item<I>(value)), ...);
  }
  SPOROS_INLINE Value identity() const {
    Value value{};
    init(value);
    return value;
  }
  SPOROS_INLINE void finish(Value& total) const { (call_finish(item<I>(reducers), item<I>(total)), ...); }
  SPOROS_INLINE void join(Value& into, const Value& later) const {
    (call_join<Space>(operations_of(item<I>(reducers)), item<I>(into), item<I>(later)), ...);
  }

  template <class Lanes>
  SPOROS_INLINE static Value get_lane(const Lanes& lanes, int lane) {
    return {{item<I>(lanes)[lane]}...};
  }
  template <class Lanes>
  SPOROS_INLINE static void set_lane(Lanes& lanes, int lane, const Value& value) {
    ((item<I>(lanes)[lane] = item<I>(value)), ...);
  }

  template <class Functor, class... Arguments>
  SPOROS_INLINE static void accumulate(const Functor& functor, Value& value, const Arguments&... arguments) {
    [&](auto... addends) SPOROS_ALWAYS_INLINE {
      call<Space>(functor, arguments..., addends.get()...);
      (addends.join(), ...);
    }(Addend<Reducers>(item<I>(value))...);
  }
  template <class Functor, class Lanes, class... Arguments>
  SPOROS_INLINE static void accumulate_lane(const Functor& functor, Lanes& lanes, int lane,
                                            const Arguments&... arguments) {
    if constexpr (sizeof(Value) <= 32) {  // A copy stays in registers through a loop inside the functor.
      Value value = get_lane(lanes, lane);
      accumulate(functor, value, arguments...);
      set_lane(lanes, lane, value);
    } else {
      call<Space>(functor, arguments..., item<I>(lanes)[lane]...);
    }
  }

  Results results() const { return {{slot_of(item<I>(reducers))}...}; }

  // Writes the results that live on the host, or the others.
  SPOROS_INLINE static void store(const Results& slots, const Value& value, bool on_host) {
    ((item<I>(slots).on_host == on_host && item<I>(slots).address != nullptr
          ? void(*item<I>(slots).address = item<I>(value))
          : void()),
     ...);
  }
  static bool any_result(const Results& slots, bool on_host) {
    return ((item<I>(slots).on_host == on_host && item<I>(slots).address != nullptr) || ...);
  }
};

template <class Space, class... Reducers>
using Reduction = ReductionOf<Space, std::index_sequence_for<Reducers...>, Reducers...>;

}  // namespace sporos::detail

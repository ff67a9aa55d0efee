// The built-in reducers. Each is made from where its result goes: a host variable, or a View of rank 0.
#pragma once

#include <sporos/core/memory/atomics.hpp>
#include <sporos/core/memory/view.hpp>

#include <limits>
#include <new>

namespace sporos {

// Specialise this to use Sum, Prod, Min or Max on a type whose T{}, T(1) or numeric_limits is not the identity.
template <class T>
struct reduction_identity {
  SPOROS_INLINE static constexpr T sum() { return T{}; }
  SPOROS_INLINE static constexpr T prod() { return T(1); }
  SPOROS_INLINE static constexpr T min() {
    static_assert(Limits::is_specialized, "specialise sporos::reduction_identity for this type");
    if constexpr (has_infinity) {
      return Limits::infinity();
    } else {
      return Limits::max();
    }
  }
  SPOROS_INLINE static constexpr T max() {
    static_assert(Limits::is_specialized, "specialise sporos::reduction_identity for this type");
    if constexpr (has_infinity) {
      return static_cast<T>(-Limits::infinity());
    } else {
      return Limits::lowest();
    }
  }

 private:
  using Limits = std::numeric_limits<T>;
  // Under fast-math, an infinity is undefined behaviour.
  static constexpr bool has_infinity = Limits::has_infinity && __FINITE_MATH_ONLY__ == 0;
};

template <class T, class Index>
struct ValLocScalar {
  T val;
  Index loc;
};

namespace detail {

template <class T>
struct ResultSlot {
  T* address;
  bool on_host;
};

template <class T>
class ReducerBase {
 public:
  using value_type = T;

  SPOROS_INLINE explicit ReducerBase(T& result) : slot_{&result, true} {}

  template <DenseView V>
    requires(V::rank() == 0)
  SPOROS_INLINE explicit ReducerBase(const V& result)
      : slot_{result.data(), std::is_same_v<typename V::memory_space, HostSpace>} {}

  SPOROS_INLINE T& reference() const { return *slot_.address; }
  SPOROS_INLINE ResultSlot<T> slot() const { return slot_; }

 private:
  ResultSlot<T> slot_;
};

template <class Result>
struct ValueOfResult {
  using type = Result;
};
template <DenseView Result>
struct ValueOfResult<Result> {
  using type = typename Result::value_type;
};

// What a variable or a View holds.
template <class Result>
using ValueIn = typename ValueOfResult<Result>::type;

// An index that no loop gives.
template <class Index>
SPOROS_INLINE Index no_location() {
  if constexpr (std::is_arithmetic_v<Index>) {
    return std::numeric_limits<Index>::max();
  } else {
    Index none{};
    __builtin_memset(static_cast<void*>(&none), 0x7f, sizeof(none));
    return none;
  }
}

template <class Index>
SPOROS_INLINE bool is_no_location(const Index& index) {
  if constexpr (std::equality_comparable<Index>) {
    return index == no_location<Index>();
  } else {
    return same_bytes(index, no_location<Index>());
  }
}

// MinLoc or MaxLoc.
template <class T, class Index, bool Greatest>
class Locator : public ReducerBase<ValLocScalar<T, Index>> {
 public:
  using Value = ValLocScalar<T, Index>;
  using ReducerBase<Value>::ReducerBase;

  // Each call of the functor starts from the identity, so that join settles every tie, however the functor compares.
  static constexpr bool joins_each_call = true;

  SPOROS_INLINE static void init(Value& value) {
    value = {Greatest ? reduction_identity<T>::max() : reduction_identity<T>::min(), no_location<Index>()};
  }
  SPOROS_INLINE static void join(Value& into, const Value& later) {
    const auto beats = [](const T& a, const T& b) { return Greatest ? b < a : a < b; };
    if (beats(later.val, into.val) || (later.val == into.val && is_no_location(into.loc))) into = later;
  }

  // Nothing is below an unsigned zero, so a functor that compares strictly finds no location among zeros. In a range,
  // the earliest of them is the first index.
  void starts_at(int64_t first)
    requires(Greatest && std::is_unsigned_v<T> && std::is_integral_v<Index>)
  {
    first_ = static_cast<Index>(first);
  }
  SPOROS_INLINE void finish(Value& total) const {
    if (is_no_location(total.loc)) total.loc = first_;
  }

 private:
  Index first_ = no_location<Index>();
};

}  // namespace detail

// `commutes` lets a back end regroup the elements, for vector lanes and for coalesced loads.

template <class T, class Space = HostSpace>
struct Sum : detail::ReducerBase<T> {
  using detail::ReducerBase<T>::ReducerBase;
  using reducer = Sum;
  static constexpr bool commutes = std::is_arithmetic_v<T>;
  SPOROS_INLINE static void init(T& value) {
    if constexpr (std::is_trivially_destructible_v<T>) {
      ::new (&value) T(reduction_identity<T>::sum());  // A temporary could be too large for the stack.
    } else {
      value = reduction_identity<T>::sum();
    }
  }
  SPOROS_INLINE static void join(T& into, const T& later) { into += later; }
};

template <class T, class Space = HostSpace>
struct Prod : detail::ReducerBase<T> {
  using detail::ReducerBase<T>::ReducerBase;
  using reducer = Prod;
  static constexpr bool commutes = std::is_arithmetic_v<T>;
  SPOROS_INLINE static void init(T& value) { value = reduction_identity<T>::prod(); }
  SPOROS_INLINE static void join(T& into, const T& later) { into *= later; }
};

template <class T, class Space = HostSpace>
struct Min : detail::ReducerBase<T> {
  using detail::ReducerBase<T>::ReducerBase;
  using reducer = Min;
  static constexpr bool commutes = std::is_arithmetic_v<T>;
  SPOROS_INLINE static void init(T& value) { value = reduction_identity<T>::min(); }
  SPOROS_INLINE static void join(T& into, const T& later) { into = later < into ? later : into; }
};

template <class T, class Space = HostSpace>
struct Max : detail::ReducerBase<T> {
  using detail::ReducerBase<T>::ReducerBase;
  using reducer = Max;
  static constexpr bool commutes = std::is_arithmetic_v<T>;
  SPOROS_INLINE static void init(T& value) { value = reduction_identity<T>::max(); }
  SPOROS_INLINE static void join(T& into, const T& later) { into = into < later ? later : into; }
};

template <class T, class Index, class Space = HostSpace>
struct MinLoc : detail::Locator<T, Index, false> {
  using detail::Locator<T, Index, false>::Locator;
  using reducer = MinLoc;
};

template <class T, class Index, class Space = HostSpace>
struct MaxLoc : detail::Locator<T, Index, true> {
  using detail::Locator<T, Index, true>::Locator;
  using reducer = MaxLoc;
};

template <class Result>
Sum(Result&) -> Sum<detail::ValueIn<Result>>;
template <class Result>
Prod(Result&) -> Prod<detail::ValueIn<Result>>;
template <class Result>
Min(Result&) -> Min<detail::ValueIn<Result>>;
template <class Result>
Max(Result&) -> Max<detail::ValueIn<Result>>;
template <class Result, class Value = detail::ValueIn<Result>>
MinLoc(Result&) -> MinLoc<decltype(Value::val), decltype(Value::loc)>;
template <class Result, class Value = detail::ValueIn<Result>>
MaxLoc(Result&) -> MaxLoc<decltype(Value::val), decltype(Value::loc)>;

}  // namespace sporos

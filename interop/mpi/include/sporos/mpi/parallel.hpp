// The patterns on a distributed grid. A reduction joins the ranks' results in rank order, so all get the same bits.
#pragma once

#include <sporos/algorithms/transfer/transform.hpp>
#include <sporos/mpi/active_policy.hpp>
#include <sporos/mpi/detail/ties.hpp>

namespace sporos {
namespace detail {

// A reducer whose result goes to a host variable instead.
template <class R>
struct Partial : ReducerBase<typename R::value_type> {
  static constexpr bool commutes = Commutative<R>;
  R whole;
};

template <class R>
SPOROS_INLINE const auto& operations_of(const Partial<R>& partial) {
  return operations_of(partial.whole);
}

template <class T>
void store_result(AnySpace space, const ResultSlot<T>& slot, const T& value) {
  if (slot.address == nullptr) return;
  if (slot.on_host) return copy_value(*slot.address, value);
  runtime(space).copy(space, slot.address, &value, sizeof(T));
  runtime(space).wait(space);
}

template <class Policy, class Functor, size_t... I, class... Reducers>
auto total_over_ranks(std::string_view label, const Policy& policy, const Functor& functor,
                      std::index_sequence<I...> /*results*/, const Reducers&... reducers) {
  const Reduction<Serial, Reducers...> reduction{{{reducers}...}};
  using Value = decltype(reduction.identity());
  const auto reduce_part = [&](const typename Policy::Local& part, Value& total) {
    Value value = reduction.identity();
    dispatch<Pattern::parallel_reduce>(
        label, part, functor,
        Partial<Reducers>{ReducerBase<typename Reducers::value_type>(item<I>(value)), reducers}...);
    reduction.join(total, value);
  };
  Value result = reduction.identity();
  for (const Value& total : policy.run(label, result, reduce_part)) reduction.join(result, total);
  return result;
}

template <class Policy, class Functor, size_t... I, class... Reducers>
void reduce_over_ranks(std::string_view label, const Policy& policy, const Functor& functor,
                       std::index_sequence<I...> results, const Reducers&... reducers) {
  using Grid = typename Policy::grid_type;
  using Noting = std::conditional_t<(FindsLocation<Reducers> || ...), NoteCells<Grid, Functor>, const Functor&>;
  auto result = total_over_ranks(label, policy, Noting(functor), results, in_list_order<Grid>(reducers)...);
  (store_result(policy.space(), slot_of(reducers), users_part(item<I>(result))), ...);
}

template <class Policy, class Launch>
void run_on_ranks(std::string_view label, const Policy& policy, const Launch& launch) {
  policy.run(label, char{}, [&](const typename Policy::Local& part, char /*total*/) { launch(part); });
}

template <class Tree, class Space, class... Traits>
struct Dispatcher<ActivePolicy<DistributedGrid<Tree, Space>, Traits...>> {
  template <Pattern Kind, class Policy, class Functor, class... Reducers>
  static void run(std::string_view label, const Policy& policy, const Functor& functor, const Reducers&... reducers) {
    static_assert(Kind != Pattern::parallel_scan, "there is no scan across ranks; scan the local grid, in edit()");
    if constexpr (Kind == Pattern::parallel_for) {
      run_on_ranks(label, policy, [&](const auto& part) { parallel_for(label, part, functor); });
    } else {
      reduce_over_ranks(label, policy, functor, std::index_sequence_for<Reducers...>{}, reducers...);
    }
  }
};

}  // namespace detail

template <class Tree, class Space, class... Traits, class T, class Function>
void transform(std::string_view label, const ActivePolicy<DistributedGrid<Tree, Space>, Traits...>& policy,
               const SparseView<T, DistributedGrid<Tree, Space>>& out, const Function& f) {
  detail::run_on_ranks(label, policy, [&](const auto& part) { transform(label, part, out.local(), f); });
}

}  // namespace sporos

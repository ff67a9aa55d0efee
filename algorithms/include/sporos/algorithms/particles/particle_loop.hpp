// What scatter and gather share.
#pragma once

#include <sporos/algorithms/particles/bins.hpp>

#include <new>

namespace sporos::detail {

// A few particles of one bin. `make_around(index)` gives the Tile or Stencil of a cell of its tile.
template <class Index, int Capacity, class MakeAround>
struct ParticleBatch {
  static constexpr int capacity = Capacity;

  const uint64_t* items;
  int size;
  MakeAround make_around;

  SPOROS_INLINE Index particle(int k) const { return static_cast<Index>(BinItem::particle(items[k])); }
  SPOROS_INLINE auto around(int k) const { return make_around(BinItem::cell(items[k])); }
};

// A unit is a bin, which is visited a batch at a time.
template <class View, class Index, class MakeAround>
struct ParticleLoop : GroupShape {
  using Space = typename View::execution_space;
  using Batch = ParticleBatch<Index, Backend<Space>::Thresholds::overlapped_items, MakeAround>;
  using Arguments = Types<Batch>;
  static constexpr int group_width = 32;
  // A particle costs far more than a cell, so host threads are to take bins one at a time.
  static constexpr int unit_items = 2 * Backend<Space>::Thresholds::unit_items;
  static constexpr int lanes = 1;

  BinTable table;
  int64_t count = table.bin_count;

  template <class Group, class Visit>
  SPOROS_INLINE void for_each_batch(const Group& group, const Bin& bin, const Visit& visit,
                                    const MakeAround& around) const {
    constexpr int capacity = Batch::capacity;
    const uint64_t* items = table.items + bin.first_item;
    group.for_each(ceil_div(bin.size, capacity), [&](int n) SPOROS_ALWAYS_INLINE {
      visit(0, Batch{items + n * capacity, capacity == 1 ? 1 : min(capacity, bin.size - n * capacity), around});
    });
  }
};

// Whether each stage takes the arguments, and then what the stage before it returns.
template <class Arguments, class Earlier, class... Stages>
inline constexpr bool stages_fit = true;
template <class... Arguments, class... Earlier, class Stage, class... Later>
inline constexpr bool stages_fit<Types<Arguments...>, Types<Earlier...>, Stage, Later...> = [] {
  if constexpr (!accepts<Stage, Types<Arguments..., Earlier...>>) {
    return false;
  } else if constexpr (sizeof...(Later) == 0) {
    return true;
  } else {
    using Result = std::remove_cvref_t<std::invoke_result_t<const Stage&, const Arguments&..., const Earlier&...>>;
    if constexpr (!std::is_trivially_copyable_v<Result>) {
      return false;
    } else {
      return stages_fit<Types<Arguments...>, Types<Result>, Later...>;
    }
  }
}();

// Takes a whole batch through each stage before the next. One particle's work is a long chain of results that wait for
// each other; cut into stages, the chains are short enough for a processor to run several side by side.
template <class Space, class... Stages>
struct RunStages {
  Tuple<Stages...> stages;

  template <class Batch>
  SPOROS_INLINE void operator()(const Batch& batch) const {
    run_from<0>(batch);
  }

  template <size_t S, class Batch, class... Earlier>
  SPOROS_INLINE void run_from(const Batch& batch, const Earlier*... earlier) const {
    if constexpr (S + 1 == sizeof...(Stages)) {
      for (int k = 0; k < batch.size; ++k) run<S>(batch, k, earlier...);
    } else {
      using Result = std::remove_cvref_t<decltype(run<S>(batch, 0, earlier...))>;
      alignas(Result) char room[Batch::capacity * sizeof(Result)];
      auto* results = reinterpret_cast<Result*>(room);
      for (int k = 0; k < batch.size; ++k) new (results + k) Result(run<S>(batch, k, earlier...));
      run_from<S + 1>(batch, results);
    }
  }

  template <size_t S, class Batch, class... Earlier>
  SPOROS_INLINE auto run(const Batch& batch, int k, const Earlier*... earlier) const {
    const auto particle = batch.particle(k);
    const auto around = batch.around(k);
    return call<Space>(item<S>(stages), particle, around, earlier[k]...);
  }
};

template <class Functor, class Policy>
using ParticleIndex = IndexFor<Functor, 0, typename Policy::index_type>;

// Throws unless the bins are current, the view is of their grid, and each stage's index holds every particle.
template <class Policy, class View, class... Stages>
const BinTable& checked_table(std::string_view label, const Policy& policy, const View& view, const Stages&... stages) {
  const BinStorage& bins = policy.bins.storage();
  require_field_of(bins.grid().get(), &view.storage(), label);
  (check_range<typename Policy::index_type, ParticleIndex<Stages, Policy>>(label, 0, bins.size()), ...);
  return bins.table(label, stages...);
}

}  // namespace sporos::detail

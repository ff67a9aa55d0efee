// From particles in the user's own views to a grid, with no atomics on the grid.
#pragma once

#include <sporos/algorithms/particles/merge.hpp>
#include <sporos/algorithms/particles/particle_loop.hpp>
#include <sporos/algorithms/particles/tile.hpp>

namespace sporos {
namespace detail {

// A sink, as merge.hpp has it.
template <class T>
struct AddTo {
  using Node = T;

  T* data;

  SPOROS_INLINE static T identity() { return reduction_identity<T>::sum(); }
  SPOROS_INLINE static void join(T& into, const T& other) { into += other; }
  SPOROS_INLINE void operator()(int64_t cell, const T& total) const { data[cell] += total; }
};

template <class Grid, class Shape, class Index, class... Ts>
struct ScatterLoop : BinLoop<typename Grid::execution_space> {
  using Geometry = Halo<BrickOf<typename Grid::tree_type>, Shape>;
  using Arguments = Types<Index, Tile<SparseView<Ts, Grid>, Shape>...>;
  struct Scratch {
    Tuple<Ts[Geometry::Padded::volume()]...> tiles;
    int lock;
  };
  static constexpr size_t scratch_bytes = sizeof(Scratch);

  Tuple<PatchValues<Geometry, AddTo<Ts>>...> patches;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    run(group, n, visit, std::index_sequence_for<Ts...>{});
  }

  template <class Group, class Visit, size_t... I>
  SPOROS_INLINE void run(const Group& group, int64_t n, const Visit& visit, std::index_sequence<I...> /*views*/) const {
    auto& scratch = *reinterpret_cast<Scratch*>(group.scratch());
    const Bin bin = this->table.bins[n];
    const auto origin = to_rank<Grid::rank>(bin.origin);
    (item<I>(patches).start(group, n, item<I>(scratch.tiles)), ...);
    group.for_each(1, [&](int /*i*/) { scratch.lock = 0; });
    group.barrier();
    this->for_each_particle(group, bin, [&](int64_t particle, int cell) SPOROS_ALWAYS_INLINE {
      visit(0, static_cast<Index>(particle),
            Tile<SparseView<Ts, Grid>, Shape>(item<I>(scratch.tiles), &scratch.lock, origin, cell)...);
    });
    group.barrier();
    (item<I>(patches).store(group, n, item<I>(scratch.tiles)), ...);
  }
};

template <class Grid, class Footprint, class Policy, class Functor, class... Views>
void run_scatter(std::string_view label, const Policy& policy, const Functor& f, const Views&... views) {
  static_assert(sizeof...(Views) > 0 && (is_view_of<Views, Grid> && ...),
                "between the bins and the function, scatter takes sparse views of the bins' grid");
  using Index = ParticleIndex<Functor, Policy>;
  using Loop = ScatterLoop<Grid, Footprint, Index, typename Views::value_type...>;
  static_assert(accepts<Functor, typename Loop::Arguments>,
                "write a const scatter functor as (int particle, a Tile<View, Footprint> for each view)");
  Patches& patches = policy.bins.storage().patches();
  const Loop loop{{{}, checked_table(label, policy, f, views...)},
                  patch_values<typename Loop::Geometry, AddTo<typename Views::value_type>...>(patches)};
  parallel_for(label, with_loop(policy, loop), f);
  loop.patches.apply([&](const auto&... values) {
    (merge_patches(policy.bins.grid(), patches.table(), values, AddTo<typename Views::value_type>{views.data()}), ...);
  });
}

}  // namespace detail

// (label, bins, views..., f). Calls f(particle, a Tile<View, Footprint> for each view) for each particle, and adds to
// each view all that it adds to that tile. A view's type needs +=.
template <class Grid, class Footprint, class... Traits, class... Arguments>
void scatter(std::string_view label, const BinPolicy<Bins<Grid, Footprint>, Traits...>& policy,
             const Arguments&... arguments) {
  detail::with_last_first([&](const auto&... given) { detail::run_scatter<Grid, Footprint>(label, policy, given...); },
                          arguments...);
}

template <class Grid, class Footprint, class... Arguments>
void scatter(std::string_view label, const Bins<Grid, Footprint>& bins, const Arguments&... arguments) {
  scatter(label, BinPolicy(bins), arguments...);
}

}  // namespace sporos

// From a grid to particles in the user's own views.
#pragma once

#include <sporos/algorithms/particles/particle_loop.hpp>
#include <sporos/containers/traversal/stencil.hpp>

namespace sporos {
namespace detail {

template <class Grid, class Shape, class Index, class... Views>
struct GatherLoop : BinLoop<typename Grid::execution_space> {
  using Scratch = Tuple<typename Stencil<Views, Shape>::Staged...>;
  using Arguments = Types<Index, Stencil<Views, Shape>...>;
  static constexpr size_t scratch_bytes = sizeof(Scratch);

  Topology<typename Grid::tree_type> tree;
  Tuple<const typename Views::value_type*...> data;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    run(group, n, visit, std::index_sequence_for<Views...>{});
  }

  template <class Group, class Visit, size_t... I>
  SPOROS_INLINE void run(const Group& group, int64_t n, const Visit& visit, std::index_sequence<I...> /*views*/) const {
    auto& tiles = *reinterpret_cast<Scratch*>(group.scratch());
    const Bin bin = this->table.bins[n];
    const auto origin = to_rank<Grid::rank>(bin.origin);
    (item<I>(tiles).load(group, tree, item<I>(data), origin), ...);
    group.finish_staging();
    this->for_each_particle(group, bin, [&](int64_t particle, int cell) SPOROS_ALWAYS_INLINE {
      visit(0, static_cast<Index>(particle), Stencil<Views, Shape>::around(item<I>(tiles), tree, origin, cell)...);
    });
  }
};

template <class Grid, class Footprint, class Policy, class Functor, class... Views>
void run_gather(std::string_view label, const Policy& policy, const Functor& f, const Views&... views) {
  static_assert(sizeof...(Views) > 0 && (is_view_of<Views, Grid> && ...),
                "between the bins and the function, gather takes sparse views of the bins' grid");
  using Index = ParticleIndex<Functor, Policy>;
  using Loop = GatherLoop<Grid, Footprint, Index, Views...>;
  static_assert(accepts<Functor, typename Loop::Arguments>,
                "write a const gather functor as (int particle, a Stencil<View, Footprint> for each view)");
  const Loop loop{{{}, checked_table(label, policy, f, views...)},
                  Topology<typename Grid::tree_type>(policy.bins.storage().grid()->arrays()),
                  {{views.data()}...}};
  parallel_for(label, with_loop(policy, loop), f);
}

}  // namespace detail

// (label, bins, views..., f). Calls f(particle, a Stencil<View, Footprint> for each view) for each particle. The
// stencils are centred on the particle's cell.
template <class Grid, class Footprint, class... Traits, class... Arguments>
void gather(std::string_view label, const BinPolicy<Bins<Grid, Footprint>, Traits...>& policy,
            const Arguments&... arguments) {
  detail::with_last_first([&](const auto&... given) { detail::run_gather<Grid, Footprint>(label, policy, given...); },
                          arguments...);
}

template <class Grid, class Footprint, class... Arguments>
void gather(std::string_view label, const Bins<Grid, Footprint>& bins, const Arguments&... arguments) {
  gather(label, BinPolicy(bins), arguments...);
}

}  // namespace sporos

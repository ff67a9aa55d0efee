// From a grid to particles.
#pragma once

#include <sporos/algorithms/detail/particle_loop.hpp>
#include <sporos/containers/stencil.hpp>

namespace sporos {
namespace detail {

template <class View, class Shape, class Index>
struct GatherLoop : ParticleLoop<View, Index, Stencil<View, Shape>> {
  using Tree = typename View::grid_type::tree_type;
  using Staged = typename Stencil<View, Shape>::Tile;
  static constexpr size_t scratch_bytes = sizeof(Staged);

  Topology<Tree> tree;
  const typename View::value_type* data;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    auto& tile = *reinterpret_cast<Staged*>(group.scratch());
    const Bin bin = this->table.bins[n];
    const auto origin = to_rank<Tree::rank>(bin.origin);
    tile.load(group, tree, data, origin);
    group.barrier();
    this->for_each_particle(group, bin, visit, [&](const auto& place) SPOROS_ALWAYS_INLINE {
      return Stencil<View, Shape>(tile, tree, origin, place);
    });
  }
};

}  // namespace detail

// Calls f(particle, Stencil<View, Footprint>) for each particle. The stencil is centred on the particle's cell.
template <class Grid, class Footprint, class... Traits, class T, class Functor>
void gather(std::string_view label, const BinPolicy<Bins<Grid, Footprint>, Traits...>& policy,
            const SparseView<T, Grid>& view, const Functor& f) {
  using Loop = detail::GatherLoop<SparseView<T, Grid>, Footprint,
                                  detail::ParticleIndex<Functor, BinPolicy<Bins<Grid, Footprint>, Traits...>>>;
  static_assert(detail::accepts<Functor, typename Loop::Arguments>,
                "write a const gather functor as (int particle, Stencil<View, Footprint> u)");
  const Loop loop{{{}, detail::checked_table<Functor>(label, policy, view)},
                  detail::Topology<typename Grid::tree_type>(view.storage().grid()->arrays()),
                  view.data()};
  parallel_for(label, detail::with_loop(policy, loop), f);
}

template <class Grid, class Footprint, class T, class Functor>
void gather(std::string_view label, const Bins<Grid, Footprint>& bins, const SparseView<T, Grid>& view,
            const Functor& f) {
  gather(label, BinPolicy(bins), view, f);
}

}  // namespace sporos

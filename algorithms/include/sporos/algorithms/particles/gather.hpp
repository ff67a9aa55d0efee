// From a grid to particles.
#pragma once

#include <sporos/algorithms/particles/particle_loop.hpp>
#include <sporos/containers/traversal/stencil.hpp>

namespace sporos {
namespace detail {

template <class View, class Shape>
struct MakeStencil {
  const typename Stencil<View, Shape>::Staged& tile;
  const Topology<typename View::grid_type::tree_type>& tree;
  typename View::grid_type::Coord origin;

  SPOROS_INLINE Stencil<View, Shape> operator()(int index) const {
    return Stencil<View, Shape>::around(tile, tree, origin, index);
  }
};

template <class View, class Shape, class Index>
struct GatherLoop : ParticleLoop<View, Index, MakeStencil<View, Shape>> {
  using Tree = typename View::grid_type::tree_type;
  using Staged = typename Stencil<View, Shape>::Staged;
  static constexpr size_t scratch_bytes = sizeof(Staged);

  Topology<Tree> tree;
  const typename View::value_type* data;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    auto& tile = *reinterpret_cast<Staged*>(group.scratch());
    const Bin bin = this->table.bins[n];
    const auto origin = to_rank<Tree::rank>(bin.origin);
    tile.load(group, tree, data, origin);
    group.finish_staging();
    this->for_each_batch(group, bin, visit, {tile, tree, origin});
  }
};

}  // namespace detail

// Calls f(particle, Stencil<View, Footprint>) for each particle. The stencil is centred on the particle's cell.
// Later stages are as in scatter.
template <class Grid, class Footprint, class... Traits, class T, class Functor, class... Later>
void gather(std::string_view label, const BinPolicy<Bins<Grid, Footprint>, Traits...>& policy,
            const SparseView<T, Grid>& view, const Functor& f, const Later&... later) {
  using Index = detail::ParticleIndex<Functor, BinPolicy<Bins<Grid, Footprint>, Traits...>>;
  using Loop = detail::GatherLoop<SparseView<T, Grid>, Footprint, Index>;
  static_assert(detail::stages_fit<detail::Types<Index, Stencil<SparseView<T, Grid>, Footprint>>, detail::Types<>,
                                   Functor, Later...>,
                "write a const gather functor as (int particle, Stencil<View, Footprint> u); a later stage also takes "
                "the trivially copyable result of the one before");
  const Loop loop{{{}, detail::checked_table(label, policy, view, f, later...)},
                  detail::Topology<typename Grid::tree_type>(view.storage().grid()->arrays()),
                  view.data()};
  parallel_for(label, detail::with_loop(policy, loop),
               detail::RunStages<typename Grid::execution_space, Functor, Later...>{{{f}, {later}...}});
}

template <class Grid, class Footprint, class T, class Functor, class... Later>
void gather(std::string_view label, const Bins<Grid, Footprint>& bins, const SparseView<T, Grid>& view,
            const Functor& f, const Later&... later) {
  gather(label, BinPolicy(bins), view, f, later...);
}

}  // namespace sporos

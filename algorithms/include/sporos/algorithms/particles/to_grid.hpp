// From Particles to their grid.
#pragma once

#include <sporos/algorithms/particles/deposit.hpp>

namespace sporos {
namespace detail {

// Sorts the particles if they need it, and activates their nodes. It goes ahead as if none had strayed: the wait that
// activation needs anyway then tells whether that was so.
template <class Table, class Anchors, class Grid>
Anchors activate_nodes(std::string_view label, ParticleStorage& storage, const Grid& grid) {
  for (;;) {
    const Anchors anchors{sorted<Table>(storage, grid.space(), label, Anchors::below, Anchors::above)};
    Patch* patches = Table::takes_thread_block ? nullptr : storage.patches().start(anchors.bin_count);
    activate_footprints(storage.label(), grid, anchors, patches, storage.watch());
    if (!storage.end_watch(true)) return anchors;
  }
}

template <class Weights, class Policy, class Functor, class... Fields, int... I>
void deposit(std::string_view label, const Policy& policy, const Functor& f,
             std::integer_sequence<int, I...> /*fields*/, const Fields&... fields) {
  using Table = typename decltype(policy.particles)::Table;
  using Result = std::remove_cvref_t<std::invoke_result_t<const Functor&, typename Table::Particle&>>;
  using Anchors = SplineAnchors<Table, Weights, faces_of<Fields...>>;
  static_assert(share_count<Result>() == sizeof...(Fields),
                "to_grid's function returns a value or an Affine for its view, or a std::tuple with one for each view");
  static_assert((share_fits<ShareOf<I, Result>, typename FieldTraits<Fields>::Value, Table::rank> && ...),
                "for each view, to_grid's function returns as many components as that view has");
  require_own_views(label, policy, fields...);
  ParticleStorage& storage = policy.particles.storage();
  const auto grid = policy.particles.grid();
  const auto anchors = activate_nodes<Table, Anchors>(label, storage, grid);

  with_layers<as_bits(is_affine<ShareOf<I, Result>>...)>(
      [&]<class... Layers>(const Layers&... layers) {
        constexpr bool changes = changes_particle<Functor>;
        const DepositLoop<Anchors, Weights, changes, Layers...> start{
            {{}, anchors}, storage.cell_size(), changes ? storage.start_watch() : Flag::Handle{}};
        const auto launch = [&](const auto& loop) {
          const Box<4> surveyed = std::exchange(storage.surveyed, {});  // A function that throws raises no flag.
          parallel_for(label, with_loop(policy, loop), OnParticle<typename Table::Space, Functor>{f});
          storage.surveyed = surveyed;
        };
        if constexpr (Table::takes_thread_block) {
          using Tree = typename decltype(policy.particles)::grid_type::tree_type;
          const DepositAtomically<Anchors, Weights, Tree, changes, Layers...> loop{
              start, Topology<Tree>(storage.grid()->arrays()), {{layers}...}};
          launch(loop);
        } else {
          finish_patches(grid, storage.patches(), anchors.bins, anchors.bin_count);
          const DepositInPatches<Anchors, Weights, changes, Layers...> loop{
              start, patch_values<typename Anchors::Geometry, Layers...>(storage.patches())};
          launch(loop);
          loop.patches.apply(
              [&](const auto&... values) { (merge_patches(grid, storage.patches().table(), values, layers), ...); });
        }
      },
      fields...);
}

}  // namespace detail

// (label, particles, views..., f). Activates the nodes around each particle, and calls f(particle) once. That returns
// a value or an Affine for the view, or a std::tuple with one for each. A node at d from where the particle was gains
// W * (value + gradient * d). Throws DomainError, and changes nothing, if a particle's nodes are not all in the domain.
template <class Weights, class P, class Grid, class... Traits, class... Arguments>
void to_grid(std::string_view label, const ParticlePolicy<Particles<P, Grid>, Traits...>& policy,
             const Arguments&... arguments) {
  detail::with_last_first(
      [&]<class Functor, class... Fields>(const Functor& f, const Fields&... fields) {
        static_assert(std::is_invocable_v<const Functor&, P&>,
                      "write to_grid's function as (P& particle) or (const P& particle)");
        if constexpr (detail::check_transfer<Weights, Grid, Fields...>())
          detail::deposit<Weights>(label, policy, f, std::make_integer_sequence<int, sizeof...(Fields)>{}, fields...);
      },
      arguments...);
}

template <class Weights, class P, class Grid, class... Arguments>
void to_grid(std::string_view label, const Particles<P, Grid>& particles, const Arguments&... arguments) {
  to_grid<Weights>(label, ParticlePolicy(particles), arguments...);
}

}  // namespace sporos

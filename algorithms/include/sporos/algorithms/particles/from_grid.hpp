// From a grid to its Particles.
#pragma once

#include <sporos/algorithms/particles/transfer.hpp>
#include <sporos/containers/traversal/tile_bricks.hpp>

namespace sporos {
namespace detail {

// What a function gets for a view.
template <class Functor, int Position, class Field, int Rank>
using SampleFor =
    std::conditional_t<is_affine<std::remove_cvref_t<Parameter<Functor, Position>>>,
                       Affine<typename FieldTraits<Field>::Value, Rank>, typename FieldTraits<Field>::Value>;

template <class Anchors, class Weights, class Tree, bool Changes, class Samples, class... Layers>
struct CollectLoop;

template <class Anchors, class Weights, class Tree, bool Changes, class... Samples, class... Layers>
struct CollectLoop<Anchors, Weights, Tree, Changes, Types<Samples...>, Layers...>
    : TransferLoop<Anchors, Weights, Layers...> {
  using Base = TransferLoop<Anchors, Weights, Layers...>;
  using P = typename Base::P;
  using Brick = BrickOf<Tree>;
  using Arguments = Types<P*, Samples...>;
  struct Scratch {
    typename Base::Tiles tiles;
    TileBricks<Tree, typename Anchors::Geometry> bricks;
  };
  static constexpr size_t scratch_bytes = sizeof(Scratch);
  // With no slack some particle strays in nearly every step, so it does not pay to look.
  static constexpr bool watches = Changes && Anchors::slack > 0;

  Topology<Tree> tree;
  Tuple<Layers...> layers;
  double per_moment;  // From a moment in cells to a gradient in the world.
  Box<Tree::rank> surveyed;
  Flag::Handle moved;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    auto& scratch = *reinterpret_cast<Scratch*>(group.scratch());
    const Bin bin = this->anchors.bins[n];
    stage(group, scratch, bin);
    this->anchors.for_each_batch(
        group, bin, [&](const auto& own, int64_t number, int first, int size) SPOROS_ALWAYS_INLINE {
          typename Base::Batch batch;
          this->locate(own, batch, bin, number, first);
          Base::for_each_layer([&](auto* /*layer*/, auto& part, auto& tile)
                                   SPOROS_ALWAYS_INLINE { part.spline.collect(own, size, tile.nodes); },
                               batch, scratch.tiles);
          auto& chunk = this->anchors.chunk(number);
          own.template for_each_lane<Anchors::batch_lanes>(size, [&](int lane) SPOROS_ALWAYS_INLINE {
            Tuple<Samples...> samples{};
            Base::for_each_layer([&]<class Layer>(Layer* /*layer*/, auto& part)
                                     SPOROS_ALWAYS_INLINE { get_terms<Layer>(part, lane, samples); },
                                 batch);
            P particle = chunk.get(first + lane);
            samples.apply([&](const auto&... each) SPOROS_ALWAYS_INLINE { visit(0, &particle, each...); });
            if constexpr (Changes) chunk.set(first + lane, particle);
            if constexpr (watches) watch(particle, bin);
          });
        });
  }

 private:
  // Fills the part of each tile that the bin reaches.
  template <class Group>
  SPOROS_INLINE void stage(const Group& group, Scratch& scratch, const Bin& bin) const {
    const Box<Tree::rank> reach = this->anchors.reach(bin);
    scratch.bricks.find(group, tree, to_rank<Tree::rank>(bin.origin), reach);
    group.barrier();
    scratch.bricks.for_each(group, tree, to_rank<Tree::rank>(bin.origin), reach,
                            [&](int in_tile, int64_t cell) SPOROS_ALWAYS_INLINE {
                              Base::for_each_layer([&](auto* /*layer*/, const auto& layer, auto& tile)
                                                       SPOROS_ALWAYS_INLINE { tile.nodes[in_tile] = layer.read(cell); },
                                                   layers, scratch.tiles);
                            });
    group.barrier();
  }

  SPOROS_INLINE void watch(const P& particle, const Bin& bin) const {
    const auto halves = this->anchors.halves_of(particle.x);
    if (!surveyed.contains(halves) || this->anchors.has_strayed(halves, to_rank<Tree::rank>(bin.origin))) moved.raise();
  }

  // The batch has moments about the anchor, in cells. APIC's gradient is that about the particle, over D.
  template <class Layer, class Own>
  SPOROS_INLINE void get_terms(Own& own, int lane, Tuple<Samples...>& samples) const {
    using T = typename Layer::Scalar;
    Layer::for_each([&](int c, auto field, int component) SPOROS_ALWAYS_INLINE {
      auto& sample = item<decltype(field)::value>(samples);
      const T value = own.spline.terms[0].component(lane, c);
      if constexpr (is_affine<std::remove_cvref_t<decltype(sample)>>) {
        using Parts = Components<decltype(sample.value)>;
        Parts::of(sample.value, component) = value;
        static_for<Tree::rank>([&](int level) SPOROS_ALWAYS_INLINE {
          T& slope = Parts::of(sample.gradient, component, Brick::nth_fastest(level));
          const T moment = own.spline.terms[1 + level].component(lane, c);
          if constexpr (requires { Weights::inertia; }) {
            slope = (moment - own.distances[level][lane] * value) * static_cast<T>(per_moment);
          } else {
            slope = moment * static_cast<T>(per_moment);
          }
        });
      } else {
        Components<std::remove_cvref_t<decltype(sample)>>::of(sample, component) = value;
      }
    });
  }
};

template <class Weights, class Policy, class Functor, class... Fields, int... I>
void collect(std::string_view label, const Policy& policy, const Functor& f,
             std::integer_sequence<int, I...> /*fields*/, const Fields&... fields) {
  using Table = typename decltype(policy.particles)::Table;
  using Tree = typename decltype(policy.particles)::grid_type::tree_type;
  using Anchors = SplineAnchors<Table, Weights, faces_of<Fields...>>;
  using Samples = Types<SampleFor<Functor, I + 1, Fields, Tree::rank>...>;
  static_assert(((FieldTraits<Fields>::join == Join::sum) && ...), "minimum() and maximum() are for to_grid");
  static_assert(
      std::is_invocable_v<const Functor&, typename Table::Particle&,
                          const SampleFor<Functor, I + 1, Fields, Tree::rank>&...>,
      "write from_grid's function as (P& particle, and for each view its value T or a const Affine<T, rank>&)");
  static_assert(!copies_particle<Functor, typename Table::Particle>,
                "from_grid's function takes its particle as P& or const P&, not by value");
  require_own_views(label, policy, fields...);
  ParticleStorage& storage = policy.particles.storage();
  storage.end_watch();
  // A read outside the domain gives the background, so only the particle itself must be inside.
  const Anchors anchors{sorted<Table>(storage, policy.space(), label, -1, 0)};
  storage.grid()->refresh();
  double per_moment = 1 / storage.cell_size();
  if constexpr (requires { Weights::inertia; }) per_moment /= Weights::inertia;

  with_layers<as_bits(is_affine<SampleFor<Functor, I + 1, Fields, Tree::rank>>...)>(
      [&]<class... Layers>(const Layers&... layers) {
        using Loop = CollectLoop<Anchors, Weights, Tree, changes_particle<Functor>, Samples, Layers...>;
        const Loop loop{{{}, anchors},
                        Topology<Tree>(storage.grid()->arrays()),
                        {{layers}...},
                        per_moment,
                        to_rank<Tree::rank>(storage.surveyed),
                        Loop::watches ? storage.start_watch() : Flag::Handle{}};
        if (changes_particle<Functor> && !Loop::watches) storage.surveyed = {};
        parallel_for(label, with_loop(policy, loop), OnParticle<typename Table::Space, Functor>{f});
      },
      fields...);
}

}  // namespace detail

// (label, particles, views..., f). Calls f(particle, one sample for each view) once for each particle. A parameter that
// is a value gets the sum of W u. An Affine also gets a gradient: APIC's, or with Linear the interpolant's. Throws
// DomainError, and changes nothing, if a particle is outside the domain.
template <class Weights, class P, class Grid, class... Traits, class... Arguments>
void from_grid(std::string_view label, const ParticlePolicy<Particles<P, Grid>, Traits...>& policy,
               const Arguments&... arguments) {
  detail::with_last_first(
      [&]<class Functor, class... Fields>(const Functor& f, const Fields&... fields) {
        if constexpr (detail::check_transfer<Weights, Grid, Fields...>())
          detail::collect<Weights>(label, policy, f, std::make_integer_sequence<int, sizeof...(Fields)>{}, fields...);
      },
      arguments...);
}

template <class Weights, class P, class Grid, class... Arguments>
void from_grid(std::string_view label, const Particles<P, Grid>& particles, const Arguments&... arguments) {
  from_grid<Weights>(label, ParticlePolicy(particles), arguments...);
}

}  // namespace sporos

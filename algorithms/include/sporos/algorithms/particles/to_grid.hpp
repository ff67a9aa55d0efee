// From Particles to their grid.
#pragma once

#include <sporos/algorithms/particles/merge.hpp>
#include <sporos/algorithms/particles/transfer.hpp>

#include <tuple>

namespace sporos {
namespace detail {

// What a function returned for one of the views.
template <int Field, class Result>
SPOROS_INLINE const auto& share_of(const Result& result) {
  if constexpr (requires { std::tuple_size<Result>::value; }) {
    return std::get<Field>(result);
  } else {
    return result;  // NOLINT(bugprone-return-const-ref-from-parameter): the caller holds it.
  }
}

template <class Result>
constexpr size_t share_count() {
  if constexpr (requires { std::tuple_size<Result>::value; }) {
    return std::tuple_size_v<Result>;
  } else {
    return std::is_void_v<Result> ? 0 : 1;
  }
}

template <int Field, class Result>
using ShareOf = std::remove_cvref_t<decltype(share_of<Field>(std::declval<const Result&>()))>;

// Whether it has the components of a view's value, of any type of number.
template <class Share, class Value, int Rank>
inline constexpr bool share_fits =
    std::is_arithmetic_v<typename Components<Share>::Scalar> && Components<Share>::count == Components<Value>::count;
template <class T, class Value, int Rank, int Own>
inline constexpr bool share_fits<Affine<T, Own>, Value, Rank> = Own == Rank && share_fits<T, Value, Rank>;

template <class Anchors, class Weights, bool Changes, class... Layers>
struct DepositLoop : TransferLoop<Anchors, Weights, Layers...> {
  using Base = TransferLoop<Anchors, Weights, Layers...>;
  using P = typename Base::P;
  using Arguments = Types<P*>;

  Tuple<PatchValues<typename Anchors::Geometry, Layers>...> patches;
  double cell_size;
  int* moved = nullptr;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    auto& scratch = *reinterpret_cast<typename Base::Scratch*>(group.scratch());
    const Bin bin = this->anchors.bins[n];
    Base::for_each_layer(scratch, [&](auto i, auto& own, auto* /*layer*/) SPOROS_ALWAYS_INLINE {
      item<decltype(i)::value>(patches).start(group, n, own.tile);
    });
    BitsOf<RealOf<P>> changed_bits = 0;
    this->anchors.for_each_chunk(bin, [&](int64_t number, int size) SPOROS_ALWAYS_INLINE {
      this->locate(group, scratch, number);
      auto& chunk = this->anchors.chunk(number);
      group.template for_each_lane<Anchors::lanes>(size, [&](int lane) SPOROS_ALWAYS_INLINE {
        P particle = chunk.get(lane);
        const auto x = particle.x;
        const auto result = visit(0, &particle);
        static_for<Base::rank>(
            [&](int axis) SPOROS_ALWAYS_INLINE { changed_bits |= bits_of(x[axis]) ^ bits_of(particle.x[axis]); });
        Base::for_each_layer(scratch, [&]<class Layer>(int /*i*/, auto& own, Layer* /*layer*/)
                                          SPOROS_ALWAYS_INLINE { set_terms<Layer>(own, lane, result); });
        if constexpr (Changes) chunk.set(lane, particle);
      });
      deposit(group, scratch, size);
    });
    if (Changes && changed_bits != 0) raise_flag(moved);
    Base::for_each_layer(scratch, [&](auto i, auto& own, auto* /*layer*/) SPOROS_ALWAYS_INLINE {
      item<decltype(i)::value>(patches).store(group, n, own.tile);
    });
  }

 private:
  // One particle at a time, in all layers: while a layer waits for the last particle's stores, the others go on.
  template <class Group>
  SPOROS_INLINE static void deposit(const Group& group, typename Base::Scratch& scratch, int size) {
    Base::for_each_layer(scratch,
                         [&](int /*i*/, auto& own, auto* /*layer*/) SPOROS_ALWAYS_INLINE { own.batch.prepare(group); });
    group.barrier();
    group.unrolled([&](const auto& threads) SPOROS_ALWAYS_INLINE {
      SPOROS_NO_UNROLL
      for (int lane = 0; lane < size; ++lane) {
        Base::for_each_layer(scratch, [&]<class Layer>(int /*i*/, auto& own, Layer* /*layer*/) SPOROS_ALWAYS_INLINE {
          if constexpr (Layer::how == Join::sum) {
            own.batch.deposit(threads, lane, own.tile);
          } else {
            own.batch.deposit(threads, lane, own.tile,
                              [](auto& node, const auto& value) SPOROS_ALWAYS_INLINE { Layer::join(node, value); });
          }
        });
        group.barrier();
      }
    });
  }

  // The value at the anchor, and its change from one node to the next.
  template <class Layer, class Own, class Result>
  SPOROS_INLINE void set_terms(Own& own, int lane, const Result& result) const {
    using T = typename Layer::Scalar;
    constexpr int slopes = Layer::has_slopes ? Base::rank : 0;
    Vec<T, 1 + slopes> terms[Layer::width] = {};
    Layer::for_each([&](int c, auto field, int component) SPOROS_ALWAYS_INLINE {
      const auto& share = share_of<decltype(field)::value>(result);
      if constexpr (is_affine<std::remove_cvref_t<decltype(share)>>) {
        using Parts = Components<decltype(share.value)>;
        terms[c][0] = static_cast<T>(Parts::of(share.value, component));
        static_for<slopes>([&](int level) SPOROS_ALWAYS_INLINE {
          const auto slope = Parts::of(share.gradient, component, Anchors::Brick::nth_fastest(level));
          terms[c][1 + level] = static_cast<T>(slope) * static_cast<T>(cell_size);
          terms[c][0] -= terms[c][1 + level] * own.distances[level][lane];
        });
      } else {
        terms[c][0] = static_cast<T>(Components<std::remove_cvref_t<decltype(share)>>::of(share, component));
      }
    });
    static_for<Layer::width>([&](int c) SPOROS_ALWAYS_INLINE {
      static_for<1 + slopes>([&](int t) SPOROS_ALWAYS_INLINE { own.batch.terms[t].component(lane, c) = terms[c][t]; });
    });
  }
};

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
  const Anchors anchors{sorted<Table>(storage, policy.space(), label, Anchors::below, Anchors::above)};
  activate_footprints(storage.label(), grid, anchors, storage.patches());

  with_layers<as_bits(is_affine<ShareOf<I, Result>>...)>(
      [&]<class... Layers>(const Layers&... layers) {
        DepositLoop<Anchors, Weights, changes_particle<Functor>, Layers...> loop{
            {{}, anchors}, patch_values<typename Anchors::Geometry, Layers...>(storage.patches()), storage.cell_size()};
        const auto launch = [&](int* moved) {
          loop.moved = moved;
          parallel_for(label, with_loop(policy, loop), OnParticle<typename Table::Space, Functor>{f});
        };
        changes_particle<Functor> ? storage.watch_for_moves(launch) : launch(nullptr);
        loop.patches.apply(
            [&](const auto&... values) { (merge_patches(grid, storage.patches().table(), values, layers), ...); });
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

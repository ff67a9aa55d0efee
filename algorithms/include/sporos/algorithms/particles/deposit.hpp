// The loops of to_grid. Each calls the user's function and sums a bin's particles in tiles. A host thread then stores
// those as patches, and a thread block adds them to the views atomically.
#pragma once

#include <sporos/algorithms/particles/merge.hpp>
#include <sporos/algorithms/particles/transfer.hpp>
#include <sporos/containers/traversal/cell_sums.hpp>
#include <sporos/containers/traversal/tile_bricks.hpp>

#include <tuple>

namespace sporos::detail {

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

  double cell_size;
  Flag::Handle moved;

  // Sets a batch from what the function returns.
  template <class Lanes, class Visit>
  SPOROS_INLINE void evaluate(const Lanes& own, typename Base::Batch& batch, const Bin& bin, int64_t n, int first,
                              int size, const Visit& visit) const {
    this->locate(own, batch, bin, n, first);
    auto& chunk = this->anchors.chunk(n);
    BitsOf<RealOf<P>> changed_bits = 0;
    own.template for_each_lane<Anchors::batch_lanes>(size, [&](int lane) SPOROS_ALWAYS_INLINE {
      P particle = chunk.get(first + lane);
      const auto x = particle.x;
      const auto result = visit(0, &particle);
      static_for<Base::rank>(
          [&](int axis) SPOROS_ALWAYS_INLINE { changed_bits |= bits_of(x[axis]) ^ bits_of(particle.x[axis]); });
      Base::for_each_layer([&]<class Layer>(Layer* /*layer*/, auto& part)
                               SPOROS_ALWAYS_INLINE { set_terms<Layer>(part, lane, result); },
                           batch);
      if constexpr (Changes) chunk.set(first + lane, particle);
    });
    if (Changes && changed_bits != 0) moved.raise();
  }

 private:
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
      static_for<1 + slopes>([&](int t) SPOROS_ALWAYS_INLINE { own.spline.terms[t].component(lane, c) = terms[c][t]; });
    });
  }
};

template <class Anchors, class Weights, bool Changes, class... Layers>
struct DepositInPatches : DepositLoop<Anchors, Weights, Changes, Layers...> {
  using Base = TransferLoop<Anchors, Weights, Layers...>;
  static constexpr size_t scratch_bytes = sizeof(typename Base::Tiles);

  Tuple<PatchValues<typename Anchors::Geometry, Layers>...> patches;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    auto& tiles = *reinterpret_cast<typename Base::Tiles*>(group.scratch());
    const Bin bin = this->anchors.bins[n];
    Base::for_each_layer([&](auto* /*layer*/, const auto& values, auto& tile)
                             SPOROS_ALWAYS_INLINE { values.start(group, n, tile.nodes); },
                         patches, tiles);
    this->anchors.for_each_batch(group, bin,
                                 [&](const Group& /*lanes*/, int64_t number, int first, int size) SPOROS_ALWAYS_INLINE {
                                   typename Base::Batch batch;
                                   this->evaluate(group, batch, bin, number, first, size, visit);
                                   add(group, batch, size, tiles);
                                 });
    Base::for_each_layer([&](auto* /*layer*/, const auto& values, auto& tile)
                             SPOROS_ALWAYS_INLINE { values.store(group, n, tile.nodes); },
                         patches, tiles);
  }

 private:
  // One particle at a time, in all layers: while a layer waits for the last particle's stores, the others go on.
  template <class Group>
  SPOROS_INLINE static void add(const Group& group, typename Base::Batch& batch, int size,
                                typename Base::Tiles& tiles) {
    Base::for_each_layer([&](auto* /*layer*/, auto& part) SPOROS_ALWAYS_INLINE { part.spline.prepare(group); }, batch);
    for (int lane = 0; lane < size; ++lane) {
      Base::for_each_layer(
          [&]<class Layer>(Layer* /*layer*/, auto& part, auto& tile) SPOROS_ALWAYS_INLINE {
            if constexpr (Layer::how == Join::sum) {
              part.spline.deposit(lane, tile.nodes);
            } else {
              part.spline.deposit(group, lane, tile.nodes,
                                  [](auto& node, const auto& value) SPOROS_ALWAYS_INLINE { Layer::join(node, value); });
            }
          },
          batch, tiles);
    }
  }
};

template <class Anchors, class Weights, class Tree, bool Changes, class... Layers>
struct DepositAtomically : DepositLoop<Anchors, Weights, Changes, Layers...> {
  using Base = TransferLoop<Anchors, Weights, Layers...>;
  using Geometry = typename Anchors::Geometry;
  template <class Layer>
  using Listed = ListedParticle<typename Layer::Scalar, Layer::width, Tree::rank, Layer::has_slopes>;
  static constexpr size_t listed_bytes = [] {
    size_t most = 0;
    ((most = max(most, sizeof(Listed<Layers>))), ...);
    return most;
  }();
  struct Scratch {
    typename Base::Tiles tiles;
    CellSums<typename Geometry::Padded, typename Anchors::Footprint, Base::group_width, listed_bytes> sums;
    TileBricks<Tree, Geometry> bricks;
  };
  static constexpr size_t scratch_bytes = sizeof(Scratch);

  Topology<Tree> tree;
  Tuple<Layers...> layers;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    auto& scratch = *reinterpret_cast<Scratch*>(group.scratch());
    const Bin bin = this->anchors.bins[n];
    scratch.bricks.find(group, tree, to_rank<Tree::rank>(bin.origin), Geometry::tile_cells());
    scratch.sums.start(group);
    group.for_each(Geometry::Padded::volume(), [&](int i) {
      Base::for_each_layer([&]<class Layer>(Layer* /*layer*/, auto& tile) { tile.nodes[i] = Layer::identity(); },
                           scratch.tiles);
    });
    group.barrier();
    group.template for_each_round<Anchors::lanes, Base::group_width, typename Base::Batch>(
        bin.size,
        [&](auto& batch, const auto& own, int chunk, int first, int size) {
          this->evaluate(own, batch, bin, bin.first_item + chunk, first, size, visit);
        },
        [&](auto& batch, int size) {
          Base::for_each_layer(
              [&]<class Layer>(Layer* /*layer*/, auto& part, auto& tile) {
                scratch.sums.template add<Rule<Layer>>(
                    group, size, part.spline.anchors[0], [&] { return listed<Layer>(part); }, tile.nodes);
              },
              batch, scratch.tiles);
        });
    scratch.bricks.for_each(
        group, tree, to_rank<Tree::rank>(bin.origin), Geometry::tile_cells(), [&](int in_tile, int64_t cell) {
          Base::for_each_layer(
              [&](auto* /*layer*/, const auto& layer, auto& tile) { layer.join_atomically(cell, tile.nodes[in_tile]); },
              layers, scratch.tiles);
        });
  }

 private:
  // As CellSums has it.
  template <class Layer>
  struct Rule : Layer {
    using T = typename Layer::Scalar;

    SPOROS_INLINE static auto weights([[maybe_unused]] T distance) {
      if constexpr (Layer::how == Join::sum) {
        return Weights::weights(distance);
      } else {
        return Vec<T, Anchors::Footprint::hi - Anchors::Footprint::lo + 1>::all(1);
      }
    }
  };

  template <class Layer, class Part>
  SPOROS_INLINE static Listed<Layer> listed(Part& part) {
    Listed<Layer> particle{};
    static_for<Layer::has_slopes ? 1 + Tree::rank : 1>([&](int t) {
      static_for<Layer::width>([&](int c) { particle.terms[t][c] = part.spline.terms[t].component(0, c); });
    });
    static_for<Layer::how == Join::sum ? Tree::rank : 0>(
        [&](int level) { particle.distances[level] = part.distances[level][0]; });
    return particle;
  }
};

}  // namespace sporos::detail

// What to_grid and from_grid share: where a particle's nodes are, and their weights.
#pragma once

#include <sporos/algorithms/particles/footprints.hpp>
#include <sporos/algorithms/particles/layers.hpp>
#include <sporos/algorithms/particles/particle_policy.hpp>
#include <sporos/algorithms/particles/splines.hpp>
#include <sporos/containers/traversal/spline_batch.hpp>

namespace sporos::detail {

// The anchors of particles, as footprints.hpp has it. `Faces` has bit 0 for nodes at the cells' centres, and bit 1 for
// nodes on their faces. A home holds the particles whose nearest cell is in its brick, or in the slack around that.
template <class Table, class Weights, unsigned Faces>
struct SplineAnchors : Table {
  using Footprint = typename Weights::Footprint;
  using Real = RealOf<typename Table::Particle>;
  using Point = Coord<Table::rank>;
  static_assert(Table::batch_lanes == 1 || Table::slack == 0);
  static constexpr int odd = (Footprint::hi - Footprint::lo + 1) % 2;
  static constexpr int staggered = Faces >> 1;
  using Geometry = Halo<typename Table::Brick,
                        Window<Footprint::lo - 1 + odd - Table::slack, Footprint::hi + odd * staggered + Table::slack>>;

  // The half cells, past those of the domain, between which every node is inside it.
  static constexpr int below = -2 * Footprint::lo - odd;
  static constexpr int above = -2 * Footprint::hi - odd - staggered;

  // Its index in the tile, for nodes that are staggered along the axis `face`. `distance` gets the way from there to
  // the particle, in cells.
  SPOROS_INLINE int anchor(const Bin& bin, const Vec<Real, Table::rank>& x, int face,
                           Vec<Real, Table::rank>& distance) const {
    Point nearest;
    const Point step = Point::from([&](int axis) SPOROS_ALWAYS_INLINE {
      const Real halves = x[axis] * this->half_cells.per_unit;
      const int half_cell = floor_in_range(halves);
      nearest[axis] = this->half_cells.nearest_cell(half_cell);
      const int node = (half_cell + odd + (axis == face ? 1 : 0)) >> 1;
      // Each difference is exact, however far from 0 the particle is.
      distance[axis] = axis != face ? Real{0.5} * halves - static_cast<Real>(node)
                                    : Real{0.5} * halves - static_cast<Real>(nearest[axis]) +
                                          (Real{0.5} - static_cast<Real>(node - nearest[axis]));
      return node - nearest[axis];
    });
    // The remainder also keeps the unused lanes of a batch inside the tile.
    return Geometry::tile_index(
        (Table::batch_lanes > 1 ? Table::Brick::remainder(nearest) : nearest - to_rank<Table::rank>(bin.origin)) +
        step);
  }

  SPOROS_INLINE Box<Table::rank> reach(const Bin& bin) const {
    if (bin.size > Backend<typename Table::Space>::Thresholds::searched_items) return Geometry::tile_cells();
    Point lowest = Point::all(INT32_MAX);
    Point highest = Point::all(INT32_MIN);
    this->for_each_chunk(bin, [&](int64_t n, int size) SPOROS_ALWAYS_INLINE {
      this->prefetch_positions(n);
      const auto& chunk = this->chunk(n);
      for (int lane = 0; lane < size; ++lane) {
        static_for<Table::rank>([&](int axis) SPOROS_ALWAYS_INLINE {
          const int half_cell = floor_in_range(chunk.get(lane).x[axis] * this->half_cells.per_unit);
          lowest[axis] = min(lowest[axis], half_cell);
          highest[axis] = max(highest[axis], half_cell);
        });
      }
    });
    const auto node = [&](const Point& half_cell, int shift, int offset) SPOROS_ALWAYS_INLINE {
      return Point::from([&](int axis) SPOROS_ALWAYS_INLINE {
        return ((half_cell[axis] + odd + shift) >> 1) + offset - bin.origin[axis];
      });
    };
    return {node(lowest, 0, Footprint::lo), node(highest, staggered, Footprint::hi + 1)};
  }

  template <class Group, class F>
  SPOROS_INLINE void for_each_anchor(const Group& group, const Bin& bin, const F& f) const {
    this->for_each_batch(group, bin, [&](const auto& own, int64_t n, int first, int size) SPOROS_ALWAYS_INLINE {
      this->prefetch_positions(n);
      const auto& chunk = this->chunk(n);
      static_for<1 + Table::rank>([&](int k) SPOROS_ALWAYS_INLINE {
        if ((Faces >> min(k, 1) & 1) == 0) return;
        int anchors[Table::batch_lanes];
        own.template for_each_lane<Table::batch_lanes>(size, [&](int lane) SPOROS_ALWAYS_INLINE {
          Vec<Real, Table::rank> distance;
          anchors[lane] = anchor(bin, chunk.get(first + lane).x, k - 1, distance);
        });
        own.for_each(size, [&](int lane) SPOROS_ALWAYS_INLINE { f(anchors[lane]); });
      });
    });
  }
};

template <class Anchors, class Layer>
struct LayerTile {
  alignas(Anchors::takes_thread_block ? 16 : 64) typename Layer::Node nodes[Anchors::Geometry::Padded::volume()];
};

// A thread's batch of particles, as one layer sees them.
template <class Anchors, class Weights, class Layer>
struct LayerBatch {
  using T = typename Layer::Scalar;
  using Padded = typename Anchors::Geometry::Padded;
  static constexpr int rank = Anchors::rank;
  static_assert(std::is_floating_point_v<T> || (Layer::how != Join::sum && !Layer::has_slopes),
                "a transfer's weights and gradients need a view of float or double, or of a Vec of them");

  SplineBatch<Padded, typename Anchors::Footprint, T, Layer::width, Layer::has_slopes, Anchors::batch_lanes> spline;
  T distances[rank][Anchors::batch_lanes];  // By level.

  SPOROS_INLINE void locate(const Anchors& anchors, const Bin& bin, const Vec<typename Anchors::Real, rank>& x,
                            int lane) {
    Vec<typename Anchors::Real, rank> distance;
    spline.anchors[lane] = anchors.anchor(bin, x, Layer::face, distance);
    static_for<std::is_floating_point_v<T> ? rank : 0>([&](auto level) SPOROS_ALWAYS_INLINE {
      const auto own = static_cast<T>(distance[Padded::nth_fastest(level)]);
      const auto weights = Weights::weights(own);
      distances[level][lane] = own;
      static_for<weights.size()>([&](int k) SPOROS_ALWAYS_INLINE { spline.weight(level, k, lane) = weights[k]; });
    });
  }
};

template <class Anchors, class Weights, class... Layers>
struct TransferLoop : BinShape<typename Anchors::Space, Anchors::takes_thread_block> {
  using P = typename Anchors::Particle;
  using Tiles = Tuple<LayerTile<Anchors, Layers>...>;
  using Batch = Tuple<LayerBatch<Anchors, Weights, Layers>...>;
  static constexpr int rank = Anchors::rank;

  Anchors anchors;
  int64_t count = anchors.bin_count;

  // Calls f(a null pointer to its type, its item of each tuple...) for each layer.
  template <class F, class... Tuples>
  SPOROS_INLINE static void for_each_layer(const F& f, Tuples&... tuples) {
    static_for<sizeof...(Layers)>([&](auto i) SPOROS_ALWAYS_INLINE {
      f(static_cast<typename TypeAt<decltype(i)::value, Types<Layers...>>::type*>(nullptr),
        item<decltype(i)::value>(tuples)...);
    });
  }

  // In a loop of its own, which is vector instructions whether or not the user's function can be. Lanes that
  // are not in use hold zeros.
  template <class Lanes>
  SPOROS_INLINE void locate(const Lanes& own, Batch& batch, const Bin& bin, int64_t n, int first) const {
    anchors.prefetch_all(n);
    const auto& chunk = anchors.chunk(n);
    own.template for_each_lane<Anchors::batch_lanes>(Anchors::batch_lanes, [&](int lane) SPOROS_ALWAYS_INLINE {
      const auto x = chunk.get(first + lane).x;
      for_each_layer([&](auto* /*layer*/, auto& part) SPOROS_ALWAYS_INLINE { part.locate(anchors, bin, x, lane); },
                     batch);
    });
  }
};

template <class... Fields>
inline constexpr unsigned faces_of = ((FieldTraits<Fields>::is_staggered ? 2U : 1U) | ...);

template <class Weights, class Grid, class... Fields>
constexpr bool check_transfer() {
  constexpr bool has_weights = requires { Weights::weights(0.0f); };
  constexpr bool has_views = sizeof...(Fields) > 0 && (FieldTraits<Fields>::is_field && ...);
  static_assert(has_weights, "a transfer's weights are Linear, Quadratic or Cubic");
  static_assert(has_views, "between the particles and the function, a transfer takes sparse views of numbers or Vecs");
  if constexpr (has_views) {
    static_assert((std::same_as<typename FieldTraits<Fields>::View::grid_type, Grid> && ...),
                  "a transfer takes views of the particles' own grid");
  }
  return has_weights && has_views;
}

template <class Policy, class... Fields>
void require_own_views(std::string_view label, const Policy& policy, const Fields&... fields) {
  check_particle_count(label, policy);
  (require_field_of(policy.particles.storage().grid().get(), &FieldTraits<Fields>::view_of(fields).storage(), label),
   ...);
}

}  // namespace sporos::detail

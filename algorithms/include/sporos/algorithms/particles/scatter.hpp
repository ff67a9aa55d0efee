// From particles to a grid, with no atomics on the grid.
//
// Each bin's particles add into a tile of its own. Each brick then sums the parts of the tiles that cover it, in a
// fixed order.
#pragma once

#include <sporos/algorithms/particles/particle_loop.hpp>
#include <sporos/algorithms/particles/tile.hpp>

namespace sporos {
namespace detail {

template <class View, class Shape>
struct MakeTile {
  typename View::value_type* sums;
  int* lock;
  typename View::grid_type::Coord origin;

  SPOROS_INLINE Tile<View, Shape> operator()(int index) const { return {sums, lock, origin, index}; }
};

template <class View, class Shape, class Index>
struct ScatterLoop : ParticleLoop<View, Index, MakeTile<View, Shape>> {
  using T = typename View::value_type;
  using Tree = typename View::grid_type::tree_type;
  static constexpr int tile_cells = Halo<BrickOf<Tree>, Shape>::Padded::volume();
  struct Scratch {
    T sums[tile_cells];
    int lock;
  };
  static constexpr size_t scratch_bytes = sizeof(Scratch);

  T* tiles;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    auto& scratch = *reinterpret_cast<Scratch*>(group.scratch());
    const Bin bin = this->table.bins[n];
    group.for_each(tile_cells, [&](int i) { scratch.sums[i] = reduction_identity<T>::sum(); });
    group.for_each(1, [&](int /*i*/) { scratch.lock = 0; });
    group.barrier();
    this->for_each_batch(group, bin, visit, {scratch.sums, &scratch.lock, to_rank<Tree::rank>(bin.origin)});
    group.barrier();
    group.for_each(tile_cells, [&](int i) { tiles[n * tile_cells + i] = scratch.sums[i]; });
  }
};

// Visits (a cell's index, the sum of the tiles there) for each active cell of a brick that any tile covers.
template <class T, class Tree, class Shape>
struct MergeLoop : BrickLoop<BrickOf<Tree>> {
  using Brick = BrickOf<Tree>;
  using Geometry = Halo<Brick, Shape>;
  using Arguments = Types<int64_t, T>;
  struct Scratch {
    T sums[Brick::volume()];
    BinRange sources[Geometry::Around::volume()];
  };
  using BrickShape<Brick>::lanes;
  static constexpr size_t scratch_bytes = sizeof(Scratch);

  BinTable table;
  const T* tiles;
  Topology<Tree> tree;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    auto& scratch = *reinterpret_cast<Scratch*>(group.scratch());
    if (!find_sources(group, scratch.sources, this->origin(n))) return;
    group.for_each(Brick::volume(), [&](int i) { scratch.sums[i] = reduction_identity<T>::sum(); });
    group.barrier();
    Geometry::for_each_neighbour([&](auto neighbour) SPOROS_ALWAYS_INLINE {
      const BinRange bins = scratch.sources[neighbour];
      for (int64_t bin = bins.first; bin < bins.first + bins.count; ++bin) {
        const T* tile = tiles + bin * Geometry::Padded::volume();
        Geometry::for_each_shared_cell(group, neighbour, [&](int in_brick, int in_tile) SPOROS_ALWAYS_INLINE {
          scratch.sums[in_brick] += tile[in_tile];
        });
      }
      group.barrier();
    });
    const int64_t first = this->first_cell(n);
    group.template for_each_set<Brick::volume(), lanes>(this->words(n), [&](int run, int lane) SPOROS_ALWAYS_INLINE {
      visit(lane, first + int64_t{run} * lanes + lane, scratch.sums[run * lanes + lane]);
    });
  }

 private:
  // sources[k] gets the bins of the brick that has this one for its neighbour k. False if there are none at all.
  template <class Group>
  SPOROS_INLINE bool find_sources(const Group& group, BinRange* sources, const Coord<Tree::rank>& origin) const {
    group.for_each(Geometry::Around::volume(), [&](int k) {
      const uint32_t brick =
          Geometry::is_needed(k) ? tree.find_brick(origin - Geometry::step(k) * Brick::extents()) : 0;
      sources[k] = table.bins_of_brick[brick < table.brick_bound ? brick : 0];
    });
    group.barrier();
    int64_t bins = 0;
    for (int k = 0; k < Geometry::Around::volume(); ++k) bins += sources[k].count;
    return bins > 0;
  }
};

template <class T>
struct AddAt {
  T* data;

  SPOROS_INLINE void operator()(int64_t index, const T& sum) const { data[index] += sum; }
};

}  // namespace detail

// Calls f(particle, Tile<View, Footprint>) for each particle, and adds all that it adds to the view. T needs +=.
// Each later stage is called in the same way, and also gets what the one before it returned for that particle.
template <class Grid, class Footprint, class... Traits, class T, class Functor, class... Later>
void scatter(std::string_view label, const BinPolicy<Bins<Grid, Footprint>, Traits...>& policy,
             const SparseView<T, Grid>& view, const Functor& f, const Later&... later) {
  using Tree = typename Grid::tree_type;
  using Index = detail::ParticleIndex<Functor, BinPolicy<Bins<Grid, Footprint>, Traits...>>;
  using Loop = detail::ScatterLoop<SparseView<T, Grid>, Footprint, Index>;
  static_assert(detail::stages_fit<detail::Types<Index, Tile<SparseView<T, Grid>, Footprint>>, detail::Types<>, Functor,
                                   Later...>,
                "write a const scatter functor as (int particle, Tile<View, Footprint> tile); a later stage also takes "
                "the trivially copyable result of the one before");
  const detail::BinTable& table = detail::checked_table(label, policy, view, f, later...);
  T* tiles = policy.bins.storage().template workspace<T>(table.bin_count * Loop::tile_cells);
  parallel_for(label, detail::with_loop(policy, Loop{{{}, table}, tiles}),
               detail::RunStages<typename Grid::execution_space, Functor, Later...>{{{f}, {later}...}});

  detail::GridStorage& grid = *view.storage().grid().get();
  const detail::LoopPolicy<typename Grid::execution_space, detail::MergeLoop<T, Tree, Footprint>> merge{
      policy.space(), {grid.snapshot().bricks, table, tiles, detail::Topology<Tree>(grid.arrays())}};
  parallel_for("sporos::scatter::merge", merge, detail::AddAt<T>{view.data()});
}

template <class Grid, class Footprint, class T, class Functor, class... Later>
void scatter(std::string_view label, const Bins<Grid, Footprint>& bins, const SparseView<T, Grid>& view,
             const Functor& f, const Later&... later) {
  scatter(label, BinPolicy(bins), view, f, later...);
}

}  // namespace sporos

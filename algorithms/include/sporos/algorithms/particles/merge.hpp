// From the tiles of bins to patches, and from patches to a grid's views. See patches.hpp.
//
// A *sink* says what the tiles hold and where it goes. It has
//   Node, identity(), join(Node& into, const Node& other)
//   operator()(a cell's index in the views, const Node& total)
#pragma once

#include <sporos/algorithms/particles/patches.hpp>
#include <sporos/containers/traversal/brick_loop.hpp>
#include <sporos/containers/traversal/halo.hpp>
#include <sporos/core/dispatch/loop_policy.hpp>
#include <sporos/core/dispatch/parallel.hpp>

namespace sporos::detail {

// The values of all the patches, for one sink. A patch's own are in the memory order of its box.
template <class Geometry, class Sink>
struct PatchValues {
  using Node = typename Sink::Node;
  using Point = typename Geometry::Point;

  const Patch* patches;
  Node* values;

  // Before a bin adds into its tile, and after. The group needs a barrier in between, on both sides.
  template <class Group>
  SPOROS_INLINE void start(const Group& group, int64_t bin, Node* tile) const {
    const Box<Point::rank> box = to_rank<Point::rank>(patches[bin].cells);
    const int first = Geometry::tile_index(box.lo);
    group.for_each(Geometry::tile_index(box.hi - Point::all(1)) + 1 - first,
                   [&](int i) SPOROS_ALWAYS_INLINE { tile[first + i] = Sink::identity(); });
  }
  template <class Group>
  SPOROS_INLINE void store(const Group& group, int64_t bin, const Node* tile) const {
    const Box<Point::rank> box = to_rank<Point::rank>(patches[bin].cells);
    if (box == Geometry::tile_cells()) {
      Node* own = values + patches[bin].first_value;
      return group.for_each(Geometry::Padded::volume(), [&](int i) SPOROS_ALWAYS_INLINE { own[i] = tile[i]; });
    }
    for_each(group, bin, box,
             [&](const Point& c, Node& value) SPOROS_ALWAYS_INLINE { value = tile[Geometry::tile_index(c)]; });
  }

  // Calls f(cell, value) for the cells of a bin's patch that are in a box.
  template <class Group, class F>
  SPOROS_INLINE void for_each(const Group& group, int64_t bin, const Box<Point::rank>& within, const F& f) const {
    const Box<Point::rank> box = to_rank<Point::rank>(patches[bin].cells);
    Node* own = values + patches[bin].first_value;
    Geometry::for_each_cell(group, intersection(box, within), [&](const Point& c) SPOROS_ALWAYS_INLINE {
      int index = 0;
      static_for<Point::rank>([&](int n) SPOROS_ALWAYS_INLINE {
        const int axis = Geometry::Brick::nth_fastest(Point::rank - 1 - n);
        index = index * (box.hi[axis] - box.lo[axis]) + (c[axis] - box.lo[axis]);
      });
      f(c, own[index]);
    });
  }
};

// Shares out the workspace. GCC 12, as nvcc's host compiler, cannot mangle the result's type in a signature.
template <class Geometry, class... Sinks>
auto patch_values(Patches& patches) {
  const PatchTable& table = patches.table();
  const auto bytes = [&](size_t node_bytes) { return round_up(static_cast<size_t>(table.cells) * node_bytes, 64); };
  char* next = patches.workspace((bytes(sizeof(typename Sinks::Node)) + ...));
  return Tuple<PatchValues<Geometry, Sinks>...>{
      {{table.patches,
        reinterpret_cast<typename Sinks::Node*>(std::exchange(next, next + bytes(sizeof(typename Sinks::Node))))}}...};
}

// Visits (a cell's index, the total of the patches there) for each active cell of a brick that any patch covers.
template <class Tree, class Geometry, class Sink>
struct MergeLoop : BrickLoop<BrickOf<Tree>> {
  using Brick = BrickOf<Tree>;
  using Point = Coord<Tree::rank>;
  using Node = typename Sink::Node;
  using Arguments = Types<int64_t, Node>;
  struct Scratch {
    Node totals[Brick::volume()];
    BinRange sources[Geometry::Around::volume()];
  };
  using BrickShape<Brick>::lanes;
  static constexpr size_t scratch_bytes = sizeof(Scratch);

  PatchTable table;
  PatchValues<Geometry, Sink> values;
  Topology<Tree> tree;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    auto& scratch = *reinterpret_cast<Scratch*>(group.scratch());
    if (!(table.pieces != nullptr ? add_pieces(group, scratch, n) : add_neighbours(group, scratch, n))) return;
    const int64_t first = this->first_cell(n);
    group.template for_each_set<Brick::volume(), lanes>(this->words(n), [&](int run, int lane) SPOROS_ALWAYS_INLINE {
      visit(lane, first + int64_t{run} * lanes + lane, scratch.totals[run * lanes + lane]);
    });
  }

 private:
  // Each is false if no patch covers the brick.
  template <class Group>
  SPOROS_INLINE bool add_neighbours(const Group& group, Scratch& scratch, int64_t n) const {
    if (!find_sources(group, scratch.sources, this->origin(n))) return false;
    start(group, scratch);
    SPOROS_NO_UNROLL
    for (int k = 0; k < Geometry::Around::volume(); ++k) {
      for (int64_t bin = scratch.sources[k].first; bin < scratch.sources[k].last; ++bin) {
        const Point shift = Geometry::step(k) * Brick::extents();
        add(group, scratch, bin, {shift, shift + Brick::extents()}, shift);
      }
    }
    return true;
  }
  template <class Group>
  SPOROS_INLINE bool add_pieces(const Group& group, Scratch& scratch, int64_t n) const {
    const uint32_t brick = this->entries[n].node;
    const BinRange range = brick < table.brick_bound ? table.bins_of_brick[brick] : BinRange{};
    if (range.first == range.last) return false;
    start(group, scratch);
    for (int64_t k = range.first; k < range.last; ++k) {
      const Piece& piece = table.pieces[table.piece_order[k]];
      const Box<Tree::rank> cells = to_rank<Tree::rank>(piece.cells);
      add(group, scratch, piece.bin, cells, cells.lo - Brick::remainder(to_rank<Tree::rank>(piece.lands_at)));
    }
    return true;
  }

  template <class Group>
  SPOROS_INLINE static void start(const Group& group, Scratch& scratch) {
    group.for_each(Brick::volume(), [&](int i) SPOROS_ALWAYS_INLINE { scratch.totals[i] = Sink::identity(); });
    group.barrier();
  }
  // The brick starts at `shift`, as the patch counts.
  template <class Group>
  SPOROS_INLINE void add(const Group& group, Scratch& scratch, int64_t bin, const Box<Tree::rank>& cells,
                         const Point& shift) const {
    values.for_each(group, bin, cells, [&](const Point& c, const Node& value) SPOROS_ALWAYS_INLINE {
      Sink::join(scratch.totals[Brick::index(c - shift)], value);
    });
    group.barrier();
  }

  // sources[k] gets the bins of the brick that has this one for its neighbour k. False if there are none at all.
  template <class Group>
  SPOROS_INLINE bool find_sources(const Group& group, BinRange* sources, const Point& origin) const {
    group.for_each(Geometry::Around::volume(), [&](int k) {
      const uint32_t brick =
          Geometry::is_needed(k) ? tree.find_brick(origin - Geometry::step(k) * Brick::extents()) : 0;
      sources[k] = table.bins_of_brick[brick < table.brick_bound ? brick : 0];
    });
    group.barrier();
    int64_t bins = 0;
    for (int k = 0; k < Geometry::Around::volume(); ++k) bins += sources[k].last - sources[k].first;
    return bins > 0;
  }
};

template <class Grid, class Geometry, class Sink>
void merge_patches(const Grid& grid, const PatchTable& table, const PatchValues<Geometry, Sink>& values,
                   const Sink& sink) {
  using Tree = typename Grid::tree_type;
  const LoopPolicy<typename Grid::execution_space, MergeLoop<Tree, Geometry, Sink>> policy{
      grid.space(), {grid.storage().snapshot().bricks, table, values, Topology<Tree>(grid.storage().arrays())}};
  parallel_for("sporos::merge_patches", policy, sink);
}

}  // namespace sporos::detail

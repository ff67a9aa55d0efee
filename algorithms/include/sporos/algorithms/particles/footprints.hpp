// Activating the cells that particles reach.
//
// A particle's *footprint* is the cells at the offsets of a shape from its *anchor*, a cell in the tile of its bin. The
// particles come from an object that has
//   Geometry, Footprint    the Halo of the tile, and that shape
//   bins, bin_count, takes_thread_block
//   reach(bin)             a box that holds the footprints, counted from the first cell of the bin's brick
//   for_each_anchor(group, bin, f)    calls f(index in the tile)
#pragma once

#include <sporos/algorithms/particles/patches.hpp>
#include <sporos/algorithms/topology/spreading.hpp>
#include <sporos/core/memory/flag.hpp>

namespace sporos::detail {

// The shape of a loop whose units are bins.
template <class Space, bool TakesThreadBlock = false>
struct BinShape : GroupShape {
  static constexpr bool takes_thread_block = TakesThreadBlock;
  static constexpr int group_width = TakesThreadBlock ? Backend<Space>::Thresholds::unit_items : 32;
  // A particle costs far more than a cell, so host threads are to take bins one at a time.
  static constexpr int unit_items = 2 * Backend<Space>::Thresholds::unit_items;
  static constexpr int lanes = 1;
};

// For each bin, notes its patch if there are any, and visits (the first cell of a brick, the cells there that its
// footprints cover, the patch if that is the bin's own brick).
template <class Tree, class Anchors>
struct FootprintLoop : GroupShape {
  using Brick = BrickOf<Tree>;
  using Point = Coord<Tree::rank>;
  using Geometry = typename Anchors::Geometry;
  using Padded = typename Geometry::Padded;
  using Shape = typename Anchors::Footprint;
  using Arguments = Types<Point, MaskOf<Tree>, Patch*>;
  static constexpr bool takes_thread_block = Anchors::takes_thread_block;
  static constexpr int group_width = takes_thread_block ? 256 : 32;
  static constexpr int unit_items = Padded::volume();
  static constexpr int lanes = 1;

  // A byte for each cell of the tile, since bits would wait on each other, between margins of zeros.
  static constexpr int margin = round_up(Padded::index(Point::all(max(-Shape::lo, Shape::hi))) + 8, 32);
  static constexpr int marked = round_up(Padded::volume(), 32);
  struct Scratch {
    MaskOf<Tree> masks[Geometry::Around::volume()];
    uint64_t marks[(3 * (marked + margin) + margin) / 8];
  };
  static constexpr size_t scratch_bytes = sizeof(Scratch);

  Anchors anchors;
  Patch* patches;
  Flag::Handle is_cancelled;
  int64_t count = anchors.bin_count;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    if (is_cancelled.was_raised()) return;
    auto& scratch = *reinterpret_cast<Scratch*>(group.scratch());
    const Bin bin = anchors.bins[n];
    group.for_each(int{sizeof(scratch.marks) / 8}, [&](int i) { scratch.marks[i] = 0; });
    group.barrier();
    char* marks = reinterpret_cast<char*>(scratch.marks) + margin;
    anchors.for_each_anchor(group, bin, [&](int index) SPOROS_ALWAYS_INLINE { marks[index] = 1; });
    const char* covered = spread(group, marks);

    const Box<Tree::rank> reach = anchors.reach(bin);
    Patch* const patch = patches != nullptr ? patches + n : nullptr;
    if (patch != nullptr) group.for_each(1, [&](int /*i*/) { patch->cells = to_rank<4>(reach); });
    group.for_each(Geometry::Around::volume(), [&](int k) {
      const Point shift = Geometry::step(k) * Brick::extents();
      const Box<Tree::rank> part = intersection(reach, {shift, shift + Brick::extents()});
      if (part.empty()) return;
      pack(scratch.masks[k], covered, part, shift);
      visit(0, to_rank<Tree::rank>(bin.origin) + shift, scratch.masks[k], shift == Point() ? patch : nullptr);
    });
  }

 private:
  // From the anchors to their footprints, one axis at a time. No footprint leaves the tile, so none wraps around.
  template <class Group>
  SPOROS_INLINE static const char* spread(const Group& group, char* marks) {
    const auto layer = [&](int level) { return marks + (level < 0 ? 0 : 1 + level % 2) * (marked + margin); };
    if constexpr (!is_star<Shape> && !is_window<Shape>) {
      group.barrier();
      group.for_each(marked, [&](int i) SPOROS_ALWAYS_INLINE {
        char any = marks[i];
        Taps<Shape, Tree::rank>::for_each([&](const Point& offset) SPOROS_ALWAYS_INLINE {
          any = static_cast<char>(any | marks[i - Padded::index(offset)]);
        });
        layer(0)[i] = any;
      });
      group.barrier();
      return layer(0);
    }
    static_for<Tree::rank>([&](int level) SPOROS_ALWAYS_INLINE {
      group.barrier();
      group.for_each(marked, [&](int i) SPOROS_ALWAYS_INLINE {
        char any = layer(level - 1)[i];
        static_for<Shape::hi - Shape::lo + 1>([&](int k) SPOROS_ALWAYS_INLINE {
          any = static_cast<char>(any |
                                  layer(is_star<Shape> ? -1 : level - 1)[i - (Shape::lo + k) * Padded::stride(level)]);
        });
        layer(level)[i] = any;
      });
    });
    group.barrier();
    return layer(Tree::rank - 1);
  }

  // The marks in a part of the tile, as a mask of the brick that starts at `shift`.
  SPOROS_INLINE static void pack(MaskOf<Tree>& mask, const char* marks, Box<Tree::rank> part, const Point& shift) {
    constexpr int along = Brick::nth_fastest(0);
    const int length = part.hi[along] - part.lo[along];
    part.hi[along] = part.lo[along] + 1;
    mask = {};
    Brick::for_each_point(part, [&](const Point& start) SPOROS_ALWAYS_INLINE {
      for (int done = 0; done < min(length, Brick::extents()[along]); done += 8) {
        uint64_t bytes = 0;
        __builtin_memcpy(&bytes, marks + Geometry::tile_index(start) + done, 8);
        // The product has byte k's lowest bit at 56 + k.
        const uint64_t bits = bytes * 0x0102040810204080 >> 56 & low_bits(min(8, length - done));
        const auto first = static_cast<unsigned>(Brick::index(start - shift) + done);
        mask.words[first / 64 % Brick::words()] |= bits << first % 64;
        if constexpr (64 % Brick::extents()[along] != 0 && Brick::words() > 1) {
          if (first / 64 + 1 < Brick::words()) mask.words[first / 64 + 1] |= bits >> 1 >> (63 - first % 64);
        }
      }
    });
  }
};

template <class Tree>
struct ActivateFootprints {
  Activator<Tree> tree;

  SPOROS_INLINE void operator()(const Coord<Tree::rank>& origin, const MaskOf<Tree>& cells, Patch* own) const {
    const uint32_t brick = activate_mask(tree, origin, cells);
    activate_images(tree, origin, cells);
    if (own != nullptr) own->brick = brick;
  }
};

// Every footprint is in the domain, and with patches it has a cell in the brick of its bin. If an earlier kernel has
// raised the flag, that need not hold and nothing is done. The grid's instance has finished its work when this returns.
template <class Grid, class Anchors>
void activate_footprints(const std::string& label, const Grid& grid, const Anchors& anchors, Patch* patches,
                         Flag::Handle is_cancelled = {}) {
  using Tree = typename Grid::tree_type;
  const LoopPolicy<typename Grid::execution_space, FootprintLoop<Tree, Anchors>> policy{
      grid.space(), {{}, anchors, patches, is_cancelled}};
  parallel_activate(label + "::activate_footprints", grid, policy,
                    ActivateFootprints<Tree>{Activator<Tree>(grid.storage())});
}

template <class Tree>
struct FindBricksOfPieces {
  Topology<Tree> tree;
  const Piece* pieces;
  SortArrays arrays;

  SPOROS_INLINE void operator()(int64_t n) const {
    arrays.keys[n] = tree.find_brick(to_rank<Tree::rank>(pieces[n].lands_at));
    arrays.values[n] = static_cast<uint64_t>(n);
  }
};

// Once the footprints are active.
template <class Grid>
void finish_patches(const Grid& grid, Patches& patches, const Bin* bins, int64_t count) {
  using Tree = typename Grid::tree_type;
  patches.finish(grid.storage(), count);
  if (grid.periodic().axes() == 0) return;
  const auto [pieces, arrays] = patches.cut(grid.storage(), bins, count, to_rank<4>(BrickOf<Tree>::extents(), 1));
  parallel_for("sporos::patches::find_bricks", RangePolicy(grid.space(), 0, pieces),
               FindBricksOfPieces<Tree>{Topology<Tree>(grid.storage().arrays()), patches.table().pieces, arrays});
  patches.sort_pieces(grid.storage(), arrays, pieces);
}

}  // namespace sporos::detail

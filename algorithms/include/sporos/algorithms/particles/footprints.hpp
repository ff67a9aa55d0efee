// The kernels of Bins::assign.
#pragma once

#include <sporos/algorithms/particles/bin_storage.hpp>
#include <sporos/algorithms/topology/spreading.hpp>

namespace sporos::detail {

// Finds the brick of each particle of a batch, and makes it if it is new. Its cells are activated later.
template <class Grid, class Shape, class Index, class CellOf>
struct FindBricks {
  using Tree = typename Grid::tree_type;
  using Point = Coord<Tree::rank>;
  using Brick = BrickOf<Tree>;
  using Geometry = Halo<Brick, Shape>;
  static constexpr int batch = Backend<typename Grid::execution_space>::Thresholds::overlapped_items;
  static_assert(Geometry::Padded::volume() <= 1 << BinItem::cell_bits, "the footprint is too wide for a tile");

  Activator<Tree> tree;
  CellOf cell_of;
  SortArrays arrays;
  int64_t particles;
  // The cells whose whole footprint is in the domain.
  Box<Tree::rank> allowed{tree.domain.lo - Point::all(Shape::lo), tree.domain.hi - Point::all(Shape::hi)};

  SPOROS_INLINE void operator()(int64_t n) const {
    const int64_t first = n * batch;
    const int size = batch == 1 ? 1 : static_cast<int>(min<int64_t>(batch, particles - first));
    int by_axis[Tree::rank][batch];  // So that the second loop is vector instructions.
    for (int k = 0; k < max(size, 1); ++k) {
      const Point c = call<typename Grid::execution_space>(cell_of, static_cast<Index>(first + k));
      static_for<Tree::rank>([&](int axis) SPOROS_ALWAYS_INLINE { by_axis[axis][k] = c[axis]; });
    }
    const auto cell = [&](int k) SPOROS_ALWAYS_INLINE {
      return Point::from([&](int axis) SPOROS_ALWAYS_INLINE { return by_axis[axis][k]; });
    };

    const Point home = Brick::quotient(cell(0));
    int outside = 0;
    int elsewhere = 0;
    SPOROS_ROW_LOOP
    for (int k = 0; k < size; ++k) {
      static_for<Tree::rank>([&](int axis) SPOROS_ALWAYS_INLINE {
        outside |= int{cell(k)[axis] < allowed.lo[axis]} | int{cell(k)[axis] >= allowed.hi[axis]};
        elsewhere |= Brick::quotient(cell(k))[axis] ^ home[axis];
      });
      arrays.values[first + k] = BinItem::make(first + k, Geometry::tile_index(Brick::remainder(cell(k))));
    }

    if (outside != 0) [[unlikely]] {
      for (int k = 0; k < size; ++k) {
        if (!allowed.contains(cell(k))) tree.report_particle(first + k, to_rank<4>(cell(k)));
      }
    } else if (elsewhere == 0) {
      const uint32_t brick = tree.make_brick(cell(0));
      for (int k = 0; k < size; ++k) arrays.keys[first + k] = brick;
    } else {
      for (int k = 0; k < size; ++k) arrays.keys[first + k] = tree.make_brick(cell(k));
    }
  }
};

// For each bin, visits (the first cell of a brick, the cells there that its particles' footprints cover).
template <class Tree, class Shape>
struct FootprintLoop : GroupShape {
  using Brick = BrickOf<Tree>;
  using Geometry = Halo<Brick, Shape>;
  using Arguments = Types<Coord<Tree::rank>, MaskOf<Tree>>;
  static constexpr int group_width = Geometry::Padded::volume();
  static constexpr int unit_items = Geometry::Padded::volume();
  static constexpr int lanes = 1;
  struct Scratch {
    MaskOf<Tree> occupied;
    char marks[Geometry::Padded::volume()];  // The same as bytes first, since bits would wait on each other.
  };
  static constexpr size_t scratch_bytes = sizeof(Scratch);

  BinTable table;
  int64_t count = table.bin_count;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    auto& scratch = *reinterpret_cast<Scratch*>(group.scratch());
    char* marks = scratch.marks;
    const Bin bin = table.bins[n];
    const uint64_t* items = table.items + bin.first_item;
    group.for_each(Geometry::Padded::volume(), [&](int i) { marks[i] = 0; });
    group.barrier();
    group.for_each(bin.size, [&](int k) { marks[BinItem::cell(items[k])] = 1; });
    group.barrier();
    group.for_each(Brick::words(), [&](int w) { scratch.occupied.words[w] = word_of(marks, w); });
    group.barrier();
    group.for_each(Geometry::Around::volume(), [&](int k) {
      if (!Geometry::is_needed(k)) return;
      visit(0, to_rank<Tree::rank>(bin.origin) + Geometry::step(k) * Brick::extents(),
            Spreading<Brick, Shape>::into(scratch.occupied, Geometry::step(k)));
    });
  }

 private:
  SPOROS_INLINE static uint64_t word_of(const char* marks, int w) {
    constexpr int run = Brick::extents()[Brick::nth_fastest(0)] % 8 == 0 ? 8 : 1;
    uint64_t word = 0;
    for (int bit = 0; bit < min(64, Brick::volume() - 64 * w); bit += run) {
      const char* first = marks + Geometry::tile_index(Brick::point(64 * w + bit));
      uint64_t bytes = 0;
      __builtin_memcpy(&bytes, first, run);
      word |= bytes * 0x0102040810204080 >> 56 << bit;  // The product has byte k's lowest bit at 56 + k.
    }
    return word;
  }
};

template <class Tree>
struct ActivateMask {
  Activator<Tree> tree;

  SPOROS_INLINE void operator()(const Coord<Tree::rank>& origin, const MaskOf<Tree>& cells) const {
    activate_mask(tree, origin, cells);
  }
};

}  // namespace sporos::detail

// The kernels of Bins::assign.
#pragma once

#include <sporos/algorithms/particles/bin_storage.hpp>
#include <sporos/algorithms/particles/footprints.hpp>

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
  Box<Tree::rank> allowed{tree.with_images().lo - Point::all(Shape::lo), tree.with_images().hi - Point::all(Shape::hi)};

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

    for (int k = 0; k < size && tree.periodic != 0; ++k) {
      const Point c = tree.wrap(cell(k));
      static_for<Tree::rank>([&](int axis) SPOROS_ALWAYS_INLINE { by_axis[axis][k] = c[axis]; });
    }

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

// The particles' cells as anchors, as footprints.hpp has it.
template <class Tree, class Shape>
struct BinAnchors : BinTable {
  using Footprint = Shape;
  using Geometry = Halo<BrickOf<Tree>, Shape>;
  static constexpr bool takes_thread_block = false;

  SPOROS_INLINE Box<Tree::rank> reach(const Bin& bin) const {
    constexpr int worth_a_search = 8;
    if (bin.size > worth_a_search) return Geometry::tile_cells();
    using Point = Coord<Tree::rank>;
    Box<Tree::rank> box{Geometry::tile_cells().hi, Geometry::tile_cells().lo};
    for (int k = 0; k < bin.size; ++k) {
      const Point cell = Geometry::Padded::point(BinItem::cell(items[bin.first_item + k])) + Point::all(Shape::lo);
      box = {Point::from([&](int axis) { return min(box.lo[axis], cell[axis] + Shape::lo); }),
             Point::from([&](int axis) { return max(box.hi[axis], cell[axis] + Shape::hi + 1); })};
    }
    return box;
  }

  template <class Group, class F>
  SPOROS_INLINE void for_each_anchor(const Group& group, const Bin& bin, const F& f) const {
    const uint64_t* own = items + bin.first_item;
    group.for_each(bin.size, [&](int k) SPOROS_ALWAYS_INLINE { f(BinItem::cell(own[k])); });
  }
};

}  // namespace sporos::detail

// The kernels of Bins::assign.
#pragma once

#include <sporos/algorithms/detail/bin_storage.hpp>
#include <sporos/containers/detail/activator.hpp>
#include <sporos/containers/detail/halo.hpp>
#include <sporos/core/detail/loops.hpp>
#include <sporos/core/detail/signature.hpp>

namespace sporos::detail {

// Finds each particle's brick, and makes it if it is new. Its cells are activated later, a word at a time.
template <class Grid, class Shape, class Index, class CellOf>
struct FindBricks {
  using Tree = typename Grid::tree_type;
  using Point = Coord<Tree::rank>;

  Activator<Tree> tree;
  CellOf cell_of;
  SortArrays arrays;
  // The cells whose whole footprint is in the domain.
  Box<Tree::rank> allowed{tree.domain.lo - Point::all(Shape::lo), tree.domain.hi - Point::all(Shape::hi)};

  SPOROS_INLINE void operator()(Index particle) const {
    const Point c = call<typename Grid::execution_space>(cell_of, particle);
    if (!allowed.contains(c)) [[unlikely]] {
      return report(c);
    }
    arrays.keys[particle] = tree.make_brick(c);
    arrays.values[particle] = BinItem::make(particle, Topology<Tree>::template child_index<Topology<Tree>::leaf>(c));
  }

  SPOROS_FUNCTION void report(Point c) const {
    if (!tree.check_in_domain(c)) return;
    tree.check_in_domain(Point::from([&](int axis) {
      return c[axis] + (c[axis] < allowed.lo[axis] ? Shape::lo : c[axis] < allowed.hi[axis] ? 0 : Shape::hi);
    }));
  }
};

// Activates the footprints of each bin's particles: it marks their cells in a tile, widens the marks by the shape, and
// hands each neighbouring brick its share.
template <class Tree, class Shape>
struct FootprintLoop : GroupShape {
  using Point = Coord<Tree::rank>;
  using Brick = BrickOf<Tree>;
  using Geometry = Halo<Brick, Shape>;
  using Tile = typename Geometry::Tile;
  using Offsets = typename Brick::template Cube<Shape::hi - Shape::lo + 1>;
  using Arguments = Types<Point, int, uint64_t>;

  // The margins let every offset be applied to every index of the tile, in flat loops.
  static constexpr int cells = round_up(Tile::volume(), 32);
  static constexpr int margin = Tile::index(Point::all(Shape::hi));
  static constexpr int marked_cells = round_up(margin + cells - Tile::index(Point::all(Shape::lo)), 32);
  struct Scratch {
    unsigned char in_brick[Brick::volume()];
    unsigned char occupied[marked_cells];
    unsigned char covered[cells];
  };
  static constexpr int group_width = Tile::volume();
  static constexpr int unit_items = Tile::volume();
  static constexpr int lanes = 1;
  static constexpr size_t scratch_bytes = sizeof(Scratch);

  BinTable table;
  int64_t count;

  // Visits (a brick's first cell, w, word w of the cells to activate in it).
  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    auto& scratch = *reinterpret_cast<Scratch*>(group.scratch());
    const Bin bin = table.bins[n];
    const uint64_t* items = table.items + bin.first_item;
    group.for_each(Brick::volume(), [&](int i) { scratch.in_brick[i] = 0; });
    group.for_each(marked_cells, [&](int i) { scratch.occupied[i] = 0; });
    group.for_each(cells, [&](int i) { scratch.covered[i] = 0; });
    group.barrier();
    group.for_each(bin.size, [&](int k) { scratch.in_brick[BinItem::cell(items[k])] = 1; });
    group.barrier();
    Geometry::for_each_shared_cell(
        group, std::integral_constant<int, Geometry::neighbour({})>{},
        [&](int in_brick, int in_tile) { scratch.occupied[margin + in_tile] = scratch.in_brick[in_brick]; });
    group.barrier();
    for (int k = 0; k < Offsets::volume(); ++k) {
      const Point offset = Offsets::point(k) + Point::all(Shape::lo);
      const unsigned char* source = scratch.occupied + margin - Tile::index(offset);
      if (Shape::has_direction(offset))
        group.for_each(1, 1, cells, [&](int, int, int i) { scratch.covered[i] |= source[i]; });
    }
    group.barrier();
    group.for_each(Geometry::Around::volume(), [&](int neighbour) {
      if (Geometry::is_needed(neighbour)) share_out(scratch.covered, to_rank<Tree::rank>(bin.origin), neighbour, visit);
    });
  }

 private:
  template <class Visit>
  SPOROS_INLINE static void share_out(const unsigned char* covered, const Point& origin, int neighbour,
                                      const Visit& visit) {
    const Point shift = Geometry::step(neighbour) * Brick::extents();
    int w = 0;
    uint64_t word = 0;
    Brick::for_each_point(Geometry::overlap(neighbour), [&](const Point& place) {
      const int bit = Brick::index(place);
      if (Brick::words() > 1 && bit / 64 != w) {
        if (word != 0) visit(0, origin + shift, w, word);
        w = bit / 64;
        word = 0;
      }
      word |= uint64_t{covered[Geometry::tile_index(place + shift)]} << bit % 64;
    });
    if (word != 0) visit(0, origin + shift, w, word);
  }
};

template <class Tree>
struct ActivateWord {
  Activator<Tree> tree;

  SPOROS_INLINE void operator()(const Coord<Tree::rank>& origin, int w, uint64_t cells) const {
    if (const uint32_t brick = tree.make_brick(origin); brick != 0) tree.activate_word(brick, w, cells);
  }
};

}  // namespace sporos::detail

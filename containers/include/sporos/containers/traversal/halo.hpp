// A brick with a rim around it that is wide enough for a shape. In such a tile, every tap is a constant offset.
#pragma once

#include <sporos/containers/traversal/shapes.hpp>
#include <sporos/containers/tree/topology.hpp>

namespace sporos::detail {

// The box of cells that a tile has from one brick: its size, slowest axis first, and where it starts in each.
struct SharedCells {
  int slabs, planes, rows, columns;
  int in_brick, in_tile;
};

template <class Brick, class Shape>
struct Halo;

template <bool ColumnMajor, int... Extents, class Shape>
struct Halo<Lattice<ColumnMajor, Extents...>, Shape> {
  using Brick = Lattice<ColumnMajor, Extents...>;
  using Point = typename Brick::Point;
  using Padded = Lattice<ColumnMajor, (Extents + Shape::hi - Shape::lo)...>;
  // The bricks that the tile overlaps, which are many where the rim is wider than a brick.
  using Around = Lattice<ColumnMajor, (ceil_div(-Shape::lo, Extents) + 1 + ceil_div(Shape::hi, Extents))...>;

  // Neighbour n's place, counted in bricks from the middle one; and the other way.
  SPOROS_INLINE static constexpr Point step(int n) { return Around::point(n) + Brick::quotient(Point::all(Shape::lo)); }
  SPOROS_INLINE static constexpr int neighbour(const Point& steps) { return Around::index(steps - step(0)); }
  SPOROS_INLINE static constexpr bool is_needed(int n) { return Shape::has_direction(step(n)); }

  // For a point that is counted from the middle brick's first cell.
  SPOROS_INLINE static constexpr int tile_index(const Point& point) {
    return Padded::index(point - Point::all(Shape::lo));
  }

  SPOROS_INLINE static constexpr Box<Brick::rank> tile_cells() {
    return {Point::all(Shape::lo), Brick::extents() + Point::all(Shape::hi)};
  }

  // The index in the tile of the brick's cell with this index, with fewer steps than by way of its point.
  SPOROS_INLINE static constexpr int tile_index_of_cell(unsigned index) {
    unsigned result = index + static_cast<unsigned>(tile_index({}));
    unsigned tile_stride = 1;
    static_for<Brick::rank - 1>([&](auto n) SPOROS_ALWAYS_INLINE {
      constexpr int axis = Brick::nth_fastest(decltype(n)::value);
      index /= static_cast<unsigned>(Brick::extents()[axis]);
      result += index * tile_stride * static_cast<unsigned>(Shape::hi - Shape::lo);
      tile_stride *= static_cast<unsigned>(Padded::extents()[axis]);
    });
    return static_cast<int>(result);
  }

  // The cells of neighbour n that are in the tile, counted from that neighbour's first cell.
  SPOROS_INLINE static constexpr Box<Brick::rank> overlap(int n) {
    const Point shift = step(n) * Brick::extents();
    return intersection<Brick::rank>({Point(), Brick::extents()},
                                     {Point::all(Shape::lo) - shift, Brick::extents() + Point::all(Shape::hi) - shift});
  }

  SPOROS_INLINE static constexpr SharedCells shared_with(int n) {
    const Box<Brick::rank> part = overlap(n);
    const auto size = [&](int k) SPOROS_ALWAYS_INLINE {
      return k < Brick::rank ? (part.hi - part.lo)[Brick::nth_fastest(k)] : 1;
    };
    return {
        size(3), size(2), size(1), size(0), Brick::index(part.lo), tile_index(part.lo + step(n) * Brick::extents())};
  }
  // Not constexpr: GCC 16 would take a const variable that is set from it for an uninitialised one.
  template <int N>
  SPOROS_INLINE static SharedCells shared_with(std::integral_constant<int, N> /*n*/) {
    constexpr SharedCells shared = shared_with(N);
    return shared;
  }

  static constexpr bool has_few_neighbours = Around::volume() <= 27;

  // Calls f(n) for each needed neighbour; with a constant where they are few, so that their loops have fixed lengths.
  template <class F>
  SPOROS_INLINE static void for_each_neighbour(const F& f) {
    if constexpr (has_few_neighbours) {
      static_for<Around::volume()>([&](auto n) SPOROS_ALWAYS_INLINE {
        if constexpr (is_needed(decltype(n)::value)) f(n);
      });
    } else {
      for (int n = 0; n < Around::volume(); ++n) {
        if (is_needed(n)) f(n);
      }
    }
  }

  // Calls f(n) once for each needed neighbour, on some thread of the group.
  template <class Group, class F>
  SPOROS_INLINE static void share_neighbours(const Group& group, const F& f) {
    if constexpr (Group::is_one_thread) {
      for_each_neighbour(f);
    } else {
      group.for_each(Around::volume(), [&](int n) {
        if (is_needed(n)) f(n);
      });
    }
  }

  // The group calls f(index in neighbour n, index in the tile) for each cell that the two share.
  template <class Group, class N, class F>
  SPOROS_INLINE static void for_each_shared_cell(const Group& group, N n, const F& f) {
    const SharedCells part = shared_with(n);
    for (int slab = 0; slab < part.slabs; ++slab) {
      group.for_each(part.planes, part.rows, part.columns, [&](int plane, int row, int column) SPOROS_ALWAYS_INLINE {
        f(part.in_brick + Brick::distance(slab, plane, row) + column,
          part.in_tile + Padded::distance(slab, plane, row) + column);
      });
    }
  }

  // Whether a seam cuts through the bricks of the tile around this one, so that it must be taken by pieces.
  template <class Tree>
  SPOROS_INLINE static bool is_ragged(const Topology<Tree>& tree, const Point& origin) {
    return tree.crosses(tree.ragged, {origin + tile_cells().lo, origin + tile_cells().hi});
  }

  // If not, the group sets the number of each needed neighbour. It needs a barrier after that.
  template <class Group, class Tree>
  SPOROS_INLINE static void find_neighbours(const Group& group, const Topology<Tree>& tree, const Point& origin,
                                            uint32_t* bricks) {
    if (tree.crosses(tree.periodic, {origin + tile_cells().lo, origin + tile_cells().hi})) [[unlikely]] {
      return group.for_each(Around::volume(), [&](int n) {
        if (is_needed(n))
          bricks[n] = tree.find_brick(tree.wrap_on(tree.periodic & ~tree.ragged, origin + step(n) * Brick::extents()));
      });
    }
    share_neighbours(
        group, [&](int n) SPOROS_ALWAYS_INLINE { bricks[n] = tree.find_brick(origin + step(n) * Brick::extents()); });
  }

  // The group calls f(index in the tile, index in the views) for each cell of a box of the tile, across any seams.
  template <class Group, class Tree, class F>
  SPOROS_HOST_NOINLINE SPOROS_FUNCTION static void for_each_image(const Group& group, const Topology<Tree>& tree,
                                                                  Point origin, Box<Brick::rank> box, F f) {
    if constexpr (Group::is_one_thread) {
      tree.for_each_piece(
          {origin + box.lo, origin + box.hi}, Brick::extents(), [&](const auto& piece, const Point& shift) {
            const int64_t first = tree.value_index(tree.shifted(piece.lo, shift));
            Brick::for_each_point(
                piece, [&](const Point& c) { f(tile_index(c - origin), first + Brick::index(c - piece.lo)); });
          });
    } else {
      group.for_each(Padded::volume(), [&](int i) {
        const Point c = Padded::point(i) + tile_cells().lo;
        if (box.contains(c)) f(i, tree.value_index(origin + c));
      });
    }
  }

  // The group calls f(point) for each cell of a box whose size is not known beforehand.
  template <class Group, class F>
  SPOROS_INLINE static void for_each_cell(const Group& group, const Box<Brick::rank>& box, const F& f) {
    if (box.empty()) return;
    const auto size = [&](int k) SPOROS_ALWAYS_INLINE {
      return k < Brick::rank ? (box.hi - box.lo)[Brick::nth_fastest(k)] : 1;
    };
    for (int slab = 0; slab < size(3); ++slab) {
      group.for_each(size(2), size(1), size(0), [&](int plane, int row, int column) SPOROS_ALWAYS_INLINE {
        const Coord<4> steps(column, row, plane, slab);
        f(box.lo + Point::from([&](int axis) SPOROS_ALWAYS_INLINE { return steps[Brick::nth_fastest(axis)]; }));
      });
    }
  }
};

}  // namespace sporos::detail

// A brick with a rim around it that is wide enough for a shape. In such a tile, every tap is a constant offset.
#pragma once

#include <sporos/containers/detail/topology.hpp>
#include <sporos/containers/shapes.hpp>

namespace sporos::detail {

template <class Brick, class Shape>
struct Halo;

template <bool ColumnMajor, int... Extents, class Shape>
struct Halo<Lattice<ColumnMajor, Extents...>, Shape> {
  using Brick = Lattice<ColumnMajor, Extents...>;
  using Point = typename Brick::Point;
  using Tile = Lattice<ColumnMajor, (Extents + Shape::hi - Shape::lo)...>;
  // The bricks that the tile overlaps, which are many where the rim is wider than a brick.
  using Around = Lattice<ColumnMajor, (ceil_div(-Shape::lo, Extents) + 1 + ceil_div(Shape::hi, Extents))...>;

  // Neighbour n's place, counted in bricks from the middle one; and the other way.
  SPOROS_INLINE static constexpr Point step(int n) { return Around::point(n) + Brick::quotient(Point::all(Shape::lo)); }
  SPOROS_INLINE static constexpr int neighbour(const Point& steps) { return Around::index(steps - step(0)); }
  SPOROS_INLINE static constexpr bool is_needed(int n) { return Shape::has_direction(step(n)); }

  // For a point that is counted from the middle brick's first cell.
  SPOROS_INLINE static constexpr int tile_index(const Point& point) {
    return Tile::index(point - Point::all(Shape::lo));
  }

  // The cells of neighbour n that are in the tile, counted from that neighbour's first cell.
  SPOROS_INLINE static constexpr Box<Brick::rank> overlap(int n) {
    const Point shift = step(n) * Brick::extents();
    return intersection<Brick::rank>({Point(), Brick::extents()},
                                     {Point::all(Shape::lo) - shift, Brick::extents() + Point::all(Shape::hi) - shift});
  }

  // Calls f(n) for each needed neighbour; with a constant where they are few, so that their loops have fixed lengths.
  template <class F>
  SPOROS_INLINE static void for_each_neighbour(const F& f) {
    if constexpr (Around::volume() <= 27) {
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
    const Box<Brick::rank> part = constant_if_possible(n);
    const int in_brick = Brick::index(part.lo);
    const int in_tile = tile_index(part.lo + step(n) * Brick::extents());
    const auto size = [&](int k) SPOROS_ALWAYS_INLINE {
      return k < Brick::rank ? (part.hi - part.lo)[Brick::nth_fastest(k)] : 1;
    };
    for (int slab = 0; slab < size(3); ++slab) {
      group.for_each(size(2), size(1), size(0), [&](int plane, int row, int column) SPOROS_ALWAYS_INLINE {
        f(in_brick + Brick::distance(slab, plane, row) + column, in_tile + Tile::distance(slab, plane, row) + column);
      });
    }
  }

  // Calls f(first index in neighbour n, cells) for stretches of memory that cover the shared cells.
  template <class N, class F>
  SPOROS_INLINE static void for_each_stretch(N n, const F& f) {
    Box<Brick::rank> planes = constant_if_possible(n);
    Point last;
    static_for<min(Brick::rank, 2)>([&](int k) SPOROS_ALWAYS_INLINE {
      const int axis = Brick::nth_fastest(k);
      last[axis] = planes.hi[axis] - 1 - planes.lo[axis];
      planes.hi[axis] = planes.lo[axis] + 1;
    });
    Brick::for_each_point(
        planes, [&](const Point& first) SPOROS_ALWAYS_INLINE { f(Brick::index(first), Brick::index(last) + 1); });
  }

 private:
  SPOROS_INLINE static Box<Brick::rank> constant_if_possible(int n) { return overlap(n); }
  template <int N>
  SPOROS_INLINE static Box<Brick::rank> constant_if_possible(std::integral_constant<int, N> /*n*/) {
    constexpr Box<Brick::rank> part = overlap(N);
    return part;
  }
};

// Arrays, and structs with const members, are trivially copyable but cannot be assigned.
template <class T>
SPOROS_INLINE void copy_value(T& to, const T& from) {
  if constexpr (std::is_copy_assignable_v<T>) {
    to = from;
  } else {
    __builtin_memcpy(static_cast<void*>(&to), &from, sizeof(T));
  }
}

// A copy of one brick of a view with its rim, in a group's scratch.
template <class T, class Tree, class Shape>
struct StagedTile {
  using Geometry = Halo<BrickOf<Tree>, Shape>;
  using Brick = BrickOf<Tree>;

  uint32_t bricks[Geometry::Around::volume()];
  T values[Geometry::Tile::volume()];

  // Asks for the rows that load() will read for another brick. The neighbours along a row are left out: they come just
  // before and after it in the list.
  template <class Group>
  SPOROS_INLINE static void prefetch(const Group& group, const Topology<Tree>& tree, const T* data,
                                     const Coord<Tree::rank>& origin) {
    Geometry::for_each_neighbour([&](auto n) SPOROS_ALWAYS_INLINE {
      if (Geometry::step(n)[Brick::nth_fastest(0)] != 0) return;
      const T* source =
          data + int64_t{tree.find_brick(origin + Geometry::step(n) * Brick::extents())} * Brick::volume();
      Geometry::for_each_stretch(n, [&](int first, int cells) SPOROS_ALWAYS_INLINE {
        group.prefetch(source + first, static_cast<size_t>(cells) * sizeof(T));
      });
    });
  }

  // The group must pass a barrier before it reads the values.
  template <class Group>
  SPOROS_INLINE void load(const Group& group, const Topology<Tree>& tree, const T* data,
                          const Coord<Tree::rank>& origin) {
    Geometry::share_neighbours(group, [&](int n) SPOROS_ALWAYS_INLINE {
      bricks[n] = tree.find_brick(origin + Geometry::step(n) * Brick::extents());
    });
    group.barrier();
    Geometry::for_each_neighbour([&](auto n) SPOROS_ALWAYS_INLINE {
      const T* source = data + int64_t{bricks[n]} * Brick::volume();
      Geometry::for_each_shared_cell(group, n, [&](int in_brick, int in_tile) SPOROS_ALWAYS_INLINE {
        copy_value(values[in_tile], source[in_brick]);
      });
    });
  }
};

}  // namespace sporos::detail

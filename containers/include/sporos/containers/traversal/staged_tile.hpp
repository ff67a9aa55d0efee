// A copy of one brick of a view with its rim, in a group's scratch.
#pragma once

#include <sporos/containers/traversal/halo.hpp>

namespace sporos::detail {

template <class T, class Tree, class Shape>
struct StagedTile {
  using Geometry = Halo<BrickOf<Tree>, Shape>;
  using Brick = BrickOf<Tree>;

  uint32_t bricks[Geometry::Around::volume()];
  T values[Geometry::Padded::volume()];

  // The group must call finish_staging before it reads the values.
  template <class Group>
  SPOROS_INLINE void load(const Group& group, const Topology<Tree>& tree, const T* data,
                          const Coord<Tree::rank>& origin) {
    if (Geometry::is_ragged(tree, origin)) [[unlikely]] {
      return Geometry::for_each_image(
          group, tree, origin, Geometry::tile_cells(),
          [this, data](int in_tile, int64_t cell) { copy_value(values[in_tile], data[cell]); });
    }
    Geometry::find_neighbours(group, tree, origin, bricks);
    group.barrier();
    if constexpr (Group::is_one_thread && Geometry::has_few_neighbours) {
      static_for<Geometry::Around::volume() / in_row>(
          [&](auto k) SPOROS_ALWAYS_INLINE { load_rows<Group, decltype(k)::value * in_row>(data); });
    } else {
      group.unrolled([&](const auto& threads) SPOROS_ALWAYS_INLINE {
        Geometry::for_each_neighbour([&](auto n) SPOROS_ALWAYS_INLINE {
          const T* source = data + int64_t{bricks[n]} * Brick::volume();
          Geometry::for_each_shared_cell(threads, n, [&](int in_brick, int in_tile) SPOROS_ALWAYS_INLINE {
            group.stage(values[in_tile], source[in_brick]);
          });
        });
      });
    }
  }

 private:
  static constexpr int in_row = Geometry::Around::extents()[Brick::nth_fastest(0)];

  // From the neighbours that lie side by side, starting at First. Stores are quickest in the tile's memory order.
  template <class Group, int First>
  SPOROS_INLINE void load_rows(const T* data) {
    const T* sources[in_row] = {};
    static_for<in_row>([&](int k) SPOROS_ALWAYS_INLINE {
      if (Geometry::is_needed(First + k)) sources[k] = data + int64_t{bricks[First + k]} * Brick::volume();
    });
    constexpr SharedCells any = Geometry::shared_with(First);
    for (int slab = 0; slab < any.slabs; ++slab) {
      for (int plane = 0; plane < any.planes; ++plane) {
        for (int row = 0; row < any.rows; ++row) {
          static_for<in_row>([&](auto k) SPOROS_ALWAYS_INLINE {
            if constexpr (Geometry::is_needed(First + decltype(k)::value)) {
              constexpr SharedCells part = Geometry::shared_with(First + decltype(k)::value);
              Group::copy(values + part.in_tile + Geometry::Padded::distance(slab, plane, row),
                          sources[k] + part.in_brick + Brick::distance(slab, plane, row), part.columns * sizeof(T));
            }
          });
        }
      }
    }
  }
};

// The cache lines that a tile will read for a later brick, asked for in one part for each word of a mask. The
// neighbours along a row are left out: they come just before and after it in the list.
template <class T, class Tree, class Shape>
class TileAhead {
  using Geometry = Halo<BrickOf<Tree>, Shape>;
  using Brick = BrickOf<Tree>;

 public:
  SPOROS_INLINE void find(const Topology<Tree>& tree, const T* data, const Coord<Tree::rank>& origin) {
    Geometry::for_each_neighbour([&](int n) SPOROS_ALWAYS_INLINE {
      if (is_fetched(n)) {
        bricks_[n] = data + int64_t{tree.find_brick(origin + Geometry::step(n) * Brick::extents())} * Brick::volume();
      }
    });
  }

  template <class Group>
  SPOROS_INLINE void prefetch(const Group& group, int part) const {
    Geometry::for_each_neighbour([&](auto n) SPOROS_ALWAYS_INLINE {
      if (!is_fetched(n)) return;
      // A plane's rows are one stretch of memory, and so are whole planes.
      const SharedCells shared = Geometry::shared_with(n);
      const bool is_whole = Brick::distance(0, 0, shared.rows) == Brick::distance(0, 1, 0);
      const int cells = Brick::distance(0, is_whole ? shared.planes - 1 : 0, shared.rows - 1) + shared.columns;
      const auto lines = static_cast<unsigned>(ceil_div(cells * sizeof(T), line));
      const unsigned total = lines * (is_whole ? 1 : shared.planes);
      for (int slab = 0; slab < shared.slabs; ++slab) {
        for (unsigned k = 0; k < ceil_div(total, parts); ++k) {
          const unsigned next = part * total / parts + k;
          const T* stretch = bricks_[n] + shared.in_brick + Brick::distance(slab, static_cast<int>(next / lines), 0);
          group.prefetch(reinterpret_cast<const char*>(stretch) + next % lines * line);
        }
      }
    });
  }

 private:
  static constexpr size_t line = 64;
  static constexpr unsigned parts = Brick::words();

  SPOROS_INLINE static constexpr bool is_fetched(int n) { return Geometry::step(n)[Brick::nth_fastest(0)] == 0; }

  const T* bricks_[Geometry::Around::volume()];
};

}  // namespace sporos::detail

// Writing a list of bricks, which may have come from another tree or space, into a view.
#pragma once

#include <sporos/algorithms/detail/rows.hpp>
#include <sporos/containers/activation.hpp>

namespace sporos::detail {

// All in the memory of the view that is written.
template <class T, bool Packed>
struct Imported {
  List bricks;
  const uint64_t* masks;
  const T* values;

  template <class Brick>
  SPOROS_INLINE const T& value(const ListedCell<Brick>& cell) const {
    return values[Packed ? cell.row : cell.index];
  }
};

// For bricks of the grid's own shape, with every cell in its domain.
template <class Grid>
struct ActivateLikeBricks {
  using Brick = BrickOf<typename Grid::tree_type>;

  Grid grid;
  const ListEntry* bricks;
  const uint64_t* masks;
  uint32_t* nodes;

  SPOROS_INLINE void operator()(int64_t n) const {
    uint32_t node = 0;
    for (int w = 0; w < Brick::words(); ++w) {
      const uint64_t word = masks[n * Brick::words() + w];
      if (word == 0) continue;
      if (node == 0) node = grid.tree().make_brick(to_rank<Grid::rank>(bricks[n].origin));
      if (node == 0) return;
      grid.tree().activate_word(node, w, word);
    }
    nodes[n] = node;
  }
};

template <class T, class Source>
struct WriteLikeBricks {
  T* values;
  const uint32_t* nodes;
  Source source;

  template <class Brick>
  SPOROS_INLINE void operator()(const ListedCell<Brick>& cell) const {
    copy_value<T>(values[int64_t{nodes[cell.brick]} * Brick::volume() + cell.bit], source.value(cell));
  }
};

// Cells that follow each other mostly share a word of the grid's masks, and are then activated together.
template <class Grid, class Brick>
struct ActivateUnlikeBricks {
  using Own = BrickOf<typename Grid::tree_type>;

  Grid grid;
  const ListEntry* bricks;
  const uint64_t* masks;

  SPOROS_INLINE void operator()(int64_t i) const {
    const auto origin = to_rank<Grid::rank>(bricks[i / Brick::words()].origin);
    const int first = 64 * static_cast<int>(i % Brick::words());
    typename Grid::Coord last;
    int w = 0;
    uint64_t word = 0;
    for (uint64_t left = masks[i]; left != 0; left &= left - 1) {
      const auto c = origin + Brick::point(first + lowest_bit(left));
      if (!grid.domain().contains(c)) continue;
      const int bit = Own::index(Own::remainder(c));
      if (bit / 64 != w || Own::quotient(c) != Own::quotient(last)) {
        activate(last, w, word);
        word = 0;
      }
      last = c;
      w = bit / 64;
      word |= uint64_t{1} << bit % 64;
    }
    activate(last, w, word);
  }

  SPOROS_INLINE void activate(const typename Grid::Coord& c, int w, uint64_t word) const {
    const uint32_t node = word == 0 ? 0 : grid.tree().make_brick(c);
    if (node != 0) grid.tree().activate_word(node, w, word);
  }
};

template <class T, class Tree, class Source>
struct WriteUnlikeBricks {
  T* values;
  Topology<Tree> tree;
  Source source;

  template <class Brick>
  SPOROS_INLINE void operator()(const ListedCell<Brick>& cell) const {
    const auto c = cell.coord();
    if (tree.domain.contains(c)) copy_value<T>(values[tree.value_index(c)], source.value(cell));
  }
};

// Activates and sets the cells that are in the view's domain. `all_fit` says that they all are.
template <class Brick, class T, class Grid, class Source>
void import_cells(const SparseView<T, Grid>& view, const Source& source, [[maybe_unused]] bool all_fit) {
  using Tree = typename Grid::tree_type;
  const Grid grid = view.grid();
  const List bricks = source.bricks;
  if constexpr (std::same_as<Brick, BrickOf<Tree>>) {
    if (all_fit) {
      Buffer buffer(grid.space(), "sporos::deep_copy::bricks");
      auto* nodes = buffer.room_for<uint32_t>(bricks.count);
      parallel_activate("sporos::deep_copy::activate", grid, bricks.count,
                        ActivateLikeBricks<Grid>{grid, bricks.entries, source.masks, nodes});
      return for_each_row<Brick>("sporos::deep_copy::values", grid.space(), bricks, source.masks,
                                 WriteLikeBricks<T, Source>{view.data(), nodes, source});
    }
  }
  parallel_activate("sporos::deep_copy::activate", grid, bricks.count * Brick::words(),
                    ActivateUnlikeBricks<Grid, Brick>{grid, bricks.entries, source.masks});
  for_each_row<Brick>("sporos::deep_copy::values", grid.space(), bricks, source.masks,
                      WriteUnlikeBricks<T, Tree, Source>{view.data(), Topology<Tree>(grid.storage().arrays()), source});
}

}  // namespace sporos::detail

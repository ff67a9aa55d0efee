// Blocks as an OpenVDB tree.
#pragma once

#include "interior.hpp"

#include <map>

namespace sporos::detail::vdb {

template <class Value>
const Value* values_of(const VdbCells& cells, size_t n) {
  return static_cast<const Value*>(cells.values) + size_t{cells.bricks.entries[n].node} * block_cells;
}

inline Mask true_cells(const VdbCells& cells, size_t n) {
  return mask_where([values = values_of<bool>(cells, n)](int bit) { return values[bit]; });
}

// In a mask, to be true and to be active are the same.
inline bool is_mask(const VdbCells& cells, VdbForm form) {
  if (cells.type != vdb_type<bool> || *static_cast<const bool*>(cells.background)) return false;
  for (size_t n = 0; !form.has_padding && std::cmp_less(n, cells.bricks.count); ++n) {
    if (true_cells(cells, n) != load_mask(cells.bricks.masks + n * block_words)) return false;
  }
  return true;
}

template <class Leaf>
std::unique_ptr<Leaf> leaf_of(const VdbCells& cells, size_t n) {
  using Value = typename Leaf::ValueType;
  const Value* values = values_of<Value>(cells, n);
  auto leaf =
      std::make_unique<Leaf>(to_native(cells.bricks.entries[n].origin), *static_cast<const Value*>(cells.background));
  leaf->setValueMask(load_mask(cells.bricks.masks + n * block_words));
  // A view's inactive cells hold its background, so the whole block is copied.
  if constexpr (std::same_as<typename Leaf::BuildType, openvdb::ValueMask>) {
    leaf->setValueMask(true_cells(cells, n));
  } else if constexpr (std::same_as<Value, bool>) {
    for (openvdb::Index bit = 0; bit < block_cells; ++bit) leaf->setValueOnly(bit, values[bit]);
  } else {
    std::copy_n(values, block_cells, leaf->buffer().data());
  }
  if constexpr (Real<Value>) give_signs(*leaf, cells);
  return leaf;
}

// OpenVDB's own pruning compares by value, which would lose the sign of a zero and keep every leaf of infinities.
template <class Leaf>
bool is_active_tile(const Leaf& leaf) {
  if (!leaf.isDense()) return false;
  for (openvdb::Index bit = 1; bit < block_cells; ++bit) {
    if (!same_bytes(leaf.getValue(bit), leaf.getValue(0))) return false;
  }
  return true;
}

// A brick on its way into a tree: a leaf, or else a tile of this value.
template <class Leaf>
struct Piece {
  std::unique_ptr<Leaf> leaf;
  typename Leaf::ValueType value;
};

// A node that is all tiles of one value becomes one tile.
template <class Root, class Leaf>
void add_pieces(Root& root, const VdbCells& cells, std::vector<Piece<Leaf>>& pieces) {
  using Lower = typename Root::ChildNodeType::ChildNodeType;
  std::map<openvdb::Coord, std::vector<size_t>> tiles_by_node;
  const auto origin = [&](size_t n) { return to_native(cells.bricks.entries[n].origin); };
  for (size_t n = 0; n < pieces.size(); ++n) {
    if (!pieces[n].leaf) {
      tiles_by_node[origin(n) & ~static_cast<int>(Lower::DIM - 1)].push_back(n);
    } else if (!pieces[n].leaf->isEmpty()) {
      root.addLeaf(pieces[n].leaf.release());
    }
  }
  for (const auto& [node, tiles] : tiles_by_node) {
    const auto& value = pieces[tiles[0]].value;
    if (tiles.size() == Lower::NUM_VALUES &&
        std::ranges::all_of(tiles, [&](size_t n) { return same_bytes(pieces[n].value, value); })) {
      root.addTile(2, node, value, true);
    } else {
      for (const size_t n : tiles) root.addTile(1, origin(n), pieces[n].value, true);
    }
  }
}

template <class Grid>
openvdb::GridBase::Ptr grid_of(const VdbCells& cells, VdbForm form) {
  using Value = typename Grid::ValueType;
  using Leaf = typename Grid::TreeType::LeafNodeType;
  std::vector<Piece<Leaf>> pieces(static_cast<size_t>(cells.bricks.count));
  for_each_block("sporos::vdb::leaves", pieces.size(), [&](size_t n) {
    auto leaf = leaf_of<Leaf>(cells, n);
    pieces[n].value = leaf->getValue(0);
    if (!form.may_have_tiles || !is_active_tile(*leaf)) pieces[n].leaf = std::move(leaf);
  });

  auto grid = make_grid<Grid>(*static_cast<const Value*>(cells.background));
  if constexpr (Real<Value>) add_interior(grid->tree().root(), cells);
  add_pieces(grid->tree().root(), cells, pieces);
  return grid;
}

}  // namespace sporos::detail::vdb

// Blocks as an OpenVDB tree.
#pragma once

#include "interior.hpp"

namespace sporos::detail::vdb {

template <class Leaf>
std::unique_ptr<Leaf> leaf_of(const VdbCells& cells, size_t n) {
  using Value = typename Leaf::ValueType;
  const ListEntry& brick = cells.bricks.entries[n];
  const Value* values = static_cast<const Value*>(cells.values) + size_t{brick.node} * block_cells;
  const Value& background = *static_cast<const Value*>(cells.background);
  auto leaf = std::make_unique<Leaf>(to_native(brick.origin), background);
  leaf->setValueMask(load_mask(cells.masks + n * block_words));
  // A view's inactive cells hold its background, so the whole block is copied.
  if constexpr (std::same_as<Value, bool>) {
    for (openvdb::Index bit = 0; bit < block_cells; ++bit) leaf->setValueOnly(bit, values[bit]);
  } else {
    std::copy_n(values, block_cells, leaf->buffer().data());
  }
  if constexpr (Real<Value>) {
    const Interior interior{cells.interior};
    const Mask inside = leaf_mask(interior, interior.leaf_link(to_rank<3>(brick.origin)));
    Value* copied = leaf->buffer().data();
    for (auto it = inside.beginOn(); it; ++it) {
      if (values[it.pos()] == background) copied[it.pos()] = static_cast<Value>(cells.interior_value);
    }
  }
  return leaf;
}

template <class Grid>
openvdb::GridBase::Ptr grid_of(const VdbCells& cells) {
  using Value = typename Grid::ValueType;
  using Root = typename Grid::TreeType::RootNodeType;
  using Leaf = typename Root::LeafNodeType;
  std::vector<std::unique_ptr<Leaf>> leaves(static_cast<size_t>(cells.bricks.count));
  for_each_block("sporos::vdb::leaves", leaves.size(), [&](size_t n) { leaves[n] = leaf_of<Leaf>(cells, n); });

  auto grid = make_grid<Grid>(*static_cast<const Value*>(cells.background));
  Root& root = grid->tree().root();
  for (auto& leaf : leaves) {
    if (!leaf->isEmpty()) root.addLeaf(leaf.release());
  }
  if constexpr (Real<Value>) {
    const Interior interior{cells.interior};
    for (uint32_t n = 0; n < interior.root_size(); ++n) {
      add_inactive<typename Root::ChildNodeType>(root, interior, interior.root_entry(n)[3],
                                                 to_native(interior.root_origin(n)),
                                                 static_cast<Value>(cells.interior_value));
    }
  }
  return grid;
}

}  // namespace sporos::detail::vdb

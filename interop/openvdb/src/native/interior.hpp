// Between an Interior and the signs in an OpenVDB tree.
#pragma once

#include <sporos/openvdb/detail/interior.hpp>

#include "../host_loop.hpp"
#include "types.hpp"

#include <openvdb/tools/SignedFloodFill.h>

namespace sporos::detail::vdb {

// Finds the cells whose sign is opposite to the background's, active or not.
template <class Tree>
class InteriorOf {
  using Value = typename Tree::ValueType;
  using Leaf = typename Tree::LeafNodeType;

 public:
  std::vector<uint32_t> words;
  double farthest = 0;  // The inactive value among them that is largest in size, or 0 if they are all active.

  explicit InteriorOf(const Tree& tree) : background_(tree.root().background()) {
    std::map<Coord<3>, const typename Tree::RootNodeType::ChildNodeType*> children;
    for (auto it = tree.root().cbeginChildOn(); it; ++it) children[from_native(it.getCoord())] = &*it;
    for (auto it = tree.root().cbeginValueAll(); it; ++it) {
      if (tile_link(*it, it.isValueOn()) == Interior::all) children[from_native(it.getCoord())] = nullptr;
    }
    words.resize(1 + children.size() * Interior::root_entry_words);
    words[0] = static_cast<uint32_t>(children.size());
    size_t next = 1;
    for (const auto& [origin, child] : children) {
      const uint32_t link = child == nullptr ? Interior::all : add(*child);
      for (int axis = 0; axis < 3; ++axis) words[next++] = static_cast<uint32_t>(origin[axis]);
      words[next++] = link;
    }
    fill_leaves();
  }

 private:
  void note_inactive(double value) { farthest = std::abs(value) > std::abs(farthest) ? value : farthest; }

  uint32_t tile_link(Value value, bool is_active) {
    if (!is_opposite(value, background_)) return Interior::none;
    if (!is_active) note_inactive(value);
    return Interior::all;
  }

  template <class Node>
  uint32_t add(const Node& node) {
    const auto start = static_cast<uint32_t>(words.size());
    if constexpr (Node::LEVEL == 0) {
      words.resize(start + Interior::leaf_words);
      leaves_.emplace_back(&node, start);
    } else {
      words.resize(start + Node::NUM_VALUES);
      for (uint32_t n = 0; n < Node::NUM_VALUES; ++n) {
        const auto& entry = node.getTable()[n];
        const uint32_t link =
            node.isChildMaskOn(n) ? add(*entry.getChild()) : tile_link(entry.getValue(), node.isValueMaskOn(n));
        words[start + n] = link;
      }
    }
    return start;
  }

  void fill_leaves() {
    std::vector<double> inactive(leaves_.size());
    for_each_block("sporos::vdb::interior", leaves_.size(), [&](size_t n) {
      const auto [leaf, start] = leaves_[n];
      const Value* values = leaf->buffer().data();
      const Value side = background_ > 0 ? 1 : -1;
      const Mask inside = mask_where([&](int bit) { return side * values[bit] < 0; });
      store_mask(inside, &words[start]);
      Value lowest = 0;
      const Mask left = inside & !leaf->getValueMask();
      for (auto it = left.beginOn(); it; ++it) lowest = std::min<Value>(lowest, side * values[it.pos()]);
      inactive[n] = side * lowest;
    });
    for (const double value : inactive) note_inactive(value);
  }

  Value background_;
  std::vector<std::pair<const Leaf*, uint32_t>> leaves_;
};

inline Mask leaf_mask(const Interior& interior, uint32_t link) {
  return link <= Interior::all ? Mask(link == Interior::all) : load_mask(interior.words + link);
}

// Gives the value to the interior, where the tree has no leaf.
template <class Node, class Root>
void add_inactive(Root& root, const Interior& interior, uint32_t link, const openvdb::Coord& origin,
                  const typename Root::ValueType& value) {
  if (link == Interior::none) return;
  if constexpr (Node::LEVEL == 0) {
    if (root.probeConstLeaf(origin) != nullptr) return;
    const Mask inside = leaf_mask(interior, link);
    if (inside.isOn()) return root.addTile(1, origin, value, false);
    if (inside.isOff()) return;
    auto* leaf = root.touchLeaf(origin);
    for (auto it = inside.beginOn(); it; ++it) leaf->setValueOnly(it.pos(), value);
  } else {
    using Child = typename Node::ChildNodeType;
    if (link == Interior::all && root.template probeConstNode<Node>(origin) == nullptr) {
      return root.addTile(Node::LEVEL + 1, origin, value, false);
    }
    for (uint32_t n = 0; n < Node::NUM_VALUES; ++n) {
      openvdb::Coord place;
      Node::offsetToLocalCoord(n, place);
      add_inactive<Child>(root, interior, link == Interior::all ? link : interior.words[link + n],
                          origin + (place << Child::TOTAL), value);
    }
  }
}

// A cell that holds the background says nothing of its side, since dilating a plain grid makes such cells on both.
// Only where nothing else is outside must they be the band's outer half.
template <class T>
std::vector<uint32_t> flood(const VdbCells& cells) {
  using Leaf = openvdb::FloatTree::LeafNodeType;
  const T background = *static_cast<const T*>(cells.background);
  const auto count = static_cast<size_t>(cells.bricks.count);
  std::vector<Mask> inside(count), outside(count), unset(count);
  for_each_block("sporos::vdb::signs", count, [&](size_t n) {
    const T* values = static_cast<const T*>(cells.values) + size_t{cells.bricks.entries[n].node} * block_cells;
    const Mask active = load_mask(cells.masks + n * block_words);
    inside[n] = active & mask_where([&](int bit) { return is_opposite(values[bit], background); });
    unset[n] = active & mask_where([&](int bit) { return values[bit] == background; });
    outside[n] = active & !(inside[n] | unset[n]);
  });
  const auto is_empty = [](const Mask& mask) { return mask.isOff(); };
  if (std::ranges::all_of(outside, is_empty)) outside = unset;

  std::vector<std::unique_ptr<Leaf>> leaves(count);
  for_each_block("sporos::vdb::signs", count, [&](size_t n) {
    if (inside[n].isOff() && outside[n].isOff()) return;
    leaves[n] = std::make_unique<Leaf>(to_native(cells.bricks.entries[n].origin), 1.F);
    leaves[n]->setValueMask(inside[n] | outside[n]);
    float* signs = leaves[n]->buffer().data();
    for (auto it = inside[n].beginOn(); it; ++it) signs[it.pos()] = -1;
  });
  const auto signs = make_grid<openvdb::FloatGrid>(1);
  for (auto& leaf : leaves) {
    if (leaf) signs->tree().root().addLeaf(leaf.release());
  }
  // With no outer half, nothing would stop the flood.
  if (!std::ranges::all_of(outside, is_empty)) openvdb::tools::signedFloodFill(signs->tree());
  return InteriorOf(signs->tree()).words;
}

}  // namespace sporos::detail::vdb

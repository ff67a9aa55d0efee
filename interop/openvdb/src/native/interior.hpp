// Between a level set's interior, as a CellSet, and the signs in an OpenVDB tree.
#pragma once

#include <sporos/openvdb/detail/sides.hpp>

#include "../cell_set.hpp"
#include "../host_loop.hpp"
#include "types.hpp"

namespace sporos::detail::vdb {

// Finds the cells whose sign is opposite to the background's, active or not.
template <class Tree>
class InteriorOf {
  using Value = typename Tree::ValueType;
  using Leaf = typename Tree::LeafNodeType;

 public:
  double farthest = 0;  // The inactive value among them that is largest in size, or 0 if they are all active.

  explicit InteriorOf(const Tree& tree) : background_(tree.root().background()) {
    add(tree.root());
    add_leaves();
  }

  std::vector<uint32_t> words() const { return builder_.words(); }

 private:
  void note_inactive(double value) { farthest = std::abs(value) > std::abs(farthest) ? value : farthest; }

  template <class Node>
  void add(const Node& node) {
    if constexpr (Node::LEVEL == 0) {
      leaves_.push_back(&node);
    } else {
      for (auto it = node.cbeginChildOn(); it; ++it) add(*it);
      for (auto it = node.cbeginValueAll(); it; ++it) {
        if (!is_opposite(*it, background_)) continue;
        if (!it.isValueOn()) note_inactive(*it);
        builder_.add_cube(from_native(it.getCoord()), Node::ChildNodeType::DIM);
      }
    }
  }

  void add_leaves() {
    std::vector<double> inactive(leaves_.size());
    std::vector<LeafBits> bits(leaves_.size());
    for_each_block("sporos::vdb::interior", leaves_.size(), [&](size_t n) {
      const Value* values = leaves_[n]->buffer().data();
      const Value side = background_ > 0 ? 1 : -1;
      const Mask inside = mask_where([&](int bit) { return side * values[bit] < 0; });
      store_mask(inside, bits[n].data());
      Value lowest = 0;
      const Mask left = inside & !leaves_[n]->getValueMask();
      for (auto it = left.beginOn(); it; ++it) lowest = std::min<Value>(lowest, side * values[it.pos()]);
      inactive[n] = side * lowest;
    });
    for (size_t n = 0; n < leaves_.size(); ++n) {
      note_inactive(inactive[n]);
      builder_.add_leaf(from_native(leaves_[n]->origin()), bits[n]);
    }
  }

  Value background_;
  std::vector<const Leaf*> leaves_;
  CellSetBuilder builder_;
};

// Gives the value to the leaf's unset cells in the interior.
template <class Leaf>
void give_signs(Leaf& leaf, const VdbCells& cells) {
  using Value = typename Leaf::ValueType;
  const uint32_t link = CellSet{cells.interior}.part_at(from_native(leaf.origin())).link;
  const Mask inside = link <= CellSet::all ? Mask(link == CellSet::all) : load_mask(cells.interior + link);
  const Value background = *static_cast<const Value*>(cells.background);
  Value* values = leaf.buffer().data();
  for (auto it = inside.beginOn(); it; ++it) {
    if (values[it.pos()] == background) values[it.pos()] = static_cast<Value>(cells.interior_value);
  }
}

// Makes the interior the inactive values of an empty tree.
template <class Root>
void add_interior(Root& root, const VdbCells& cells) {
  for_each_part({cells.interior}, [&](const Coord<3>& origin, CellSet::Part part) {
    if (part.link != CellSet::all) return give_signs(*root.touchLeaf(to_native(origin)), cells);
    const openvdb::Index level = part.side == CellSet::leaf_side ? 1 : part.side == CellSet::lower_side ? 2 : 3;
    root.addTile(level, to_native(origin), static_cast<typename Root::ValueType>(cells.interior_value), false);
  });
}

}  // namespace sporos::detail::vdb

// OpenVDB as the other party: it writes what Sporos reads, and reads what Sporos writes.
#pragma once

#include <sporos/openvdb/grids.hpp>

#include "folder.hpp"
#include "support/grids.hpp"

#include <openvdb/io/Stream.h>

namespace test {

using Anywhere = GridOf<MainSpace, sp::Hash<>, B<8, 8, 8>>;
using Fitted = GridOf<MainSpace, P<>, B<8, 8, 8>>;
using openvdb::FloatGrid;

// From the library's factory, which spares compiling the whole tree.
template <class Native>
auto native_grid(const std::string& name, const typename Native::ValueType& background) {
  openvdb::initialize();
  auto grid = std::static_pointer_cast<Native>(openvdb::GridBase::createGrid(Native::gridType()));
  grid->tree().root().setBackground(background, false);
  grid->setName(name);
  return grid;
}

inline FloatGrid::Ptr one_cell(const std::string& name, const openvdb::Coord& c = {}, float value = 1) {
  auto grid = native_grid<FloatGrid>(name, 0);
  grid->tree().root().setValueOn(c, value);
  return grid;
}

inline void peer_write(const std::filesystem::path& path, const openvdb::GridCPtrVec& grids,
                       uint32_t compression = openvdb::io::Archive::DEFAULT_COMPRESSION_FLAGS) {
  openvdb::io::File file(path);
  file.setCompression(compression);
  file.write(grids);
}

template <class Native = openvdb::FloatGrid>
auto peer_read(const std::filesystem::path& path, const std::string& name) {
  openvdb::io::File file(path);
  file.open(false);
  const openvdb::GridBase::Ptr grid = file.readGrid(name);
  if (grid->type() != Native::gridType()) throw std::runtime_error("the grid is a " + grid->type());
  return std::static_pointer_cast<Native>(grid);
}

// Compares the bytes and states of the cells of both grids' leaves, and of a corner of each tile.
template <class Native>
testing::AssertionResult same_cells(const Native& a, const Native& b) {
  using Value = typename Native::ValueType;
  const auto differ = [](const Value& x, const Value& y) { return !sp::detail::same_bytes(x, y); };
  if (differ(a.background(), b.background())) return testing::AssertionFailure() << "the backgrounds differ";
  if (a.activeVoxelCount() != b.activeVoxelCount()) return testing::AssertionFailure() << "the counts differ";
  std::vector<openvdb::Coord> wrong;
  const auto compare = [&](const openvdb::Coord& c) {
    Value x, y;
    if (a.tree().root().probeValue(c, x) != b.tree().root().probeValue(c, y) || differ(x, y)) wrong.push_back(c);
  };
  const auto visit = [&]<class Node>(const auto& self, const Node& node) -> void {
    if constexpr (Node::LEVEL == 0) {
      if constexpr (!std::same_as<Value, bool>) {  // Whole leaves, which is much quicker.
        const Node *x = a.tree().root().probeConstLeaf(node.origin()),
                   *y = b.tree().root().probeConstLeaf(node.origin());
        const auto bytes = [](const Node* leaf) { return static_cast<const void*>(leaf->buffer().data()); };
        if (x && y && x->getValueMask() == y->getValueMask() &&
            std::memcmp(bytes(x), bytes(y), Node::SIZE * sizeof(Value)) == 0)
          return;
      }
      for (openvdb::Index n = 0; n < Node::SIZE; ++n) compare(node.offsetToGlobalCoord(n));
    } else {
      for (auto it = node.cbeginChildOn(); it; ++it) self(self, *it);
      for (auto it = node.cbeginValueAll(); it; ++it) {
        if (it.isValueOn() || differ(*it, a.background())) compare(it.getCoord());
      }
    }
  };
  visit(visit, a.tree().root());
  visit(visit, b.tree().root());
  if (wrong.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << wrong.size() << " cells differ, first " << wrong[0];
}

}  // namespace test

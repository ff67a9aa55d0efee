// Reading a tree of numbers. OpenVDB's own loop over the leaves has one thread, and it fills a node before it checks
// the length that the file gives. Given no place for the values it steps over them and still checks, so that is done
// first.
#pragma once

#include "../host_loop.hpp"
#include "../input_file.hpp"
#include "types.hpp"

namespace sporos::detail::vdb {

template <class Node>
void step_over_topology(InputStream& stream, bool is_half) {
  typename Node::NodeMaskType children, active;
  if constexpr (Node::LEVEL > 0) children.load(stream);
  active.load(stream);
  if constexpr (Node::LEVEL > 0) {
    openvdb::io::readCompressedValues<typename Node::ValueType>(stream, nullptr, Node::NUM_VALUES, active, is_half);
    for (auto it = children.beginOn(); it; ++it) step_over_topology<typename Node::ChildNodeType>(stream, is_half);
  }
}

template <class Grid>
void read_topology(Grid& grid, InputStream& stream) {
  constexpr std::streamoff value_bytes = sizeof(typename Grid::ValueType), origin_bytes = sizeof(openvdb::Coord);
  const std::streampos start = stream.tellg();
  openvdb::io::setGridBackgroundValuePtr(stream, &grid.background());
  stream.seekg(sizeof(int32_t) + value_bytes, std::ios::cur);  // The number of buffers, and the background.
  const auto tiles = stream.number<uint32_t>(), children = stream.number<uint32_t>();
  stream.seekg(tiles * (origin_bytes + value_bytes + 1), std::ios::cur);
  for (uint32_t n = 0; n < children; ++n) {
    stream.seekg(origin_bytes, std::ios::cur);
    step_over_topology<typename Grid::TreeType::RootNodeType::ChildNodeType>(stream, grid.saveFloatAsHalf());
  }
  stream.seekg(start);
  grid.readTopology(stream);
}

// The stream ends up after the last leaf.
template <class Grid>
void read_tree(Grid& grid, const InputFile& file, InputStream& stream) {
  using Leaf = typename Grid::TreeType::LeafNodeType;
  using Value = typename Grid::ValueType;
  const bool is_half = grid.saveFloatAsHalf();
  const auto read = [is_half](std::istream& from, const Leaf& leaf, Value* values) {
    Mask repeated;
    repeated.load(from);
    if (repeated != leaf.getValueMask()) throw Error("it is damaged: a leaf's two records of its cells differ");
    openvdb::io::readCompressedValues(from, values, block_cells, repeated, is_half);
  };

  read_topology(grid, stream);
  std::vector<Leaf*> leaves;
  grid.tree().root().getNodes(leaves);
  std::vector<std::streamoff> starts;
  for (const Leaf* leaf : leaves) {
    starts.push_back(stream.tellg());
    read(stream, *leaf, nullptr);
  }
  for_block_ranges("sporos::vdb::decompress", std::ssize(leaves), [&](int64_t first, int64_t last) {
    InputStream own(file);
    own.copyfmt(stream);  // OpenVDB keeps the compression and the background there.
    own.seekg(starts[first]);
    for (int64_t n = first; n < last; ++n) read(own, *leaves[n], leaves[n]->buffer().data());
  });
}

}  // namespace sporos::detail::vdb

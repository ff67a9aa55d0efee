// Decompressing the leaves takes most of the time of a read, and OpenVDB's own loop over them has one thread.
#pragma once

#include "../host_loop.hpp"
#include "../input_file.hpp"
#include "types.hpp"

namespace sporos::detail::vdb {

// For a grid whose topology has just been read. The stream ends up after the last leaf.
template <class Grid>
void read_leaf_values(Grid& grid, const InputFile& file, InputStream& stream) {
  using Leaf = typename Grid::TreeType::LeafNodeType;
  using Value = typename Grid::ValueType;
  const bool is_half = grid.saveFloatAsHalf();
  // Each leaf repeats its mask. Given no place for the values, OpenVDB steps over them.
  const auto read = [is_half](std::istream& from, const Leaf& leaf, Value* values) {
    from.seekg(block_words * sizeof(uint64_t), std::ios::cur);
    openvdb::io::readCompressedValues(from, values, block_cells, leaf.getValueMask(), is_half);
  };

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

// An OpenVDB tree as blocks.
#pragma once

#include "interior.hpp"
#include "properties.hpp"

namespace sporos::detail::vdb {

// The leaves and tiles that have active cells.
template <class Tree>
class ActiveParts {
  using Value = typename Tree::ValueType;
  using Leaf = typename Tree::LeafNodeType;

 public:
  int64_t cells = 0;
  int64_t blocks = 0;

  explicit ActiveParts(const Tree& tree) { add(tree.root()); }

  bool has_tiles() const { return !tiles_.empty(); }

  VdbBlocks to_blocks(VdbType type) const {
    const size_t size = size_of(type);
    const bool is_in_place = type == type_of<Value> && !std::same_as<Value, bool>;
    const size_t leaf_bytes = is_in_place ? 0 : block_cells * size;
    VdbBlocks out;
    out.converted = std::make_unique_for_overwrite<std::byte[]>(leaves_.size() * leaf_bytes + tiles_.size() * size);
    out.bricks.resize(leaves_.size());
    out.values.resize(leaves_.size());
    out.masks.resize(static_cast<size_t>(blocks) * block_words, ~uint64_t{0});

    for_each_block("sporos::vdb::leaves", leaves_.size(), [&](size_t n) {
      const Leaf& leaf = *leaves_[n];
      std::byte* converted = out.converted.get() + n * leaf_bytes;
      out.bricks[n].origin = to_rank<4>(from_native(leaf.origin()));
      out.values[n] = {converted, block_cells - 1};
      store_mask(leaf.getValueMask(), &out.masks[n * block_words]);
      if constexpr (std::same_as<Value, bool>) {
        bool values[block_cells];
        for (openvdb::Index bit = 0; bit < block_cells; ++bit) values[bit] = leaf.getValue(bit);
        convert(values, block_cells, type, converted);
      } else if (is_in_place) {
        out.values[n].data = leaf.buffer().data();
      } else {
        convert(leaf.buffer().data(), block_cells, type, converted);
      }
    });

    std::byte* value = out.converted.get() + leaves_.size() * leaf_bytes;
    for (const Tile& tile : tiles_) {
      convert(&tile.value, 1, type, value);
      VdbBrick::for_each_point({{}, Coord<3>::all(tile.side / 8)}, [&](const Coord<3>& place) {
        out.bricks.push_back({to_rank<4>(tile.origin + 8 * place), 0, 0});
        out.values.push_back({value, 0});
      });
      value += size;
    }
    return out;
  }

 private:
  struct Tile {
    Coord<3> origin;
    int side;
    Value value;
  };

  template <class Node>
  void add(const Node& node) {
    if constexpr (Node::LEVEL == 0) {
      if (node.isEmpty()) return;
      leaves_.push_back(&node);
      cells += static_cast<int64_t>(node.onVoxelCount());
      ++blocks;
    } else {
      constexpr int side = Node::ChildNodeType::DIM;
      for (auto it = node.cbeginChildOn(); it; ++it) add(*it);
      for (auto it = node.cbeginValueOn(); it; ++it) {
        tiles_.push_back({from_native(it.getCoord()), side, *it});
        cells += int64_t{side} * side * side;
        blocks += int64_t{side} * side * side / block_cells;
      }
    }
  }

  std::vector<const Leaf*> leaves_;
  std::vector<Tile> tiles_;
};

inline Box<3> bounds_of(const openvdb::GridBase& grid) {
  const openvdb::CoordBBox box = grid.evalActiveVoxelBoundingBox();
  if (openvdb::CoordBBox(openvdb::Coord(-coord_limit), openvdb::Coord(coord_limit - 1)).isInside(box)) {
    return {from_native(box.min()), from_native(box.max().offsetBy(1))};
  }
  throw DomainError("its cells reach from " + to_string(to_rank<4>(from_native(box.min())), 3) + " to " +
                    to_string(to_rank<4>(from_native(box.max())), 3) + ", and no domain goes beyond -2^30 to 2^30");
}

// Many programs write signed distances with no class. Those are known by inactive cells of minus the background.
template <class Tree>
void find_interior(const Tree& tree, VdbSource& source) {
  const VdbClass grid_class = source.properties.grid_class;
  const double background = tree.root().background();
  if ((grid_class != VdbClass::level_set && grid_class != VdbClass::unknown) || !is_opposite(-background, background)) {
    return;
  }
  InteriorOf interior(tree);
  if (grid_class == VdbClass::unknown && interior.farthest != -background) return;
  source.interior = interior.words();
  source.interior_value = interior.farthest == 0 ? -background : interior.farthest;
}

// Calls f(std::type_identity<Grid>) for the grid type of this name, or throws if it cannot be read as `type`.
template <class F>
void with_readable_type(const std::string& name, VdbType type, const F& f) {
  bool is_known = false;
  for_each_type(ReadableGrids{}, [&]<class Grid>(std::type_identity<Grid> tag) {
    if (name != Grid::gridType()) return;
    is_known = true;
    require_readable_as<typename Grid::ValueType>(type);
    f(tag);
  });
  if (is_known) return;
  const std::string kind =
      name.find("ptdataidx") != std::string::npos ? "it is a point grid, of type " : "its type is ";
  throw Error(kind + name + ", which cannot be read as " + to_string(type) + " or as any other view");
}

inline VdbSource source_of(const openvdb::GridBase::ConstPtr& grid, VdbType type, const std::string& description) {
  VdbSource source;
  source.description = description;
  source.properties = properties_of(*grid, grid->type());
  with_readable_type(grid->type(), type, [&]<class Grid>(std::type_identity<Grid> /*type*/) {
    const auto& tree = static_cast<const Grid&>(*grid).tree();
    ActiveParts parts(tree);
    convert(&tree.root().background(), 1, type, source.background);
    if (parts.cells > 0) source.bounds = bounds_of(*grid);
    source.active_count = parts.cells;
    source.block_count = parts.blocks;
    source.has_active_tiles = parts.has_tiles();
    source.blocks = [owner = grid, parts = std::move(parts), type] { return parts.to_blocks(type); };
    if constexpr (Real<typename Grid::ValueType>) find_interior(tree, source);
  });
  return source;
}

}  // namespace sporos::detail::vdb

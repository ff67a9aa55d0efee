// Reading a volume from a file.
#pragma once

#include <sporos/openvdb/volume.hpp>

#include <cstring>

namespace sporos {
namespace detail {

// A source for import_cells.
template <class T>
struct VdbImport {
  BrickList bricks;
  const VdbBlockValues* blocks;

  SPOROS_INLINE const T& value(const ListedCell<VdbBrick>& cell) const {
    return static_cast<const T*>(blocks[cell.brick].data)[cell.bit & blocks[cell.brick].bit_mask];
  }
};

// Takes the memory in one step, so that tiles which cannot fit fail before any is filled.
template <class Grid>
void reserve_for(const Grid& grid, const VdbSource& source) {
  using Brick = BrickOf<typename Grid::tree_type>;
  constexpr int64_t bricks_per_block = Topology<typename Grid::tree_type>::bricks_per_block;
  const int64_t fewest_bricks =
      Brick::extents() == VdbBrick::extents() ? source.block_count : source.active_count / Brick::volume();
  try {
    grid.reserve(fewest_bricks / bricks_per_block);
  } catch (const CapacityError&) {
    rethrow_about("no room for its " + std::to_string(source.active_count) + " active cells, with tiles expanded");
  }
}

template <class T, class Grid>
SparseView<T, Grid> load_view(const Grid& grid, const VdbSource& source) {
  T background;
  std::memcpy(&background, source.background, sizeof(T));
  const SparseView<T, Grid> view(source.properties.name, grid, background);
  reserve_for(grid, source);
  if constexpr (SameMemory<Grid, HostSpace>) {
    const VdbBlocks blocks = source.blocks();
    const BrickList bricks{{blocks.bricks.data(), source.block_count}, blocks.masks.data()};
    import_cells<VdbBrick>(view, VdbImport<T>{bricks, blocks.values.data()}, true);
  } else {
    deep_copy(view, load_view<T>(VdbStage("sporos::vdb::stage"), source));
  }
  return view;
}

template <class T, class Grid>
VdbVolume<T, Grid> load_volume(const Grid& grid, const VdbSource& source) try {
  if (!source.bounds.empty() && !grid.domain().encloses(source.bounds)) {
    throw DomainError("its cells, " + to_string(source.bounds) + ", are not all in the domain of grid '" +
                      grid.label() + "', " + to_string(grid.domain()));
  }
  require_same_placing(grid.storage(), source);
  return VdbVolume<T, Grid>(load_view<T>(grid, source), source);
} catch (...) {
  rethrow_about(source.description);
}

template <class Grid>
Grid grid_for(const VdbSource& source) try {
  const Box<3> domain = domain_around(source.bounds, Grid::tree_type::shape);
  return Grid(source.properties.name, domain.lo, domain.hi);
} catch (...) {
  rethrow_about(source.description);
}

}  // namespace detail

// On a grid of your own, which gains the volume's cells and loses none. Throws DomainError, with nothing changed,
// if the grid has the cells of a volume with another transform.
template <class T, class Tree, class Space>
VdbVolume<T, SparseGrid<Tree, Space>> read_vdb(const SparseGrid<Tree, Space>& grid, const std::filesystem::path& path,
                                               const VdbChoice& choice = {}) {
  return detail::load_volume<T>(grid, detail::read_vdb_source(path, choice, detail::vdb_type<T>));
}

// On a new grid, whose domain leaves room around the cells.
template <class T, class Grid>
VdbVolume<T, Grid> read_vdb(const std::filesystem::path& path, const VdbChoice& choice = {}) {
  const detail::VdbSource source = detail::read_vdb_source(path, choice, detail::vdb_type<T>);
  return detail::load_volume<T>(detail::grid_for<Grid>(source), source);
}

}  // namespace sporos

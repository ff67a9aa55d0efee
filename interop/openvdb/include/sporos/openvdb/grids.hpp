// Conversion to and from OpenVDB's grids in memory. OpenVDB's headers are slow to compile, so include this sparingly.
#pragma once

#include <sporos/openvdb.hpp>
#include <sporos/openvdb/detail/native.hpp>

namespace sporos {

// As read_vdb: on a grid of your own, or on a new one.
template <class T, class Tree, class Space>
VdbVolume<T, SparseGrid<Tree, Space>> from_vdb(const SparseGrid<Tree, Space>& grid, const openvdb::GridBase& native) {
  return detail::load_volume<T>(grid, detail::vdb_source_of(native, detail::vdb_type<T>));
}

template <class T, class Grid>
VdbVolume<T, Grid> from_vdb(const openvdb::GridBase& native) {
  const detail::VdbSource source = detail::vdb_source_of(native, detail::vdb_type<T>);
  return detail::load_volume<T>(detail::grid_for<Grid>(source), source);
}

// The standard grid of that value type, such as an openvdb::FloatGrid::Ptr.
template <class T, class Grid>
auto to_vdb(const VdbVolume<T, Grid>& volume) {
  return std::static_pointer_cast<detail::NativeGrid<T>>(detail::vdb_grid_of(volume, false)->native);
}

template <class T, class Grid>
auto to_vdb(const SparseView<T, Grid>& view) {
  return to_vdb(VdbVolume(view));
}

}  // namespace sporos

// Writing fields to a file.
#pragma once

#include <sporos/algorithms/transfer/packed_copy.hpp>
#include <sporos/openvdb/volume.hpp>

namespace sporos {
namespace detail {

using VdbGrids = std::vector<std::shared_ptr<VdbGrid>>;

template <class T, class Grid>
std::shared_ptr<VdbGrid> vdb_grid_of(const VdbVolume<T, Grid>& volume, bool may_be_mask = true) {
  const auto solid = volume.solid();
  const VdbForm form{volume.may_have_tiles(), may_be_mask, !Topology<typename Grid::tree_type>::has_leaf_masks};
  return with_host_cells(volume.view, solid.interior, solid.value,
                         [&](const VdbCells& cells) { return make_vdb_grid(cells, volume, form); });
}

template <FieldView View>
std::shared_ptr<VdbGrid> vdb_grid_of(const View& view) {
  return vdb_grid_of(VdbVolume(in_blocks(view)));
}

template <class Field>
void append_to(VdbGrids& grids, const Field& field) {
  grids.push_back(vdb_grid_of(field));
}

template <class Field>
void append_to(VdbGrids& grids, const std::vector<Field>& fields) {
  for (const Field& field : fields) append_to(grids, field);
}

}  // namespace detail

// Each field is a VdbVolume, a SparseView, a PackedView, or a std::vector of one of those. The file is replaced whole
// or not at all.
template <class... Fields>
  requires(sizeof...(Fields) > 0)
void write_vdb(const std::filesystem::path& path, const Fields&... fields) try {
  detail::VdbGrids grids;
  (detail::append_to(grids, fields), ...);
  detail::write_vdb_grids(path, grids);
} catch (...) {
  detail::rethrow_about("cannot write '" + path.string() + "'");
}

}  // namespace sporos

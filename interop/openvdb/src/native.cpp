// The one file that includes OpenVDB's headers, which are slow to compile. Its parts are in native/.
#include "halves.hpp"
#include "native/archive.hpp"
#include "native/from_blocks.hpp"
#include "native/to_blocks.hpp"
#include "replace_file.hpp"

namespace sporos {

std::vector<VdbGridInfo> list_vdb(const std::filesystem::path& path) try {
  return detail::vdb::Reader(path).grids();
} catch (...) {
  detail::rethrow_about("cannot read " + detail::in_quotes(path.string()));
}

namespace detail {

VdbSource read_vdb_source(const std::filesystem::path& path, const VdbChoice& choice, VdbType type) {
  std::string description = "cannot read " + in_quotes(path.string());
  try {
    vdb::Reader reader(path);
    const size_t n = choose(reader.grids(), choice);
    description += ", grid " + in_quotes(reader.grids()[n].name);
    vdb::with_readable_type(reader.native_type(n), type, [](auto /*type*/) {});  // Before the cells are read.
    VdbSource source = vdb::source_of(reader.read(n), type, description);
    source.properties.file_metadata = reader.grids()[n].file_metadata;
    return source;
  } catch (...) {
    rethrow_about(description);
  }
}

VdbSource vdb_source_of(const openvdb::GridBase& native, VdbType type) {
  const std::string description = "cannot convert OpenVDB grid " + in_quotes(native.getName());
  try {
    return vdb::source_of({openvdb::GridBase::ConstPtr(), &native}, type, description);
  } catch (...) {
    rethrow_about(description);
  }
}

std::shared_ptr<VdbGrid> make_vdb_grid(const VdbCells& cells, const VdbProperties& properties, VdbForm form) try {
  if (properties.save_as_half) require_halves(cells);
  auto grid = std::make_shared<VdbGrid>();
  if (form.may_be_mask && properties.save_as_mask && vdb::is_mask(cells, form)) {
    grid->native = vdb::grid_of<openvdb::MaskGrid>(cells, form);
  } else {
    vdb::for_each_type(vdb::WritableGrids{}, [&]<class Grid>(std::type_identity<Grid> /*type*/) {
      if (cells.type == vdb::type_of<typename Grid::ValueType>) grid->native = vdb::grid_of<Grid>(cells, form);
    });
  }
  vdb::set_properties(*grid->native, properties);
  grid->file_metadata = properties.file_metadata;
  return grid;
} catch (...) {
  rethrow_about("volume " + in_quotes(properties.name));
}

void write_vdb_grids(const std::filesystem::path& path, const std::vector<std::shared_ptr<VdbGrid>>& grids) {
  openvdb::GridCPtrVec natives;
  openvdb::MetaMap metadata;
  for (const auto& grid : grids) {
    natives.push_back(grid->native);
    vdb::add_missing(metadata, grid->file_metadata);
  }
  replace_file(path, [&](std::ostream& stream) { vdb::Writer().write_to(stream, natives, metadata); });
}

}  // namespace detail
}  // namespace sporos

// OpenVDB's parser and writer, on streams of ours. Its io::File opens its own and does not check them, sorts the grids
// by name, and gives up on a whole file for one grid of an unknown type.
#pragma once

#include "properties.hpp"
#include "read_tree.hpp"

#include <openvdb/io/Archive.h>
#include <openvdb/io/GridDescriptor.h>

namespace sporos::detail::vdb {

class Writer : openvdb::io::Archive {
 public:
  void write_to(std::ostream& stream, const openvdb::GridCPtrVec& grids, const openvdb::MetaMap& metadata) const {
    write(stream, grids, true, metadata);
  }
};

class Reader : openvdb::io::Archive {
  using Descriptor = openvdb::io::GridDescriptor;

 public:
  // Checks that every grid is whole, so a truncated file is refused whichever grid is wanted.
  explicit Reader(const std::filesystem::path& path) try : file_(path), stream_(file_) {
    openvdb::initialize();
    if (stream_.number<int64_t>() != openvdb::OPENVDB_MAGIC) throw Error("it is not a .vdb file");
    stream_.seekg(0);
    readHeader(stream_);
    settings_->setSeekable(true);
    openvdb::io::setStreamMetadataPtr(stream_, settings_, false);
    setFormatVersion(stream_);
    setLibraryVersion(stream_);
    setDataCompression(stream_);
    metadata_.readMeta(stream_);
    for (int32_t left = readGridCount(stream_); left > 0; --left) read_entry();
  } catch (...) {
    rethrow_as_damage();
  }

  const std::vector<VdbGridInfo>& grids() const { return grids_; }
  const std::string& native_type(size_t n) const { return descriptors_[n].gridType(); }

  openvdb::GridBase::Ptr read(size_t n) try {
    const Descriptor& descriptor = descriptors_[n];
    descriptor.seekToGrid(stream_);
    openvdb::GridBase::Ptr grid = read_here(descriptor);
    if (stream_.tellg() != descriptor.getEndPos()) throw Error("it is damaged: it does not end where it says");
    grid->setName(grids_[n].name);
    if (descriptor.isInstance()) grid->setTree(read(parent_of(n))->baseTreePtr());
    return grid;
  } catch (...) {
    rethrow_as_damage();
  }

 private:
  // OpenVDB's own words name only what it met, such as an empty name.
  [[noreturn]] static void rethrow_as_damage() {
    const std::string cause = "it is damaged, or OpenVDB " OPENVDB_LIBRARY_VERSION_STRING " cannot read it";
    try {
      throw;
    } catch (const openvdb::Exception& error) {
      throw Error(cause + " (" + error.what() + ")");
    } catch (const std::ios::failure&) {
      throw Error(cause);
    }
  }

  void read_entry() {
    Descriptor descriptor;
    openvdb::GridBase::Ptr grid;
    try {
      grid = descriptor.read(stream_);
    } catch (const openvdb::LookupError&) {  // An unknown type, which is met just before the offsets.
      if (!inputHasGridOffsets()) throw;
      descriptor.setGridPos(stream_.number<int64_t>());
      descriptor.setBlockPos(stream_.number<int64_t>());
      descriptor.setEndPos(stream_.number<int64_t>());
    }
    if (!inputHasGridOffsets()) {  // It was written to a stream, so only reading a grid finds its end.
      descriptor.setGridPos(stream_.tellg());
      read_here(descriptor);
      descriptor.setEndPos(stream_.tellg());
    } else if (descriptor.getGridPos() != stream_.tellg() || descriptor.getEndPos() <= descriptor.getGridPos()) {
      throw Error("it is truncated or damaged: grid " + in_quotes(descriptor.gridName()) + " was not finished");
    }
    grids_.push_back(describe(descriptor));
    descriptors_.push_back(descriptor);
    descriptor.seekToEnd(stream_);
  }

  VdbGridInfo describe(const Descriptor& descriptor) {
    const auto header = make_grid<openvdb::FloatGrid>(0);  // What comes before the tree is the same for all types.
    descriptor.seekToGrid(stream_);
    read_properties(*header);
    VdbGridInfo info{properties_of(*header, descriptor.gridType()), descriptor.gridType()};
    info.file_metadata = bytes_of(metadata_);
    if (info.name.empty()) info.name = descriptor.gridName();
    if (const auto count = header->getMetadata<openvdb::Int64Metadata>(openvdb::GridBase::META_FILE_VOXEL_COUNT)) {
      info.active_count = count->value();
    }
    for_each_type(ReadableGrids{}, [&]<class Grid>(std::type_identity<Grid> /*type*/) {
      if (descriptor.gridType() == Grid::gridType()) info.type = to_string(type_of<typename Grid::ValueType>);
    });
    return info;
  }

  void read_properties(openvdb::GridBase& grid) {
    readGridCompression(stream_);
    grid.readMeta(stream_);
    grid.readTransform(stream_);
  }

  openvdb::GridBase::Ptr read_here(const Descriptor& descriptor) {
    openvdb::GridBase::Ptr grid = openvdb::GridBase::createGrid(descriptor.gridType());
    grid->setSaveFloatAsHalf(descriptor.saveFloatAsHalf());
    // The leaves of other types, and of older formats, are laid out differently.
    bool is_read = false;
    if (!descriptor.isInstance() && fileVersion() >= openvdb::OPENVDB_FILE_VERSION_NODE_MASK_COMPRESSION) {
      for_each_type(NumberGrids{}, [&]<class Grid>(std::type_identity<Grid> /*type*/) {
        if (descriptor.gridType() != Grid::gridType()) return;
        read_properties(*grid);
        read_tree(static_cast<Grid&>(*grid), file_, stream_);
        is_read = true;
      });
    }
    if (!is_read) readGrid(grid, descriptor, stream_);
    return grid;
  }

  // An instance shares the tree of a grid before it.
  size_t parent_of(size_t instance) const {
    for (size_t n = 0; n < instance; ++n) {
      if (descriptors_[n].uniqueName() == descriptors_[instance].instanceParentName()) return n;
    }
    throw Error("it is an instance of a grid that the file lacks");
  }

  InputFile file_;
  InputStream stream_;
  openvdb::io::StreamMetadata::Ptr settings_ = std::make_shared<openvdb::io::StreamMetadata>();
  openvdb::MetaMap metadata_;
  std::vector<Descriptor> descriptors_;
  std::vector<VdbGridInfo> grids_;
};

}  // namespace sporos::detail::vdb

// A grid's name, class, transform and metadata, in both directions.
#pragma once

#include "types.hpp"

#include <sstream>

namespace sporos::detail::vdb {

static_assert(int{openvdb::GRID_LEVEL_SET} == static_cast<int>(VdbClass::level_set) &&
              int{openvdb::GRID_FOG_VOLUME} == static_cast<int>(VdbClass::fog_volume) &&
              int{openvdb::GRID_STAGGERED} == static_cast<int>(VdbClass::staggered));

inline VdbTransform::Point from_native(const openvdb::Vec3d& p) { return {p[0], p[1], p[2]}; }
inline openvdb::Vec3d to_native(const VdbTransform::Point& p) { return {p[0], p[1], p[2]}; }

inline VdbTransform from_native(const openvdb::math::Transform& transform) {
  const openvdb::Mat4d matrix = transform.baseMap()->getAffineMap()->getMat4();
  const auto row = [&](int n) { return from_native(matrix.row(n).getVec3()); };
  const VdbTransform linear(row(0), row(1), row(2), row(3));
  if (transform.isLinear()) return linear;
  const auto map = transform.constMap<openvdb::math::NonlinearFrustumMap>();
  if (!map) throw Error("its transform is a " + transform.mapType() + ", which is neither linear nor a frustum");
  return linear.with(
      {from_native(map->getBBox().min()), from_native(map->getBBox().max()), map->getTaper(), map->getDepth()});
}

inline openvdb::math::Transform::Ptr to_native(const VdbTransform& transform) try {
  using openvdb::math::Transform;
  const openvdb::Mat3d axes(to_native(transform.axis(0)), to_native(transform.axis(1)), to_native(transform.axis(2)));
  const auto linear = std::make_shared<Transform>(std::make_shared<openvdb::math::AffineMap>(axes));
  // Given both at once, OpenVDB finds a cell's size as a difference of positions, which a far origin would round.
  if (transform.origin() != VdbTransform::Point{}) linear->postTranslate(to_native(transform.origin()));
  if (transform.is_linear()) return linear;
  const auto& [lo, hi, taper, depth] = transform.frustum();
  return std::make_shared<Transform>(std::make_shared<openvdb::math::NonlinearFrustumMap>(
      openvdb::BBoxd(to_native(lo), to_native(hi)), taper, depth, linear->baseMap()));
} catch (const openvdb::ArithmeticError&) {
  throw DomainError("its cells are too small for OpenVDB, which needs a volume of 3e-15; use a smaller unit of length");
}

inline std::string bytes_of(const openvdb::MetaMap& metadata) {
  std::ostringstream bytes;
  metadata.writeMeta(bytes);
  return bytes.str();
}

// Gives the map those entries from bytes_of whose keys it lacks.
inline void add_missing(openvdb::MetaMap& metadata, const std::string& bytes) {
  if (bytes.empty()) return;
  std::istringstream stream(bytes);
  stream.exceptions(std::ios::failbit | std::ios::badbit);
  openvdb::MetaMap more;
  more.readMeta(stream);
  for (auto it = more.beginMeta(); it != more.endMeta(); ++it) {
    if (!metadata[it->first]) metadata.insertMeta(it->first, *it->second);
  }
}

// `type` is OpenVDB's name for the grid's type.
inline VdbProperties properties_of(const openvdb::GridBase& grid, const std::string& type) {
  using Base = openvdb::GridBase;
  VdbProperties properties{grid.getName(), from_native(grid.transform()), static_cast<VdbClass>(grid.getGridClass())};
  for_each_type(ReadableGrids{}, [&]<class Grid>(std::type_identity<Grid> /*type*/) {
    using Scalar = typename openvdb::ValueTraits<typename Grid::ValueType>::ElementType;
    if (type != Grid::gridType()) return;
    // Integers may carry the flag too, and are stored whole all the same.
    properties.save_as_half = std::same_as<Scalar, Half> || (Real<Scalar> && grid.saveFloatAsHalf());
    properties.save_as_mask = std::same_as<Grid, openvdb::MaskGrid>;
  });
  openvdb::MetaMap rest = grid;
  // The first three have members of their own, and the others describe the old file.
  for (const char* key : {Base::META_GRID_NAME, Base::META_GRID_CLASS, Base::META_SAVE_HALF_FLOAT,
                          Base::META_FILE_BBOX_MIN, Base::META_FILE_BBOX_MAX, Base::META_FILE_COMPRESSION,
                          Base::META_FILE_MEM_BYTES, Base::META_FILE_VOXEL_COUNT, Base::META_FILE_DELAYED_LOAD}) {
    rest.removeMeta(key);
  }
  properties.metadata = bytes_of(rest);
  return properties;
}

inline void set_properties(openvdb::GridBase& grid, const VdbProperties& properties) {
  add_missing(grid, properties.metadata);
  grid.setName(properties.name);
  grid.setGridClass(static_cast<openvdb::GridClass>(properties.grid_class));
  grid.setTransform(to_native(properties.transform));
  grid.setSaveFloatAsHalf(properties.save_as_half);
}

}  // namespace sporos::detail::vdb

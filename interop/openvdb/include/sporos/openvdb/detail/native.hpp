// The part of the exchange that names OpenVDB's types.
#pragma once

#include <sporos/openvdb/detail/exchange.hpp>

#include <openvdb/openvdb.h>

namespace sporos::detail {

template <class T>
struct NativeValue {
  using type = std::conditional_t<std::same_as<T, long long>, int64_t, T>;
};
template <class T>
struct NativeValue<Vec<T, 3>> {
  using type = openvdb::math::Vec3<T>;
};

template <class T>
using NativeGrid = openvdb::FloatGrid::ValueConverter<typename NativeValue<T>::type>::Type;

struct VdbGrid {
  openvdb::GridBase::Ptr native;
};

// The grid must outlive the source.
VdbSource vdb_source_of(const openvdb::GridBase& native, VdbType type);

}  // namespace sporos::detail

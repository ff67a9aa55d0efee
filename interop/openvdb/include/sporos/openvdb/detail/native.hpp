// The part of the exchange that names OpenVDB's types.
#pragma once

#include <sporos/openvdb/detail/exchange.hpp>

// OpenVDB 10 includes a part of Boost that these versions of Clang otherwise refuse, as Debian 12 has it.
#if defined(__clang__) && __clang_major__ >= 16 && __clang_major__ < 20
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wenum-constexpr-conversion"
#include <openvdb/openvdb.h>
#pragma clang diagnostic pop
#else
#include <openvdb/openvdb.h>
#endif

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
  std::string file_metadata;
};

// The grid must outlive the source.
VdbSource vdb_source_of(const openvdb::GridBase& native, VdbType type);

}  // namespace sporos::detail

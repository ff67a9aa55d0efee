// OpenVDB's grid types, and conversion between their values.
#pragma once

#include <sporos/openvdb/detail/native.hpp>

#include "../messages.hpp"

namespace sporos::detail::vdb {

inline constexpr int block_cells = VdbBrick::volume();
inline constexpr int block_words = VdbBrick::words();
using Mask = openvdb::util::NodeMask<3>;
using Half = openvdb::math::half;

using NumberGrids = openvdb::TypeList<openvdb::FloatGrid, openvdb::DoubleGrid, openvdb::Int32Grid, openvdb::Int64Grid,
                                      openvdb::Vec3IGrid, openvdb::Vec3SGrid, openvdb::Vec3DGrid>;
using WritableGrids = NumberGrids::Append<openvdb::BoolGrid>;
#if OPENVDB_LIBRARY_MAJOR_VERSION_NUMBER >= 13
using ReadableGrids = WritableGrids::Append<openvdb::MaskGrid, openvdb::HalfGrid>;
#else
using ReadableGrids = WritableGrids::Append<openvdb::MaskGrid>;
#endif

template <class Value>
inline constexpr VdbType type_of = vdb_type<Value>;
template <>
inline constexpr VdbType type_of<Half> = {VdbScalar::float16};
template <class T>
inline constexpr VdbType type_of<openvdb::math::Vec3<T>> = vdb_type<Vec<T, 3>>;

template <class Value>
concept Real = std::floating_point<Value> || std::same_as<Value, Half>;

// Calls f(std::type_identity<Grid>) for each.
template <class... Grids, class F>
void for_each_type(openvdb::TypeList<Grids...> /*list*/, const F& f) {
  (f(std::type_identity<Grids>{}), ...);
}

template <class F>
void with_scalar(VdbScalar scalar, const F& f) {
  const auto call_if_wanted = [&]<class... T>(T... values) {
    ((type_of<T>.scalar == scalar ? f(values) : void()), ...);
  };
  call_if_wanted(bool{}, int32_t{}, int64_t{}, float{}, double{});
}

inline size_t size_of(VdbType type) {
  size_t size = 0;
  with_scalar(type.scalar, [&](auto value) { size = sizeof(value) * static_cast<size_t>(type.components); });
  return size;
}

// Whether To holds every From.
template <class From, class To>
concept Widens = std::numeric_limits<From>::digits <= std::numeric_limits<To>::digits &&
                 (std::numeric_limits<From>::is_integer || !std::numeric_limits<To>::is_integer);

template <class Value>
void require_readable_as(VdbType type) {
  bool widens = false;
  with_scalar(type.scalar,
              [&]<class To>(To /*type*/) { widens = Widens<typename openvdb::ValueTraits<Value>::ElementType, To>; });
  if (widens && type.components == type_of<Value>.components) return;
  throw Error("its values are " + to_string(type_of<Value>) + ", which " + to_string(type) + " cannot hold");
}

template <class Value>
void convert(const Value* values, int count, VdbType type, std::byte* out) {
  using From = typename openvdb::ValueTraits<Value>::ElementType;
  with_scalar(type.scalar, [&]<class To>(To /*type*/) {
    if constexpr (Widens<From, To>) {
      const auto* from = reinterpret_cast<const From*>(values);
      for (int n = 0; n < count * type.components; ++n) reinterpret_cast<To*>(out)[n] = static_cast<To>(from[n]);
    }
  });
}

// Made by the library's factory: naming a constructor here would compile all of the tree's virtual functions again.
template <class Grid>
std::shared_ptr<Grid> make_grid(const typename Grid::ValueType& background) {
  openvdb::initialize();
  auto grid = std::static_pointer_cast<Grid>(openvdb::GridBase::createGrid(Grid::gridType()));
  grid->tree().root().setBackground(background, false);
  return grid;
}

inline Coord<3> from_native(const openvdb::Coord& c) { return {c[0], c[1], c[2]}; }
template <int R>
openvdb::Coord to_native(const Coord<R>& c) {
  return {c[0], c[1], c[2]};
}

inline Mask load_mask(const void* words) {
  Mask mask;
  std::memcpy(&mask.getWord<uint64_t>(0), words, block_words * sizeof(uint64_t));
  return mask;
}

inline void store_mask(Mask mask, void* words) {
  std::memcpy(words, &mask.getWord<uint64_t>(0), block_words * sizeof(uint64_t));
}

// The cells for which f(bit) holds.
template <class F>
Mask mask_where(const F& f) {
  uint64_t words[block_words];
  for (int w = 0; w < block_words; ++w) {
    uint64_t word = 0;
    for (int bit = 0; bit < 64; ++bit) word |= uint64_t{f(64 * w + bit)} << bit;
    words[w] = word;
  }
  return load_mask(words);
}

}  // namespace sporos::detail::vdb

// What passes between the templates that know a Sporos tree and the compiled code that knows OpenVDB's: blocks of
// 8 x 8 x 8 cells with masks, in host memory.
#pragma once

#include <sporos/containers/detail/lattice.hpp>
#include <sporos/containers/detail/storage.hpp>
#include <sporos/openvdb/info.hpp>

#include <functional>
#include <memory>

namespace sporos::detail {

using VdbBrick = Lattice<false, 8, 8, 8>;

enum class VdbScalar : std::uint8_t { boolean, int32, int64, float16, float32, float64 };

struct VdbType {
  VdbScalar scalar;
  int components = 1;

  bool operator==(const VdbType&) const = default;
};

template <class T>
inline constexpr VdbType vdb_type = [] {
  static_assert(
      std::same_as<T, bool> || (std::is_signed_v<T> && (sizeof(T) == 4 || sizeof(T) == 8)),
      "a .vdb grid holds bool, int32_t, int64_t, float, double, Vec<int, 3>, Vec<float, 3> or Vec<double, 3>");
  if (std::floating_point<T>) return VdbType{sizeof(T) == 4 ? VdbScalar::float32 : VdbScalar::float64};
  return VdbType{sizeof(T) == 1 ? VdbScalar::boolean : sizeof(T) == 4 ? VdbScalar::int32 : VdbScalar::int64};
}();

template <class T>
  requires(std::same_as<T, int> || std::floating_point<T>)
inline constexpr VdbType vdb_type<Vec<T, 3>> = {vdb_type<T>.scalar, 3};

// The value of cell `bit` is data[bit & bit_mask]: a tile has one for all its cells.
struct VdbBlockValues {
  const void* data;
  int bit_mask;
};

struct VdbBlocks {
  std::vector<ListEntry> bricks;
  std::vector<uint64_t> masks;
  std::vector<VdbBlockValues> values;
  std::unique_ptr<std::byte[]> converted;  // The values that are not in OpenVDB's own memory.
};

// A grid on its way in. Its values have the type that was asked for.
struct VdbSource {
  std::string description;  // For messages.
  VdbProperties properties;
  alignas(double) std::byte background[sizeof(Vec<double, 3>)] = {};
  Box<3> bounds;
  int64_t active_count = 0;
  int64_t block_count = 0;
  std::vector<uint32_t> interior;
  double interior_value = 0;
  std::function<VdbBlocks()> blocks;  // Expands the tiles, so call it once there is room for them.
};

// A view on its way out. Its bricks are VdbBricks.
struct VdbCells {
  VdbType type;
  const void* background;
  List bricks;
  const uint64_t* masks;
  const void* values;
  const uint32_t* interior;
  double interior_value;
};

struct VdbGrid;  // An OpenVDB grid.

VdbSource read_vdb_source(const std::filesystem::path& path, const VdbChoice& choice, VdbType type);
std::shared_ptr<VdbGrid> make_vdb_grid(const VdbCells& cells, const VdbProperties& properties, bool as_half);
void write_vdb_grids(const std::filesystem::path& path, const std::vector<std::shared_ptr<VdbGrid>>& grids);

// The interior that the signs of the active cells enclose.
std::vector<uint32_t> flood_interior(const VdbCells& cells);

// The domain that a grid of this tree gets for these cells. Throws DomainError if its root is too small.
Box<3> domain_around(const Box<3>& bounds, const TreeShape& tree);

// Throws the exception being handled as an Error of the same kind, with this before its message.
[[noreturn]] void rethrow_about(const std::string& subject);

}  // namespace sporos::detail

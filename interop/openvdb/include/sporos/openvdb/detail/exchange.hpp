// What passes between the templates that know a Sporos tree and the compiled code that knows OpenVDB's: blocks of
// 8 x 8 x 8 cells with masks, in host memory.
#pragma once

#include <sporos/containers/storage/storage.hpp>
#include <sporos/containers/tree/lattice.hpp>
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
  bool has_active_tiles = false;
  std::vector<uint32_t> interior;  // A level set's, as the words of a CellSet.
  double interior_value = 0;
  std::function<VdbBlocks()> blocks;  // Expands the tiles, so call it once there is room for them.
};

// A view on its way out. Its bricks are VdbBricks.
struct VdbCells {
  VdbType type;
  const void* background;
  BrickList bricks;
  const void* values;
  const uint32_t* interior;
  double interior_value;
  Box<3> domain;
};

// What a grid may become beyond the standard one of its type, with a leaf for each brick.
struct VdbForm {
  bool may_have_tiles;
  bool may_be_mask;
  bool has_padding;  // The tree cannot switch off single cells, so being active says nothing of a mask's cell.
};

// The tables of a level set's Solid.
struct SolidWords {
  std::vector<uint32_t> interior;
  std::vector<uint32_t> surface;
  int votes_needed;
};

struct VdbGrid;  // An OpenVDB grid.

VdbSource read_vdb_source(const std::filesystem::path& path, const VdbChoice& choice, VdbType type);
std::shared_ptr<VdbGrid> make_vdb_grid(const VdbCells& cells, const VdbProperties& properties, VdbForm form);
void write_vdb_grids(const std::filesystem::path& path, const std::vector<std::shared_ptr<VdbGrid>>& grids);

// For cells whose interior is right as it is.
SolidWords solid_of(const VdbCells& cells);
// For cells whose interior, like the surface, dates from before the band changed.
SolidWords follow_band(const VdbCells& cells, const uint32_t* old_surface);

// A grid's cells lie in one place in the world, from when it gains a volume until it is cleared or has no cells.
// The first throws DomainError if the source's cells lie elsewhere.
void require_same_placing(GridStorage& grid, const VdbSource& source);
void note_placing(GridStorage& grid, const VdbProperties& volume);

// The domain that a grid of this tree gets for these cells. Throws DomainError if its root is too small.
Box<3> domain_around(const Box<3>& bounds, const TreeShape& tree);

// Throws the exception being handled as an Error of the same kind, with this before its message.
[[noreturn]] void rethrow_about(const std::string& subject);

}  // namespace sporos::detail

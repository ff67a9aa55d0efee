// What a .vdb file says about its grids, apart from their cells.
#pragma once

#include <sporos/openvdb/transform.hpp>

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

namespace sporos {

enum class VdbClass : std::uint8_t { unknown, level_set, fog_volume, staggered };

struct VdbProperties {
  std::string name;
  VdbTransform transform;
  VdbClass grid_class = VdbClass::unknown;
  bool save_as_half = false;
  bool save_as_mask = false;  // For bool, while every active cell is true.
  // As OpenVDB stores them, to be written back: all the rest of the grid's, and that of the file as a whole.
  std::string metadata = {};
  std::string file_metadata = {};
};

struct VdbGridInfo : VdbProperties {
  std::string type;           // Such as "float" or "Vec<double, 3>"; OpenVDB's name for one that cannot be read.
  int64_t active_count = -1;  // As the file records it, if it does.
};

// The file's grids, in its order.
std::vector<VdbGridInfo> list_vdb(const std::filesystem::path& path);

// One of a file's grids: by name, by its place in the list, or by default the only one.
struct VdbChoice {
  std::variant<std::monostate, std::string, int64_t> key;

  VdbChoice() = default;
  VdbChoice(const std::convertible_to<std::string_view> auto& name) : key(std::string(name)) {}
  VdbChoice(std::integral auto index) : key(static_cast<int64_t>(index)) {}
};

}  // namespace sporos

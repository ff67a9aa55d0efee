// The command line.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace mpm3d {

struct Options {
  int grid = 64;
  int steps = 0;
  float dt = 0;
  std::string material = "liquid";
  std::optional<std::filesystem::path> mesh;
  std::filesystem::path out = "frames";
  std::string space;
  bool json = false;
};

// A time step that keeps sound waves to about a quarter of a cell, and a fifth on fine grids.
constexpr float stable_dt(int grid) { return (grid <= 64 ? 0.0128f : 0.01024f) / static_cast<float>(grid); }

// Empty after --help. Throws std::exception with one line for a bad option.
std::optional<Options> parse_options(int argc, char** argv, const std::string& default_space);

}  // namespace mpm3d

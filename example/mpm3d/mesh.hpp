#pragma once

#include <array>
#include <filesystem>
#include <vector>

#include "point.hpp"

namespace mpm3d {

using Triangle = std::array<Point, 3>;

struct Mesh {
  std::vector<Triangle> triangles;

  Bounds bounds() const {
    Bounds box;
    for (const Triangle& triangle : triangles)
      for (const Point& corner : triangle) box.add(corner);
    return box;
  }
};

// Reads an OBJ, PLY or STL file. The bounding box gets a longest side of start_side and its low corner at start_corner.
// Throws std::runtime_error with one line that names the file and the cause.
Mesh load_mesh(const std::filesystem::path& file);

}  // namespace mpm3d

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "mesh.hpp"

namespace mpm3d {

// The inside of a consistently oriented mesh. Rays along the three axes vote on each voxel, so that a ray
// through a hole or a seam is outvoted by the other two.
class Voxels {
 public:
  // `resolution` is the number of voxels along start_side.
  Voxels(const Mesh& mesh, int resolution);

  std::size_t size() const { return votes_.size(); }
  bool is_inside(std::size_t voxel) const { return votes_[voxel] > 0; }

  // The position in the mesh's space of `offset`, in [0, 1)^3, within a voxel.
  Point position(std::size_t voxel, const Point& offset) const;

 private:
  Point to_lattice(const Point& p) const;
  void cast_rays(const Mesh& mesh, std::size_t axis);

  float scale_;
  Point origin_{};
  std::array<std::size_t, 3> extent_{};
  std::vector<std::int8_t> votes_;
};

}  // namespace mpm3d

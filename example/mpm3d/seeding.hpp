#pragma once

#include <vector>

#include "mesh.hpp"
#include "point.hpp"

namespace mpm3d {

// grid^3 / 4 points, uniformly random in [0.15, 0.55)^3 and the same on every call.
std::vector<Point> seed_cube(int grid);

// Fills a mesh from load_mesh at the density of seed_cube.
// Throws std::runtime_error if the mesh encloses no volume, or too little for one particle.
std::vector<Point> seed_mesh(const Mesh& mesh, int grid);

}  // namespace mpm3d

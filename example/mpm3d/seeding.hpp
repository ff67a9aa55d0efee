#pragma once

#include <vector>

#include "mesh.hpp"
#include "point.hpp"

namespace mpm3d {

// The solver counts particles in an int. Both functions throw std::runtime_error for more than `most`.
inline constexpr std::size_t most_particles = std::numeric_limits<int>::max();

// grid^3 / 4 points, uniformly random in [0.15, 0.55)^3 and the same on every call.
std::vector<Point> seed_cube(int grid, std::size_t most = most_particles);

// Fills a mesh from load_mesh at the density of seed_cube.
// Throws std::runtime_error if the mesh encloses no volume, or too little for one particle.
std::vector<Point> seed_mesh(const Mesh& mesh, int grid, std::size_t most = most_particles);

}  // namespace mpm3d

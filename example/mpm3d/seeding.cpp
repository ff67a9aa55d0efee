#include "seeding.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>

#include "repair.hpp"
#include "voxels.hpp"

namespace mpm3d {
namespace {

// Uniform in [0, 1). The standard fixes the engine's output, but not that of its distributions.
class Random {
 public:
  float number() { return float(engine_() >> 8) * 0x1p-24f; }
  Point point() { return {number(), number(), number()}; }

 private:
  std::mt19937 engine_{1};
};

double particles_in_cube(int grid) {
  if (grid < 1) throw std::runtime_error("the grid size must be positive, but is " + std::to_string(grid));
  return std::floor(std::pow(grid, 3) / 4);
}

std::size_t checked_count(double count, std::size_t most, int grid) {
  if (count <= double(most)) return static_cast<std::size_t>(count);
  std::ostringstream message;
  message << "grid " << grid << " is too large: it needs " << count << " particles, and memory holds " << double(most);
  throw std::runtime_error(message.str());
}

Point clamp(Point p, const Bounds& box) {
  for (std::size_t axis = 0; axis < 3; ++axis) p[axis] = std::clamp(p[axis], box.low[axis], box.high[axis]);
  return p;
}

// Each particle falls at random in its own equal share of the inside voxels, so the count carries no sampling noise.
std::vector<Point> scatter(std::size_t count, const Voxels& voxels, std::size_t inside, const Bounds& box) {
  Random random;
  std::vector<Point> points(count);
  std::size_t next_voxel = 0, passed = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double share = (double(i) + random.number()) / double(count);
    const std::size_t rank = std::min(static_cast<std::size_t>(share * double(inside)), inside - 1);
    while (passed <= rank) passed += voxels.is_inside(next_voxel++);
    points[i] = clamp(voxels.position(next_voxel - 1, random.point()), box);
  }
  return points;
}

}  // namespace

std::vector<Point> seed_cube(int grid, std::size_t most) {
  // Rounding could otherwise reach the open upper end.
  const float last = std::nextafter(start_corner + start_side, 0.f);
  const Bounds cube{{start_corner, start_corner, start_corner}, {last, last, last}};
  Random random;
  std::vector<Point> points(checked_count(particles_in_cube(grid), most, grid));
  for (Point& p : points) p = clamp(cube.low + start_side * random.point(), cube);
  return points;
}

std::vector<Point> seed_mesh(const Mesh& mesh, int grid, std::size_t most) {
  const double density = particles_in_cube(grid);
  const int resolution = std::clamp(grid, 128, 512);
  const Voxels voxels(repair(mesh), resolution);

  std::size_t inside = 0;
  for (std::size_t voxel = 0; voxel < voxels.size(); ++voxel) inside += voxels.is_inside(voxel);
  const double fraction = double(inside) / std::pow(resolution, 3);
  // Welding gives a flat mesh with two sides a trace of volume.
  if (fraction < 2e-5) throw std::runtime_error("the mesh encloses no volume: it is flat or wide open");

  const std::size_t count = checked_count(std::round(density * fraction), most, grid);
  if (count == 0)
    throw std::runtime_error("the mesh is too thin to hold a particle at grid " + std::to_string(grid) +
                             "; use a finer grid");
  return scatter(count, voxels, inside, mesh.bounds());
}

}  // namespace mpm3d

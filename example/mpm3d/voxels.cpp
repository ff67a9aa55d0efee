#include "voxels.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace mpm3d {
namespace {

// The lattice is slightly sheared, which keeps volumes. Otherwise a wall along the axes would round to whole voxels
// in the same way everywhere, and a thin one would get the wrong volume.
constexpr float slant = 0.037f;

Point shear(Point p, float amount) {
  for (std::size_t step = 0; step < 3; ++step) {
    const std::size_t axis = amount > 0 ? step : 2 - step;  // the inverse takes the steps backwards
    p[axis] += amount * (p[(axis + 1) % 3] + 0.618f * p[(axis + 2) % 3]);
  }
  return p;
}

// The first voxel whose centre is at or after x.
std::size_t first_centre(float x) { return static_cast<std::size_t>(std::max(0.f, std::ceil(x - 0.5f))); }

struct Crossing {
  std::size_t ray;
  float depth;
  int direction;
};

// Corners are (column, row, depth). Ranges are half open, so a ray through a shared edge meets just one triangle.
void add_crossings(const Triangle& t, std::size_t columns, std::vector<Crossing>& crossings) {
  const auto [bottom, top] = std::minmax({t[0][1], t[1][1], t[2][1]});
  for (std::size_t row = first_centre(bottom), end = first_centre(top); row < end; ++row) {
    const float y = float(row) + 0.5f;
    Point left{}, right{};
    for (std::size_t edge = 0; edge < 3; ++edge) {
      const bool rises = t[edge][1] < t[(edge + 1) % 3][1];
      const Point &from = t[rises ? edge : (edge + 1) % 3], &to = t[rises ? (edge + 1) % 3 : edge];
      if (from[1] <= y && y < to[1]) (rises ? right : left) = from + (y - from[1]) / (to[1] - from[1]) * (to - from);
    }
    const int direction = left[0] < right[0] ? 1 : -1;
    if (direction < 0) std::swap(left, right);
    for (std::size_t column = first_centre(left[0]); column < first_centre(right[0]); ++column) {
      const float along = (float(column) + 0.5f - left[0]) / (right[0] - left[0]);
      crossings.push_back({row * columns + column, left[2] + along * (right[2] - left[2]), direction});
    }
  }
}

// A ray that leaves as often as it enters goes by winding number, which unites overlapping parts. Otherwise it has met
// a flipped face or a hole, and has less say: by parity if its crossings pair up, else from the first to the last.
void vote(std::span<const Crossing> ray, std::int8_t* votes, std::size_t count, std::size_t stride) {
  int balance = 0;
  for (const Crossing& crossing : ray) balance += crossing.direction;
  const bool pairs_up = ray.size() % 2 == 0;
  const int weight = balance == 0 ? 4 : pairs_up ? 3 : 1;

  int winding = 0;
  std::size_t voxel = 0;
  for (std::size_t passed = 0; passed <= ray.size(); ++passed) {
    const bool is_last = passed == ray.size();
    const bool inside = balance == 0 ? winding != 0 : pairs_up ? passed % 2 == 1 : passed > 0 && !is_last;
    for (const std::size_t end = is_last ? count : first_centre(ray[passed].depth); voxel < end; ++voxel)
      votes[voxel * stride] = static_cast<std::int8_t>(votes[voxel * stride] + (inside ? weight : -weight));
    if (!is_last) winding += ray[passed].direction;
  }
}

}  // namespace

Voxels::Voxels(const Mesh& mesh, int resolution) : scale_(float(resolution) / start_side) {
  if (mesh.triangles.empty()) return;
  Bounds box;
  for (const Triangle& triangle : mesh.triangles)
    for (const Point& corner : triangle) box.add(to_lattice(corner));
  // A margin of one voxel keeps every crossing within the lattice, whatever the rounding.
  origin_ = box.low - Point{1, 1, 1};
  for (std::size_t axis = 0; axis < 3; ++axis) extent_[axis] = first_centre(box.high[axis] - origin_[axis]) + 1;
  votes_.resize(extent_[0] * extent_[1] * extent_[2]);
  for (std::size_t axis = 0; axis < 3; ++axis) cast_rays(mesh, axis);
}

Point Voxels::to_lattice(const Point& p) const { return scale_ * shear(p, slant) - origin_; }

Point Voxels::position(std::size_t voxel, const Point& offset) const {
  const std::size_t line = voxel / extent_[0];
  const std::size_t layer = line / extent_[1];
  const Point corner{float(voxel % extent_[0]), float(line % extent_[1]), float(layer)};
  return shear((1 / scale_) * (origin_ + corner + offset), -slant);
}

void Voxels::cast_rays(const Mesh& mesh, std::size_t axis) {
  const std::size_t u = axis == 0 ? 1 : 0, v = axis == 2 ? 1 : 2;
  const auto project = [&](const Point& corner) {
    const Point p = to_lattice(corner);
    return Point{p[u], p[v], p[axis]};
  };
  std::vector<Crossing> crossings;
  for (const auto& [a, b, c] : mesh.triangles)
    add_crossings({project(a), project(b), project(c)}, extent_[u], crossings);
  std::ranges::sort(crossings, {}, [](const Crossing& c) { return std::pair(c.ray, c.depth); });

  const std::array<std::size_t, 3> stride{1, extent_[0], extent_[0] * extent_[1]};
  auto first = crossings.begin();
  for (std::size_t ray = 0; ray < extent_[u] * extent_[v]; ++ray) {
    const auto last = std::find_if(first, crossings.end(), [&](const Crossing& c) { return c.ray != ray; });
    const std::size_t start = ray % extent_[u] * stride[u] + ray / extent_[u] * stride[v];
    vote({first, last}, &votes_[start], extent_[axis], stride[axis]);
    first = last;
  }
}

}  // namespace mpm3d

#include <sporos/openvdb/transform.hpp>

#include <sporos/core/error.hpp>

#include <cmath>
#include <sstream>

namespace sporos {
namespace {

using Point = VdbTransform::Point;

Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

double length(const Point& a) { return std::hypot(a[0], a[1], a[2]); }

}  // namespace

VdbTransform::VdbTransform(const Point& x, const Point& y, const Point& z, const Point& origin)
    : axes_{x, y, z}, origin_(origin) {
  const double volume = dot(x, cross(y, z));
  if (!std::isnormal(volume) || !std::isfinite(dot(origin, origin))) {
    throw DomainError("a transform needs a finite origin, and finite axes that span a volume");
  }
  for (int n = 0; n < 3; ++n) inverse_[n] = cross(axes_[(n + 1) % 3], axes_[(n + 2) % 3]) / volume;
}

VdbTransform VdbTransform::with(const Frustum& frustum) const {
  const Point size = frustum.hi - frustum.lo;
  if (!std::isnormal(size[0] * size[1] * size[2] * frustum.taper * frustum.depth)) {
    throw DomainError("a frustum's sides, taper and depth must be finite, and not 0");
  }
  VdbTransform result = *this;
  result.frustum_ = frustum;
  result.is_linear_ = false;
  return result;
}

Point VdbTransform::voxel_size() const {
  const auto edge = [&](int axis) {
    return length(is_linear_ ? axes_[axis] : to_world({axis == 0, axis == 1, axis == 2}) - to_world({}));
  };
  return {edge(0), edge(1), edge(2)};
}

double VdbTransform::cell_size() const {
  if (!is_linear_) throw DomainError("the cells fill a frustum, so they are not cubes");
  constexpr double tolerance = 1e-5;  // Many programs make their matrices in float.
  const Point size = voxel_size();
  for (int n = 0; n < 3; ++n) {
    if (std::abs(size[n] - size[0]) > tolerance * size[0]) {
      std::ostringstream message;
      message << "the cells are " << size[0] << " by " << size[1] << " by " << size[2] << ", so they are not cubes";
      throw DomainError(message.str());
    }
    if (std::abs(dot(axes_[n], axes_[(n + 1) % 3])) > tolerance * size[n] * size[(n + 1) % 3]) {
      throw DomainError("the cells are sheared, so they are not cubes");
    }
  }
  return size[0];
}

}  // namespace sporos

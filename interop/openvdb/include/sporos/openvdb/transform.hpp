// Where a volume's cells are in the world.
#pragma once

#include <sporos/core/math/vec.hpp>

namespace sporos {

// world = origin + p[0] * axis(0) + p[1] * axis(1) + p[2] * axis(2), where p is the position in cells or, if there is a
// frustum, its place in that. Kernels may capture it.
class VdbTransform {
  template <class Number>
  using RealFor = std::conditional_t<std::floating_point<Number>, Number, double>;

 public:
  using Point = Vec<double, 3>;

  // The cells from `lo` to `hi` fill a frustum whose near face is 1 wide, and whose far face is 1 / taper wide.
  struct Frustum {
    Point lo{};
    Point hi{};
    double taper = 1;
    double depth = 1;

    bool operator==(const Frustum&) const = default;
  };

  VdbTransform() : VdbTransform(1) {}
  explicit VdbTransform(double cell_size, const Point& origin = {})
      : VdbTransform({cell_size, 0, 0}, {0, cell_size, 0}, {0, 0, cell_size}, origin) {}
  // Throws DomainError unless the axes are finite and span a volume.
  VdbTransform(const Point& x, const Point& y, const Point& z, const Point& origin);
  template <class Real>
  VdbTransform(double cell_size, const Vec<Real, 3>& origin) : VdbTransform(cell_size, origin.template as<double>()) {}
  template <class Real>
  VdbTransform(const Vec<Real, 3>& x, const Vec<Real, 3>& y, const Vec<Real, 3>& z, const Vec<Real, 3>& origin)
      : VdbTransform(x.template as<double>(), y.template as<double>(), z.template as<double>(),
                     origin.template as<double>()) {}
  [[nodiscard]] VdbTransform with(const Frustum& frustum) const;

  SPOROS_INLINE Point to_world(Point p) const {
    if (!is_linear_) {
      const Point size = frustum_.hi - frustum_.lo;
      p -= frustum_.lo;
      const double z = p[2] * frustum_.depth / size[2];
      p = {(p[0] - size[0] / 2) * cell_width(z), (p[1] - size[1] / 2) * cell_width(z), z};
    }
    return origin_ + p[0] * axes_[0] + p[1] * axes_[1] + p[2] * axes_[2];
  }

  SPOROS_INLINE Point to_index(const Point& world) const {
    const Point p{dot(inverse_[0], world - origin_), dot(inverse_[1], world - origin_),
                  dot(inverse_[2], world - origin_)};
    if (is_linear_) return p;
    const Point size = frustum_.hi - frustum_.lo;
    return frustum_.lo + Point{p[0] / cell_width(p[2]) + size[0] / 2, p[1] / cell_width(p[2]) + size[1] / 2,
                               p[2] * size[2] / frustum_.depth};
  }

  // Other positions are mapped in double too. Floats come back as floats, and integers as doubles.
  template <class Number>
  SPOROS_INLINE auto to_world(const Vec<Number, 3>& p) const {
    return to_world(p.template as<double>()).template as<RealFor<Number>>();
  }
  template <class Number>
  SPOROS_INLINE auto to_index(const Vec<Number, 3>& world) const {
    return to_index(world.template as<double>()).template as<RealFor<Number>>();
  }

  SPOROS_INLINE const Point& axis(int n) const { return axes_[n]; }
  SPOROS_INLINE const Point& origin() const { return origin_; }
  SPOROS_INLINE bool is_linear() const { return is_linear_; }
  SPOROS_INLINE const Frustum& frustum() const { return frustum_; }

  // The lengths of the edges of cell (0, 0, 0). In a frustum the other cells differ.
  Point voxel_size() const;
  // The side of every cell. Throws DomainError unless they are equal cubes.
  double cell_size() const;

  bool operator==(const VdbTransform&) const = default;

 private:
  SPOROS_INLINE double cell_width(double z) const {
    return (1 + z * (1 / frustum_.taper - 1) / frustum_.depth) / (frustum_.hi[0] - frustum_.lo[0]);
  }

  Point axes_[3];
  Point inverse_[3];  // By rows.
  Point origin_;
  Frustum frustum_;
  bool is_linear_ = true;
};

}  // namespace sporos

// Reading a volume in kernels, with a level set's sign.
#pragma once

#include <sporos/algorithms/sampling.hpp>
#include <sporos/openvdb/volume.hpp>

namespace sporos {

// Reads as the volume's view does, except that inside a level set the background has the inside's sign. It notes where
// the inside is when it is made, which takes a pass over the active cells; make a new one after the surface moves.
template <class T, class Grid>
class VdbSampler {
  using Coord = typename Grid::Coord;

 public:
  explicit VdbSampler(const VdbVolume<T, Grid>& volume)
      : grid_(volume.view.grid()),
        view_(volume.view),
        transform_(volume.transform),
        inside_(volume.inside()),
        interior_(inside_.interior()) {}

  SPOROS_INLINE T operator()(const Coord& c) const { return with_sign(c, view_(c)); }
  template <class... I>
    requires detail::CoordParts<3, I...>
  SPOROS_INLINE T operator()(I... c) const {
    return (*this)(Coord(c...));
  }

  // As sample_nearest, sample_linear and sample_with_gradient: positions are in cells.
  template <std::floating_point Real>
  SPOROS_INLINE T nearest(const Vec<Real, 3>& position) const {
    return (*this)(detail::SplitPosition<Real, 3>(position).nearest());
  }
  template <std::floating_point Real>
  SPOROS_INLINE auto linear(const Vec<Real, 3>& position) const {
    return corners(position).reduce();
  }
  template <std::floating_point Real>
  SPOROS_INLINE auto with_gradient(const Vec<Real, 3>& position) const {
    return corners(position).with_gradient();
  }

  // Multilinear, at a position in the world.
  SPOROS_INLINE auto at_world(const VdbTransform::Point& position) const {
    return linear(transform_.to_index(position));
  }

 private:
  SPOROS_INLINE T with_sign([[maybe_unused]] const Coord& c, const T& value) const {
    if constexpr (std::floating_point<T>) {
      if (value == view_.data()[0] && interior_.contains(c)) return static_cast<T>(inside_.value);
    }
    return value;
  }

  template <class Real>
  SPOROS_INLINE detail::Corners<T, Grid, Real> corners(const Vec<Real, 3>& position) const {
    detail::Corners<T, Grid, Real> around(grid_.accessor(), view_, position);
    if constexpr (std::floating_point<T>) around.adjust([&](const Coord& c, T value) { return with_sign(c, value); });
    return around;
  }

  Grid grid_;
  SparseView<T, Grid> view_;
  VdbTransform transform_;
  detail::InsideOf<typename Grid::memory_space> inside_;
  detail::Interior interior_;
};

}  // namespace sporos

// Reading a volume in kernels, with a level set's sign and a staggered volume's offsets.
#pragma once

#include <sporos/algorithms/sampling/sampling.hpp>
#include <sporos/openvdb/detail/live_solid.hpp>
#include <sporos/openvdb/volume.hpp>

namespace sporos {

// Reads as the volume's view does, except that inside a level set the background has the inside's sign, and that
// component a of a staggered volume lies on its cell's low face along axis a. It follows later changes to the cells.
template <class T, class Grid>
class VdbSampler {
  using Coord = typename Grid::Coord;
  static constexpr bool has_components = !std::is_arithmetic_v<T>;

 public:
  explicit VdbSampler(const VdbVolume<T, Grid>& volume)
      : grid_(volume.view.grid()),
        view_(volume.view),
        transform_(volume.transform),
        solid_(view_, volume.solid()),
        is_staggered_(volume.grid_class == VdbClass::staggered) {}

  // A cell's own value: for a staggered volume, those of its three low faces.
  SPOROS_INLINE T operator()(const Coord& c) const { return Signs{*this}(c, view_(c)); }
  template <class... I>
    requires detail::CoordParts<3, I...>
  SPOROS_INLINE T operator()(I... c) const {
    return (*this)(Coord(c...));
  }

  // As sample_nearest, sample_linear and sample_with_gradient: positions are in cells.
  template <std::floating_point Real>
  SPOROS_INLINE T nearest(const Vec<Real, 3>& position) const {
    return sample(position,
                  [&](const Vec<Real, 3>& p) { return (*this)(detail::SplitPosition<Real, 3>(p).nearest()); });
  }
  template <std::floating_point Real>
  SPOROS_INLINE auto linear(const Vec<Real, 3>& position) const {
    return sample(position, [&](const Vec<Real, 3>& p) { return corners(p).reduce(); });
  }
  template <std::floating_point Real>
  SPOROS_INLINE auto with_gradient(const Vec<Real, 3>& position) const {
    return sample(position, [&](const Vec<Real, 3>& p) { return corners(p).with_gradient(); });
  }

  // Multilinear, at a position in the world.
  SPOROS_INLINE auto at_world(const VdbTransform::Point& position) const {
    return linear(transform_.to_index(position));
  }
  template <class Number>
  SPOROS_INLINE auto at_world(const Vec<Number, 3>& position) const {
    return at_world(position.template as<double>());
  }

 private:
  // Gives the values of one sample their signs. Rays are costly, and unset neighbours that shared a side still do.
  struct Signs {
    const VdbSampler& sampler;
    bool has_asked = false, was_interior = false, is_interior = false;
    detail::CellSet::Cursor cursor{};

    SPOROS_INLINE T operator()([[maybe_unused]] const Coord& c, const T& value) {
      if constexpr (std::floating_point<T>) {
        const auto& solid = sampler.solid_;
        if (!solid.is_known() || value != sampler.view_.data()[0]) return value;
        const bool was = solid.old_interior().contains(cursor, c);
        if (!has_asked || was != was_interior) is_interior = solid.contains(sampler.grid_, sampler.view_, c, was);
        has_asked = true;
        was_interior = was;
        if (is_interior) return solid.value();
      }
      return value;
    }
  };

  template <class Real>
  SPOROS_INLINE detail::Corners<T, Grid, Real> corners(const Vec<Real, 3>& position) const {
    detail::Corners<T, Grid, Real> around(grid_.accessor(), view_, position);
    if constexpr (std::floating_point<T>) {
      Signs signs{*this};
      around.adjust([&](const Coord& c, T value) { return signs(c, value); });
    }
    return around;
  }

  // `read` takes each value to lie at its cell's centre, which is half a cell beyond a staggered component.
  template <class Real, class Read>
  SPOROS_INLINE auto sample(const Vec<Real, 3>& position, const Read& read) const {
    if constexpr (has_components) {
      if (is_staggered_) {
        decltype(read(position)) result{};
        for (int axis = 0; axis < 3; ++axis) {
          Vec<Real, 3> shifted = position;
          shifted[axis] += Real{0.5};
          take_component(axis, result, read(shifted));
        }
        return result;
      }
    }
    return read(position);
  }

  template <class Vector>
  SPOROS_INLINE static void take_component(int n, Vector& to, const Vector& from) {
    to[n] = from[n];
  }
  template <class Vector>
  SPOROS_INLINE static void take_component(int n, Sample<Vector, 3>& to, const Sample<Vector, 3>& from) {
    to.value[n] = from.value[n];
    for (int axis = 0; axis < 3; ++axis) to.gradient[axis][n] = from.gradient[axis][n];
  }

  Grid grid_;
  SparseView<T, Grid> view_;
  VdbTransform transform_;
  detail::LiveSolid<T, Grid> solid_;
  bool is_staggered_;
};

}  // namespace sporos

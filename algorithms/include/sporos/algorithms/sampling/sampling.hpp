// Reading a view between its cells. Positions are in cells, and a cell's value lies at its integer coordinate.
#pragma once

#include <sporos/algorithms/sampling/interpolation.hpp>
#include <sporos/algorithms/sampling/staggered.hpp>
#include <sporos/core/math/vec.hpp>

namespace sporos {

template <class T, int R>
struct Sample {
  T value;
  Vec<T, R> gradient;  // By axis, in units of the value per cell.
};

namespace detail {

// The cell at or below a position, and how far beyond it the position is.
template <class Real, int R>
struct SplitPosition {
  Coord<R> cell;
  Real fraction[R];

  SPOROS_INLINE explicit SplitPosition(const Vec<Real, R>& position) {
    static_for<R>([&](int axis) SPOROS_ALWAYS_INLINE {
      // NaN and far positions move to one that is outside every domain, and that an int can hold.
      constexpr Real outside = Real{1.5} * coord_limit;
      const Real x = input_or(is_within(position[axis], outside), position[axis], outside);
      cell[axis] = floor_in_range(x);
      fraction[axis] = x - static_cast<Real>(cell[axis]);
    });
  }

  SPOROS_INLINE Coord<R> nearest() const {
    return Coord<R>::from([&](int axis) { return cell[axis] + (fraction[axis] < Real{0.5} ? 0 : 1); });
  }
};

// The position, as the faces across one axis count it.
template <class Real, int R>
SPOROS_INLINE Vec<Real, R> among_faces(Vec<Real, R> position, int axis) {
  position[axis] += Real{0.5};
  return position;
}

// The 2^rank values around a position. Bit `axis` of a corner's number is its offset on that axis.
template <class T, class Grid, class Real>
class Corners {
  static constexpr int rank = Grid::rank;
  using Brick = BrickOf<typename Grid::tree_type>;
  using Point = Coord<rank>;
  using Traits = Interpolation<T, Real>;

 public:
  using Value = typename Traits::type;

  // Of the view's values, or of one component of them.
  template <template <class, class> class View, class Stored, class... Component>
  SPOROS_INLINE Corners(const Accessor<Grid>& accessor, const View<Stored, Grid>& view, const Vec<Real, rank>& position,
                        Component... component)
      : split_(position) {
    const auto from = [&](const Stored& value) SPOROS_ALWAYS_INLINE {
      if constexpr (sizeof...(Component) == 0) {
        return Traits::from(value);
      } else {
        return Traits::from((value[component], ...));
      }
    };
    if constexpr (is_packed<View<Stored, Grid>>) {
      static_for<1 << rank>(
          [&](int n) SPOROS_ALWAYS_INLINE { values_[n] = from(accessor.get(view, split_.cell + offset(n))); });
    } else {
      const Stored* first = &accessor.get(view, split_.cell);
      const Point place = Brick::remainder(split_.cell);
      if (Point::on_every_axis([&](int axis) { return place[axis] + 1 < Brick::extents()[axis]; }) &&
          accessor.seams().ragged == 0) {
        static_for<1 << rank>([&](int n) SPOROS_ALWAYS_INLINE { values_[n] = from(first[Brick::index(offset(n))]); });
      } else {  // Past the accessor, whose brick is the likeliest for the next sample too.
        static_for<1 << rank>(
            [&](int n) SPOROS_ALWAYS_INLINE { values_[n] = from(n == 0 ? *first : view(split_.cell + offset(n))); });
      }
    }
  }

  // Replaces each value by f(its coordinate, the value).
  template <class F>
  SPOROS_INLINE void adjust(const F& f) {
    static_for<1 << rank>([&](int n) SPOROS_ALWAYS_INLINE { values_[n] = f(split_.cell + offset(n), values_[n]); });
  }

  SPOROS_INLINE Value reduce() const {
    if (are_ordinary()) [[likely]] {
      return interpolate<Ordinary>();
    }
    return careful_value(*this);
  }

  SPOROS_INLINE Sample<Value, rank> with_gradient() const {
    if (are_ordinary()) [[likely]] {
      return sample<Ordinary>();
    }
    return careful_sample(*this);
  }

 private:
  SPOROS_INLINE static Point offset(int corner) {
    return Point::from([corner](int axis) { return corner >> axis & 1; });
  }

  SPOROS_INLINE bool are_ordinary() const {
    bool all = true;
    if constexpr (Traits::may_be_extreme) {
      static_for<1 << rank>([&](int n) SPOROS_ALWAYS_INLINE { all &= Ordinary::takes(values_[n]); });
    }
    return all;
  }

  // Out of line, and from a copy, so that the usual case keeps its corners in registers.
  [[gnu::noinline]] SPOROS_FUNCTION static Value careful_value(Corners copy) { return copy.interpolate<Careful>(); }
  [[gnu::noinline]] SPOROS_FUNCTION static Sample<Value, rank> careful_sample(Corners copy) {
    return copy.sample<Careful>();
  }

  template <class Arithmetic>
  SPOROS_INLINE Sample<Value, rank> sample() const {
    Sample<Value, rank> result;
    result.value = interpolate<Arithmetic>();
    static_for<rank>([&](auto axis) SPOROS_ALWAYS_INLINE {
      result.gradient[decltype(axis)::value] = this->template interpolate<Arithmetic, decltype(axis)::value>();
    });
    return result;
  }

  // On the first `Axes` axes; on the axis `Slope`, differenced instead.
  template <class Arithmetic, int Slope = -1, int Axes = rank, int First = 0>
  SPOROS_INLINE Value interpolate() const {
    if constexpr (Axes == 0) {
      return values_[First];
    } else {
      const Value low = interpolate<Arithmetic, Slope, Axes - 1, First>();
      const Value high = interpolate<Arithmetic, Slope, Axes - 1, First + (1 << (Axes - 1))>();
      if constexpr (Slope == Axes - 1) {
        return Arithmetic::rise(low, high);
      } else {
        return Arithmetic::mix(low, high, static_cast<typename Traits::Weight>(split_.fraction[Axes - 1]));
      }
    }
  }

  SplitPosition<Real, rank> split_;
  Value values_[1 << rank];
};

}  // namespace detail

// The accessor must be of the view's grid. Halfway between two cells, the higher is the nearer.
template <template <class, class> class View, class T, class Grid, std::floating_point Real>
SPOROS_INLINE decltype(auto) sample_nearest(const Accessor<Grid>& accessor, const View<T, Grid>& view,
                                            const Vec<Real, Grid::rank>& position) {
  return accessor.get(view, detail::SplitPosition<Real, Grid::rank>(position).nearest());
}

// Multilinear. Inactive corners count with the background.
template <template <class, class> class View, class T, class Grid, std::floating_point Real>
SPOROS_INLINE auto sample_linear(const Accessor<Grid>& accessor, const View<T, Grid>& view,
                                 const Vec<Real, Grid::rank>& position) {
  return detail::Corners<T, Grid, Real>(accessor, view, position).reduce();
}

// What sample_linear gives, and its derivatives. At an integer coordinate they are those on the higher side.
template <template <class, class> class View, class T, class Grid, std::floating_point Real>
SPOROS_INLINE auto sample_with_gradient(const Accessor<Grid>& accessor, const View<T, Grid>& view,
                                        const Vec<Real, Grid::rank>& position) {
  return detail::Corners<T, Grid, Real>(accessor, view, position).with_gradient();
}

// The same three for a staggered view. Each component comes from its own faces.

template <template <class, class> class View, class T, int N, class Grid, std::floating_point Real>
SPOROS_INLINE Vec<T, N> sample_nearest(const Accessor<Grid>& accessor, const Staggered<View<Vec<T, N>, Grid>>& field,
                                       const Vec<Real, N>& position) {
  return Vec<T, N>::from([&](int a) SPOROS_ALWAYS_INLINE {
    return sample_nearest(accessor, field.view, detail::among_faces(position, a))[a];
  });
}

template <template <class, class> class View, class T, int N, class Grid, std::floating_point Real>
SPOROS_INLINE auto sample_linear(const Accessor<Grid>& accessor, const Staggered<View<Vec<T, N>, Grid>>& field,
                                 const Vec<Real, N>& position) {
  using Corners = detail::Corners<T, Grid, Real>;
  return Vec<typename Corners::Value, N>::from([&](int a) SPOROS_ALWAYS_INLINE {
    return Corners(accessor, field.view, detail::among_faces(position, a), a).reduce();
  });
}

template <template <class, class> class View, class T, int N, class Grid, std::floating_point Real>
SPOROS_INLINE auto sample_with_gradient(const Accessor<Grid>& accessor, const Staggered<View<Vec<T, N>, Grid>>& field,
                                        const Vec<Real, N>& position) {
  using Corners = detail::Corners<T, Grid, Real>;
  Sample<Vec<typename Corners::Value, N>, N> result;
  detail::static_for<N>([&](int a) SPOROS_ALWAYS_INLINE {
    const auto own = Corners(accessor, field.view, detail::among_faces(position, a), a).with_gradient();
    result.value[a] = own.value;
    detail::static_for<N>([&](int axis) SPOROS_ALWAYS_INLINE { result.gradient[axis][a] = own.gradient[axis]; });
  });
  return result;
}

}  // namespace sporos

// Periodic axes. The two faces of the domain across such an axis are one *seam*, and beyond it lie its *images*.
#pragma once

#include <sporos/containers/tree/coord.hpp>

namespace sporos {

// Which axes of a grid are periodic.
template <int R>
class Periodic {
 public:
  constexpr Periodic() = default;
  SPOROS_INLINE constexpr explicit Periodic(unsigned axes) : axes_(axes) {}

  SPOROS_INLINE constexpr bool operator[](int axis) const { return (axes_ >> axis & 1) != 0; }
  // For the rest of the library: a bit for each.
  SPOROS_INLINE constexpr unsigned axes() const { return axes_; }
  bool operator==(const Periodic&) const = default;

 private:
  unsigned axes_ = 0;
};

// One answer for each axis.
template <std::same_as<bool>... Axes>
constexpr Periodic<sizeof...(Axes)> periodic(Axes... is_periodic) {
  unsigned axes = 0;
  int axis = 0;
  ((axes |= unsigned{is_periodic} << axis++), ...);
  return Periodic<sizeof...(Axes)>(axes);
}

namespace detail {

// Images end here. That is past every domain's neighbours, and short of where a NaN is put.
inline constexpr int image_limit = coord_limit / 4 * 5;

template <int R>
struct Seams {
  Box<R> domain;
  // A bit for each periodic axis, and for each of those whose seam cuts through bricks.
  unsigned periodic = 0;
  unsigned ragged = 0;

  SPOROS_INLINE bool is_periodic(int axis) const { return (periodic >> axis & 1) != 0; }

  // The coordinate of which this is an image.
  SPOROS_INLINE Coord<R> wrap(const Coord<R>& c) const {
    if (periodic != 0 && !domain.contains(c)) [[unlikely]] {
      return wrap_on(periodic, c);
    }
    return c;
  }
  SPOROS_INLINE Coord<R> wrap_on(unsigned axes, const Coord<R>& c) const {
    return Coord<R>::from(
        [&](int axis) SPOROS_ALWAYS_INLINE { return (axes >> axis & 1) != 0 ? wrap_along(axis, c[axis]) : c[axis]; });
  }

  // The domain with its images.
  SPOROS_INLINE Box<R> with_images() const {
    return {Coord<R>::from([&](int axis) { return is_periodic(axis) ? -image_limit : domain.lo[axis]; }),
            Coord<R>::from([&](int axis) { return is_periodic(axis) ? image_limit : domain.hi[axis]; })};
  }

  // Whether a box reaches beyond the domain on one of these axes.
  SPOROS_INLINE bool crosses(unsigned axes, const Box<R>& box) const {
    return axes != 0 && !Coord<R>::on_every_axis([&](int axis) SPOROS_ALWAYS_INLINE {
             return (axes >> axis & 1) == 0 || (domain.lo[axis] <= box.lo[axis] && box.hi[axis] <= domain.hi[axis]);
           });
  }

  // Cuts a box into pieces, and calls f(piece, shift) for each. Shifted, a piece is on this side of every seam, and in
  // one of the bricks of this size.
  template <int Axis = 0, class F>
  SPOROS_INLINE void for_each_piece(Box<R> box, const Coord<R>& brick, const F& f, Coord<R> shift = {}) const {
    if constexpr (Axis == R) {
      f(box, shift);
    } else {
      SPOROS_NO_UNROLL
      for (const int end = box.hi[Axis]; box.lo[Axis] < end; box.lo[Axis] = box.hi[Axis]) {
        const int first = is_periodic(Axis) ? wrap_along(Axis, box.lo[Axis]) : box.lo[Axis];
        int64_t last = (int64_t{floor_div(first, brick[Axis])} + 1) * brick[Axis];
        if (is_periodic(Axis) && first < domain.hi[Axis]) last = min<int64_t>(last, domain.hi[Axis]);
        box.hi[Axis] = static_cast<int>(min<int64_t>(end, box.lo[Axis] + (last - first)));
        shift[Axis] = static_cast<int>(static_cast<unsigned>(first) - static_cast<unsigned>(box.lo[Axis]));
        for_each_piece<Axis + 1>(box, brick, f, shift);
      }
    }
  }

  // c + shift, where the shift alone may have overflowed.
  SPOROS_INLINE static Coord<R> shifted(const Coord<R>& c, const Coord<R>& shift) {
    return Coord<R>::from([&](int axis) {
      return static_cast<int>(static_cast<unsigned>(c[axis]) + static_cast<unsigned>(shift[axis]));
    });
  }

 private:
  SPOROS_INLINE int wrap_along(int axis, int x) const { return modulo(x, domain.lo[axis], domain.hi[axis]); }

  // It takes no address, so that a kernel can keep its tree in registers.
  [[gnu::const, gnu::cold]] SPOROS_HOST_NOINLINE SPOROS_FUNCTION static int modulo(int x, int lo, int hi) {
    if (x < -image_limit || x >= image_limit || (lo <= x && x < hi) || lo == hi) return x;
    const unsigned length = static_cast<unsigned>(hi) - static_cast<unsigned>(lo);
    const unsigned beyond = static_cast<unsigned>(x) - static_cast<unsigned>(lo);
    return lo + static_cast<int>(x >= lo ? beyond % length : length - 1 - ~beyond % length);
  }
};

}  // namespace detail
}  // namespace sporos

// The cells of a particle's footprint, which can only be added to: tile(di, dj, dk) += value.
#pragma once

#include <sporos/containers/traversal/halo.hpp>
#include <sporos/core/backends/backend.hpp>
#include <sporos/core/math/vec.hpp>

namespace sporos {

template <class View, class Shape>
class Tile {
  using T = typename View::value_type;
  using Backend = detail::Backend<typename View::execution_space>;
  using Point = typename View::grid_type::Coord;
  using Geometry = detail::Halo<detail::BrickOf<typename View::grid_type::tree_type>, Shape>;

 public:
  class Total {
   public:
    SPOROS_INLINE Total(T& sum, int* lock) : sum_(sum), lock_(lock) {}
    SPOROS_INLINE void operator+=(const T& value) const { Backend::add_in_group(sum_, value, lock_); }
    SPOROS_INLINE void operator-=(const T& value) const { *this += static_cast<T>(-value); }

   private:
    T& sum_;
    int* lock_;
  };

  // Around sums[index]. `origin` is the first cell of the tile's brick.
  SPOROS_INLINE Tile(T* sums, int* lock, const Point& origin, int index)
      : centre_(sums + index), lock_(lock), coord_(origin + Geometry::Padded::point(index) + Point::all(Shape::lo)) {}

  SPOROS_FUNCTION Total operator()(const Point& offset) const {
    check(offset);
    return {centre_[Geometry::Padded::index(offset)], lock_};
  }
  template <class... I>
    requires detail::CoordParts<Point::rank, I...>
  SPOROS_INLINE Total operator()(I... offset) const {
    return (*this)(Point(offset...));
  }

  // The particle's cell.
  SPOROS_INLINE Point coord() const { return coord_; }

 private:
  SPOROS_INLINE static void check(const Point& offset) {
    detail::require(detail::in_shape<Shape>(offset), "a Tile's offset is outside the footprint");
  }

  T* centre_;
  int* lock_;
  Point coord_;
};

}  // namespace sporos

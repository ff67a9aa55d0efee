// A view's values around one cell.
#pragma once

#include <sporos/containers/fields/packed_view.hpp>
#include <sporos/containers/traversal/staged_tile.hpp>
#include <sporos/core/math/vec.hpp>

namespace sporos {

template <class View, class Shape>
class Stencil {
  using Tree = typename View::grid_type::tree_type;
  using Point = Coord<Tree::rank>;
  using Brick = detail::BrickOf<Tree>;
  using Geometry = detail::Halo<Brick, Shape>;

 public:
  using value_type = typename View::value_type;
  using Staged = detail::StagedTile<value_type, Tree, Shape>;
  using Ahead = detail::TileAhead<value_type, Tree, Shape>;
  using Source = const value_type*;
  static Source source_of(const auto& view) { return view.data(); }

  // `place` is counted from `origin`, the first cell of the tile's brick.
  SPOROS_INLINE Stencil(const Staged& tile, const detail::Topology<Tree>& tree, const Point& origin, const Point& place)
      : Stencil(tile, tree, origin, place, Geometry::tile_index(place)) {}
  // For the cell with index first + lane in the brick, in the same row as `first`.
  SPOROS_INLINE Stencil(const Staged& tile, const detail::Topology<Tree>& tree, const Point& origin, const Point& place,
                        unsigned first, int lane)
      : Stencil(tile, tree, origin, place, int64_t{Geometry::tile_index_of_cell(first)} + lane) {}

  // The value at an offset in the shape: the background where that cell is inactive.
  // Forced inline, it would keep Clang from unrolling a loop over taps in time to vectorise the cells.
  SPOROS_FUNCTION const value_type& operator()(const Point& offset) const {
    check(offset);
    return values_[centre_ + Geometry::Padded::index(offset)];
  }

  SPOROS_INLINE bool active(const Point& offset) const {
    check(offset);
    Point tap = place_ + offset;
    uint32_t brick = 0;
    if (tree_->ragged == 0) [[likely]] {
      brick = bricks_[Geometry::neighbour(Brick::quotient(tap))];
    } else {
      tap = tree_->wrap(origin_ + tap) - origin_;
      brick = tree_->find_brick(origin_ + tap);
    }
    // A loop may bring masks of its own, to show an earlier topology. Then even a Dense leaf has them.
    constexpr int leaf = detail::Topology<Tree>::leaf;
    if (!tree_->has_leaf_masks && tree_->masks[leaf] == nullptr)
      return tree_->is_active_in(brick, tree_->wrap(origin_ + tap));
    return tree_->template is_set<leaf>(brick, static_cast<uint32_t>(Brick::index(Brick::remainder(tap))));
  }

  template <class... I>
    requires detail::CoordParts<Tree::rank, I...>
  SPOROS_INLINE const value_type& operator()(I... offset) const {
    return (*this)(Point(offset...));
  }
  template <class... I>
    requires detail::CoordParts<Tree::rank, I...>
  SPOROS_INLINE bool active(I... offset) const {
    return active(Point(offset...));
  }

  // For the rest of the library: the stencil around tile.values[index].
  SPOROS_INLINE static Stencil around(const Staged& tile, const detail::Topology<Tree>& tree, const Point& origin,
                                      int index) {
    Stencil stencil(tile, tree, origin, Geometry::Padded::point(index) + Point::all(Shape::lo));
    stencil.centre_ = index;
    return stencil;
  }

  // Of the cell at offset 0.
  SPOROS_INLINE Point coord() const { return origin_ + place_; }

 private:
  SPOROS_INLINE Stencil(const Staged& tile, const detail::Topology<Tree>& tree, const Point& origin, const Point& place,
                        int64_t centre)
      : values_(tile.values), centre_(centre), bricks_(tile.bricks), tree_(&tree), origin_(origin), place_(place) {}

  SPOROS_INLINE static void check(const Point& offset) {
    detail::require(detail::in_shape<Shape>(offset), "a Stencil's tap is outside its shape");
  }

  // Not one pointer to the centre: GCC 12 then cannot vectorise the taps of a partly active row.
  const value_type* values_;
  int64_t centre_;
  const uint32_t* bricks_;
  const detail::Topology<Tree>* tree_;
  Point origin_;
  Point place_;
};

namespace detail {

template <class View, class Shape>
struct StencilSource {
  using Stencil = sporos::Stencil<View, Shape>;
  View view;
};

}  // namespace detail

// For ActivePolicy::with.
template <class Shape, detail::FieldView View>
detail::StencilSource<View, Shape> stencil(const View& view) {
  return {view};
}

}  // namespace sporos

// Lookups that remember the last block.
#pragma once

#include <sporos/containers/tree/activator.hpp>

namespace sporos {

// One thread's cache, for coordinates that follow each other closely, as along a ray. It refers to the grid handle that
// made it, and like a Cell it is good until cells are next removed.
template <class Grid>
class Accessor {
  using Tree = typename Grid::tree_type;
  using Point = Coord<Tree::rank>;
  using Brick = detail::BrickOf<Tree>;

 public:
  SPOROS_INLINE explicit Accessor(const detail::Activator<Tree>& tree) : tree_(&tree), stamp_(*tree.stamp) {}

  SPOROS_INLINE Cell<Tree> find(Point c) const {
    require_current();
    locate(c);
    return tree_->find_in(brick_, c);
  }
  SPOROS_INLINE bool is_active(Point c) const {
    require_current();
    locate(c);
    return tree_->is_active_in(brick_, c);
  }

  SPOROS_INLINE Cell<Tree> activate(Point c) const {
    if (!tree_->domain.contains(c)) [[unlikely]] {
      return tree_->activate_outside(c);
    }
    require_current();
    if (!is_cached(c) || !is_made_) remember(c, tree_->make_brick(c), true);
    return tree_->activate_in(brick_, c);
  }

  // Reads a view of the same grid, as view(c) would.
  template <class View>
  SPOROS_INLINE decltype(auto) get(const View& view, Point c) const {
    locate(c);  // The view checks the stamp.
    using Result = decltype(view(c));
    return static_cast<Result>(view(Cell<Tree>(detail::CellFrom::lookup, tree_->cell_index(brick_, c), c, stamp_)));
  }

  template <class... I>
    requires detail::CoordParts<Tree::rank, I...>
  SPOROS_INLINE Cell<Tree> find(I... c) const {
    return find(Point(c...));
  }
  template <class... I>
    requires detail::CoordParts<Tree::rank, I...>
  SPOROS_INLINE bool is_active(I... c) const {
    return is_active(Point(c...));
  }
  template <class... I>
    requires detail::CoordParts<Tree::rank, I...>
  SPOROS_INLINE Cell<Tree> activate(I... c) const {
    return activate(Point(c...));
  }

  // For the rest of the library.
  SPOROS_INLINE const detail::Seams<Tree::rank>& seams() const { return *tree_; }

 private:
  SPOROS_INLINE void require_current() const {
    detail::require(stamp_ == *tree_->stamp, "an accessor was used after its grid lost or moved cells");
  }

  // A brick that is missing is never remembered: it may be activated at any time.
  SPOROS_INLINE bool is_cached(const Point& c) const {
    const Point place = Brick::quotient(c);
    return Point::likely_on_every_axis([&](int axis) SPOROS_ALWAYS_INLINE { return place[axis] == place_[axis]; }) &&
           brick_ >= detail::Topology<Tree>::bricks_per_block;
  }

  SPOROS_INLINE void remember(const Point& c, uint32_t brick, bool is_made) const {
    place_ = Brick::quotient(c);
    // Nor is a brick that a seam cuts, since some of its coordinates are images.
    if (tree_->crosses(tree_->ragged, {place_ * Brick::extents(), (place_ + Point::all(1)) * Brick::extents()}))
        [[unlikely]] {
      place_ = Point::all(INT32_MIN);
    }
    brick_ = brick;
    is_made_ = is_made;
  }

  // Sets brick_, and wraps an image.
  SPOROS_INLINE void locate(Point& c) const {
    if (is_cached(c)) return;
    c = tree_->wrap(c);
    remember(c, tree_->find_brick(c), false);
  }

  const detail::Activator<Tree>* tree_;
  mutable Point place_;
  mutable uint32_t brick_ = 0;
  mutable bool is_made_ = false;  // Whether the brick's ancestors are known to be active.
  detail::Stamp stamp_;
};

}  // namespace sporos

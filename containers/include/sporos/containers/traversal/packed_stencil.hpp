// A packed view's values around one cell. Its tile holds rows and not values, so a tap loads only what is used of it.
#pragma once

#include <sporos/containers/traversal/stencil.hpp>

namespace sporos {
namespace detail {

template <class T, class Tree, class Shape>
struct RowTile {
  using Brick = BrickOf<Tree>;
  using Geometry = Halo<Brick, Shape>;
  using Rows = PackedRows<T, Brick>;

  uint32_t bricks[Geometry::Around::volume()];
  int64_t rows[Geometry::Padded::volume()];
  const Rows* source;

  // As StagedTile::load. `given` outlives the tile.
  template <class Group>
  SPOROS_INLINE void load(const Group& group, const Topology<Tree>& tree, const Rows& given,
                          const Coord<Tree::rank>& origin) {
    group.for_each(1, [&](int /*i*/) { source = &given; });
    if (Geometry::is_ragged(tree, origin)) [[unlikely]] {
      return Geometry::for_each_image(group, tree, origin, Geometry::tile_cells(),
                                      [this, given](int in_tile, int64_t cell) { rows[in_tile] = given.row(cell); });
    }
    Geometry::find_neighbours(group, tree, origin, bricks);
    group.barrier();
    Geometry::for_each_neighbour([&](auto n) SPOROS_ALWAYS_INLINE {
      const NumberedWord* words = given.words + int64_t{bricks[n]} * Brick::words();
      Geometry::for_each_shared_cell(group, n, [&](int in_brick, int in_tile) SPOROS_ALWAYS_INLINE {
        rows[in_tile] = Rows::row(words, static_cast<unsigned>(in_brick));
      });
    });
  }
};

struct NoTileAhead {
  template <class... Arguments>
  SPOROS_INLINE void find(const Arguments&... /*arguments*/) const {}
  template <class Group>
  SPOROS_INLINE void prefetch(const Group& /*group*/, int /*part*/) const {}
};

// A wide Vec that was just read. In u(offset)[q], a q that is no constant would have all the components loaded. So
// where the compiler can prove that they still are what is stored, it loads that one alone.
template <class S, int N>
struct JustRead : Vec<S, N> {
  const S* stored;
  int64_t stride;

  SPOROS_INLINE JustRead(const S* first, int64_t step) : stored(first), stride(step) {
    static_for<N>([&](int c) SPOROS_ALWAYS_INLINE { this->values[c] = stored[c * stride]; });
  }

  using Vec<S, N>::operator=;
  SPOROS_INLINE S& operator[](int q) & { return this->values[q]; }
  SPOROS_INLINE const S& operator[](int q) const& { return this->values[q]; }
  SPOROS_INLINE S operator[](int q) && {
    SPOROS_ON_HOST(BitsOf<S> changes = 0; static_for<N>([&](int c) SPOROS_ALWAYS_INLINE {
                     changes |= bits_of(this->values[c]) ^ bits_of(stored[c * stride]);
                   });
                   if (__builtin_constant_p(changes) && changes == 0) return stored[q * stride];)
    return this->values[q];
  }
};

}  // namespace detail

template <class T, class Grid, class Shape>
class Stencil<PackedView<T, Grid>, Shape> {
  using Tree = typename Grid::tree_type;
  using Point = Coord<Tree::rank>;
  using Geometry = detail::Halo<detail::BrickOf<Tree>, Shape>;
  using Parts = detail::Components<T>;

 public:
  using value_type = T;
  using Staged = detail::RowTile<T, Tree, Shape>;
  using Ahead = detail::NoTileAhead;
  using Source = typename Staged::Rows;
  static Source source_of(const PackedView<T, Grid>& view) { return view.rows(); }

  // As for a sparse view.
  SPOROS_INLINE Stencil(const Staged& tile, const detail::Topology<Tree>& /*tree*/, const Point& origin,
                        const Point& place, unsigned first, int lane)
      : rows_(tile.rows),
        centre_(Geometry::tile_index_of_cell(first) + lane),
        source_(*tile.source),
        coord_(origin + place) {}

  SPOROS_INLINE auto operator()(const Point& offset) const {
    const int64_t own = row(offset);
    if constexpr (Parts::count > 4 && detail::Blendable<typename Parts::Scalar> &&
                  std::is_floating_point_v<typename Parts::Scalar>) {
      return detail::JustRead<typename Parts::Scalar, Parts::count>(source_.values + own, source_.stride);
    } else {
      return source_.get(own);
    }
  }
  SPOROS_INLINE bool active(const Point& offset) const { return row(offset) != 0; }

  template <class... I>
    requires detail::CoordParts<Tree::rank, I...>
  SPOROS_INLINE auto operator()(I... offset) const {
    return (*this)(Point(offset...));
  }
  template <class... I>
    requires detail::CoordParts<Tree::rank, I...>
  SPOROS_INLINE bool active(I... offset) const {
    return active(Point(offset...));
  }

  SPOROS_INLINE Point coord() const { return coord_; }

 private:
  SPOROS_INLINE int64_t row(const Point& offset) const {
    detail::require(detail::in_shape<Shape>(offset), "a Stencil's tap is outside its shape");
    return rows_[centre_ + Geometry::Padded::index(offset)];
  }

  const int64_t* rows_;
  int centre_;
  Source source_;
  Point coord_;
};

}  // namespace sporos

// Activating the cells of one grid in another, at any ratio of resolutions.
#pragma once

#include <sporos/algorithms/topology/mask_kernels.hpp>

namespace sporos::detail {

// The cells that a box covers once each cell is cut into `finer` parts, and `coarser` of those are joined.
template <int R>
SPOROS_INLINE Box<R> rescale(const Box<R>& box, const Coord<R>& finer, const Coord<R>& coarser) {
  const auto scaled = [&](const Coord<R>& c, int axis) { return saturate(int64_t{c[axis]} * finer[axis]); };
  return {Coord<R>::from([&](int axis) { return floor_div(scaled(box.lo, axis), coarser[axis]); }),
          Coord<R>::from(
              [&](int axis) { return floor_div(max(scaled(box.hi, axis), INT32_MIN + 1) - 1, coarser[axis]) + 1; })};
}

// Changes of resolution by powers of two, on whole masks. A coarse brick covers two fine ones on each axis.
template <class Brick>
struct Octaves {
  using Mask = BrickMask<Brick>;
  using Point = typename Brick::Point;

  // Each plane of a brick takes a step of code, so long ones go cell by cell.
  SPOROS_INLINE static constexpr bool suits(int axis) {
    return Brick::extents()[axis] % 2 == 0 && Brick::extents()[axis] <= 16;
  }
  SPOROS_INLINE static bool suits(const Point& factors) {
    return Point::on_every_axis(
        [&](int axis) { return factors[axis] == 1 || (suits(axis) && (factors[axis] & (factors[axis] - 1)) == 0); });
  }

  // `place` counts bricks from 0, and becomes that of the coarse brick.
  SPOROS_INLINE static Mask coarsen(Mask cells, Point& place, const Point& factors) {
    for_each_axis([&]<int Axis, int Half>() SPOROS_ALWAYS_INLINE {
      for (int left = factors[Axis]; left > 1; left /= 2, place[Axis] >>= 1) {
        const Mask pairs = cells | cells.template moved<Axis, -1>();
        cells = {};
        static_for<Half>([&](auto n) SPOROS_ALWAYS_INLINE {
          constexpr int k = decltype(n)::value;
          cells = cells | pairs.template plane<Axis, 2 * k>().template moved<Axis, -k>();
        });
        if ((place[Axis] & 1) != 0) cells = cells.template moved<Axis, Half>();
      }
    });
    return cells;
  }

  // The part that lands in the fine brick at this place.
  SPOROS_INLINE static Mask refine(Mask cells, const Point& place, const Point& factors) {
    for_each_axis([&]<int Axis, int Half>() SPOROS_ALWAYS_INLINE {
      for (int bit = factors[Axis] / 2; bit > 0; bit /= 2) {
        if ((place[Axis] & bit) != 0) cells = cells.template moved<Axis, -Half>();
        Mask evens;
        static_for<Half>([&](auto n) SPOROS_ALWAYS_INLINE {
          constexpr int k = decltype(n)::value;
          evens = evens | cells.template plane<Axis, k>().template moved<Axis, k>();
        });
        cells = evens | evens.template moved<Axis, 1>();
      }
    });
    return cells;
  }

 private:
  template <class F>
  SPOROS_INLINE static void for_each_axis(const F& f) {
    static_for<Brick::rank>([&](auto n) SPOROS_ALWAYS_INLINE {
      constexpr int axis = decltype(n)::value;
      if constexpr (suits(axis)) f.template operator()<axis, Brick::extents()[axis] / 2>();
    });
  }
};

// Activates the cells that the active cells of a source brick cover at another scale.
template <class Tree, class SourceTree>
struct ActivateRescaled {
  using Point = Coord<Tree::rank>;
  using Brick = BrickOf<Tree>;
  using SourceBrick = BrickOf<SourceTree>;

  BricksOf<SourceTree> sources;
  Activator<Tree> tree;
  Point finer;
  Point coarser;
  Box<Tree::rank> allowed;

  SPOROS_INLINE void operator()(int64_t n) const {
    const Point origin = sources.origin(n);
    if constexpr (std::same_as<Brick, SourceBrick>) {
      if (finer == Point::all(1) && Octaves<Brick>::suits(coarser)) {
        Point place = Brick::quotient(origin);
        const MaskOf<Tree> cells = Octaves<Brick>::coarsen(sources.mask(n), place, coarser);
        return activate(place * Brick::extents(), cells);
      }
    }
    const Box<Tree::rank> source{origin, origin + SourceBrick::extents()};
    const Box<Tree::rank> image = intersection(rescale(source, finer, coarser), allowed);
    if (image.empty() || !sources.mask(n).any()) return;
    const bool is_full = !(~sources.mask(n)).any();
    Brick::for_each_point(copies_in<Brick>(image), [&](const Point& place) {
      const Point start = place * Brick::extents();
      activate(start, is_full ? MaskOf<Tree>::inside(start, image) : covered(n, source, start, image));
    });
  }

 private:
  SPOROS_INLINE void activate(const Point& origin, const MaskOf<Tree>& cells) const {
    activate_mask(tree, origin, cells);
    if (finer == Point::all(1)) activate_images(tree, origin, cells);
  }

  // The part of the image in the brick that begins at `start`.
  SPOROS_INLINE MaskOf<Tree> covered(int64_t n, const Box<Tree::rank>& source, const Point& start,
                                     const Box<Tree::rank>& image) const {
    if constexpr (std::same_as<Brick, SourceBrick>) {
      if (coarser == Point::all(1) && Octaves<Brick>::suits(finer)) {
        return Octaves<Brick>::refine(sources.mask(n), Brick::quotient(start), finer);
      }
    }
    const Box<Tree::rank> target = intersection(image, {start, start + Brick::extents()});
    const Box<Tree::rank> feeding = intersection(rescale(target, coarser, finer), source);
    // What the k-th feeding cell of each axis covers. This takes the divisions out of the loop over the cells.
    Box<Tree::rank> covers[SourceBrick::longest_extent()];
    for (int k = 0; k < SourceBrick::longest_extent(); ++k) {
      const Point c = Point::from([&](int axis) { return min(feeding.lo[axis] + k, feeding.hi[axis] - 1); });
      const Box<Tree::rank> box = intersection(rescale<Tree::rank>({c, c + Point::all(1)}, finer, coarser), target);
      covers[k] = {box.lo - start, box.hi - start};
    }
    const uint64_t* active = sources.words(n);
    MaskOf<Tree> cells;
    SourceBrick::for_each_point(feeding, [&](const Point& c) {
      const auto from = static_cast<unsigned>(SourceBrick::index(c - source.lo));
      if ((active[from / 64] >> from % 64 & 1) == 0) return;
      const Point k = c - feeding.lo;
      Brick::for_each_point({Point::from([&](int axis) { return covers[k[axis]].lo[axis]; }),
                             Point::from([&](int axis) { return covers[k[axis]].hi[axis]; })},
                            [&](const Point& place) {
                              const auto bit = static_cast<unsigned>(Brick::index(place));
                              cells.words[bit / 64] |= uint64_t{1} << bit % 64;
                            });
    });
    return cells;
  }
};

template <class Grid, class Source>
void activate_rescaled(std::string_view label, const Grid& grid, const Source& source, const Coord<Grid::rank>& finer,
                       const Coord<Grid::rank>& coarser) {
  using Tree = typename Grid::tree_type;
  if (const Coord<Grid::rank> factors = finer * coarser;
      !Box<Grid::rank>{Coord<Grid::rank>::all(1), Coord<Grid::rank>::all(coord_limit + 1)}.contains(factors)) {
    throw DomainError(std::string(label) + ": the factors " + to_string(to_rank<4>(factors), Grid::rank) +
                      " must be from 1 to 2^30");
  }
  prepare_to_read(grid, source);
  // Each source cell must cover some cell of the domain. Only a fine cell that overhangs an odd edge may be left out.
  const Box<Grid::rank> target =
      finer == Coord<Grid::rank>::all(1) ? to_rank<Grid::rank>(grid.storage().arrays().with_images()) : grid.domain();
  const Box<Grid::rank> allowed = grid.domain().empty() ? grid.domain() : rescale(target, coarser, finer);
  if (!allowed.encloses(source.domain()) && source.active_count() > 0) {
    const Box<Grid::rank> used = source.bounding_box();
    if (!allowed.encloses(used))
      throw_outside_domain(grid.storage(), to_rank<4>(rescale(used, finer, coarser)), Grid::rank, label);
  }
  const auto sources = listed_bricks(source);
  parallel_activate(label, grid, sources.count,
                    ActivateRescaled<Tree, typename Source::tree_type>{sources, Activator<Tree>(grid.storage()), finer,
                                                                       coarser, target});
}

}  // namespace sporos::detail

// Growing and shrinking the active region by a shape.
#pragma once

#include <sporos/algorithms/topology/spreading.hpp>
#include <sporos/algorithms/transfer/transform.hpp>
#include <sporos/core/memory/copy.hpp>

namespace sporos {
namespace detail {

template <class Tree>
struct NotePlaces {
  BricksOf<Tree> bricks;
  uint64_t* places;

  SPOROS_INLINE void operator()(int64_t n) const {
    if (bricks.mask(n).any()) places[bricks.entries[n].node] = static_cast<uint64_t>(n) + 1;
  }
};

// A brick that has cells collects what reaches it, so each of its words is written once. Only a brick that had none is
// written by its neighbours.
template <class Tree, class Shape>
struct Dilate {
  using Brick = BrickOf<Tree>;
  using Point = Coord<Tree::rank>;

  BricksOf<Tree> bricks;
  Selection places;  // By brick number: 1 more than its place in the list, or 0 if it had no cells.
  Activator<Tree> tree;

  SPOROS_INLINE void operator()(int64_t n) const {
    const Point origin = bricks.origin(n);
    const MaskOf<Tree> own = bricks.mask(n);
    if (!own.any()) return;
    tree.prefetch_mask(bricks.entries[n].node);
    const auto old_cells = [&](const Point& steps) SPOROS_ALWAYS_INLINE {
      if (steps == Point()) return own;
      const uint32_t brick = tree.find_brick(origin + steps * Brick::extents());
      const auto place = static_cast<int64_t>(brick < places.nodes ? places.words[brick] : 0);
      if (place > 0) return bricks.mask(place - 1);
      const MaskOf<Tree> spilled = Spreading<Brick, Shape>::into(own, steps);
      if (spilled.any()) activate_new(origin + steps * Brick::extents(), spilled);
      return MaskOf<Tree>{};
    };
    const auto reached = Spreading<Brick, Shape>::from_around(old_cells) & MaskOf<Tree>::inside(origin, tree.domain);
    tree.activate_alone(bricks.entries[n].node, reached.words);
  }

 private:
  SPOROS_HOST_NOINLINE SPOROS_FUNCTION void activate_new(const Point& origin, const MaskOf<Tree>& cells) const {
    activate_mask(tree, origin, cells);
  }
};

// Then what crosses a seam is set by the brick that it comes from.
template <class Tree, class Shape>
struct DilateAcrossSeams {
  using Brick = BrickOf<Tree>;

  BricksOf<Tree> bricks;
  Activator<Tree> tree;

  SPOROS_INLINE void operator()(int64_t n) const {
    Spreading<Brick, Shape>::for_each_step([&](const Coord<Tree::rank>& steps) {
      const auto origin = bricks.origin(n) + steps * Brick::extents();
      if (!tree.crosses(tree.periodic, {origin, origin + Brick::extents()})) return;
      activate_images(tree, origin, Spreading<Brick, Shape>::into(bricks.mask(n), steps));
    });
  }
};

// A cell goes if an inactive one reaches it by the mirror image of the shape.
template <class Tree, class Shape>
struct Erode {
  using Brick = BrickOf<Tree>;

  Topology<Tree> tree;

  SPOROS_INLINE MaskOf<Tree> operator()(const Coord<Tree::rank>& origin) const {
    return Spreading<Brick, Shape, true>::from_around([&](const Coord<Tree::rank>& steps) SPOROS_ALWAYS_INLINE {
      return ~active_mask(tree, origin + steps * Brick::extents());
    });
  }
};

template <class Tree>
struct KeepMasks {
  BricksOf<Tree> bricks;
  uint64_t* by_number;

  SPOROS_INLINE void operator()(int64_t n) const { bricks.store(n, bricks.mask(n), by_number); }
};

template <class Tree>
struct FindNewCells {
  BricksOf<Tree> bricks;
  const uint64_t* old_by_number;
  uint64_t* in_list_order;

  SPOROS_INLINE void operator()(int64_t n) const {
    constexpr int words = MaskOf<Tree>::count;
    for (int w = 0; w < words; ++w) {
      in_list_order[n * words + w] = bricks.words(n)[w] & ~old_by_number[int64_t{bricks.entries[n].node} * words + w];
    }
  }
};

}  // namespace detail

// Activates each cell of the domain that is at an offset of the shape from an active one.
template <class Tree, class Space, class Shape>
void dilate(const SparseGrid<Tree, Space>& grid, Shape /*shape*/) {
  detail::require_shape<Shape>();
  const auto bricks = detail::listed_bricks(grid);
  const detail::Selection places = grid.storage().select(Tree::shape.leaf() - 1);
  parallel_for("sporos::dilate::places", RangePolicy(grid.space(), 0, bricks.count),
               detail::NotePlaces<Tree>{bricks, places.words});
  parallel_activate("sporos::dilate", grid, bricks.count,
                    detail::Dilate<Tree, Shape>{bricks, places, detail::Activator<Tree>(grid.storage())});
  if (grid.periodic().axes() == 0) return;
  parallel_activate("sporos::dilate::seams", grid, bricks.count,
                    detail::DilateAcrossSeams<Tree, Shape>{bricks, detail::Activator<Tree>(grid.storage())});
}

// Also sets each new cell of the view to f(cell, Stencil<View, Shape>). The stencil shows the grid as it was: the new
// cells are inactive in it, and hold the background.
template <class Tree, class Space, class Shape, class T, class Function>
void dilate(const SparseGrid<Tree, Space>& grid, Shape shape, const SparseView<T, SparseGrid<Tree, Space>>& view,
            const Function& f) {
  using Field = SparseView<T, SparseGrid<Tree, Space>>;
  using Words = View<uint64_t*, Space>;
  static_assert(detail::gives_value<Function, detail::Types<Cell<Tree>, Stencil<Field, Shape>>>,
                "write a const initialiser as (Cell c, Stencil<View, Shape> u), returning the new cell's value");
  constexpr std::string_view label = "sporos::dilate::initialise";
  constexpr int words = detail::MaskOf<Tree>::count;
  detail::GridStorage& storage = grid.storage();
  detail::require_field_of(&storage, &view.storage(), label);
  const auto all = [&](const auto& bricks) { return RangePolicy(grid.space(), 0, bricks.count); };

  const auto old_bricks = detail::listed_bricks(grid);
  const Words kept("sporos::dilate::old", storage.brick_bound() * words);
  parallel_for("sporos::dilate::keep", all(old_bricks), detail::KeepMasks<Tree>{old_bricks, kept.data()});
  dilate(grid, shape);

  const auto bricks = detail::listed_bricks(grid);
  const Words old_cells("sporos::dilate::old", storage.brick_bound() * words);
  const Words new_cells("sporos::dilate::new", bricks.count * words);
  deep_copy(grid.space(), Words(old_cells.data(), kept.size()), kept);
  parallel_for("sporos::dilate::find_new", all(bricks),
               detail::FindNewCells<Tree>{bricks, old_cells.data(), new_cells.data()});

  // The values go through another view, so that no stencil sees one.
  const Field values("sporos::dilate::values", grid);
  const auto added = ActivePolicy(grid).among({bricks, new_cells.data()}, old_cells.data());
  parallel_for(label, added.with(stencil<Shape>(view)), detail::Assign<Field, Function>{values, f});
  parallel_for(label, added, detail::Assign<Field, detail::ValueOf<Field>>{view, {values}});
}

// Removes, as deactivate_if does, each cell that has an inactive one at an offset of the shape. Cells outside the
// domain count as inactive.
template <class Tree, class Space, class Shape>
void erode(const SparseGrid<Tree, Space>& grid, Shape /*shape*/) {
  detail::require_shape<Shape>();
  detail::deactivate_masks("sporos::erode", grid,
                           detail::Erode<Tree, Shape>{detail::Topology<Tree>(grid.storage().arrays())});
}

}  // namespace sporos

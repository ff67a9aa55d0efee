// The loops that the active policies lower to. They run over a snapshot, so activation cannot change them.
#pragma once

#include <sporos/containers/traversal/brick_loop.hpp>
#include <sporos/containers/traversal/by_component.hpp>
#include <sporos/core/dispatch/loops.hpp>
#include <sporos/core/dispatch/signature.hpp>
#include <sporos/core/math/tuple.hpp>

namespace sporos::detail {

// The active children of one level that overlap a window, as boxes.
template <class Tree, int L>
struct ChildLoop : GroupShape {
  using Arguments = Types<Box<Tree::rank>>;
  static constexpr int group_width = 1;
  static constexpr int unit_items = 1;
  static constexpr int lanes = 1;
  static constexpr size_t scratch_bytes = 0;
  static constexpr bool batches_units = true;

  const ListEntry* entries;
  int64_t count;
  Box<Tree::rank> window;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& /*group*/, int64_t n, const Visit& visit) const {
    const auto origin = to_rank<Tree::rank>(entries[n].origin);
    const Box<Tree::rank> box{origin, origin + Level<Tree, L>::Span::extents()};
    if (!intersection(box, window).empty()) visit(0, box);
  }
};

// What a CellLoop does with each cell.
enum class CellsAs : std::uint8_t {
  cells,
  boxes,
  // The functor gets an int first: 1, or 0 for an inactive cell that only fills up a vector.
  padded_cells
};

// The active cells in a window, a brick at a time, with a Stencil of each source. Unless `Result` is void, the loop
// stores what the functor returns in `results`, and the functor of a padded loop gets no int.
template <class Tree, CellsAs As, class Result, class... Stencils>
struct CellLoop : BrickLoop<BrickOf<Tree>> {
  using Point = Coord<Tree::rank>;
  using Brick = BrickOf<Tree>;
  static constexpr bool is_padded = As == CellsAs::padded_cells;
  static constexpr bool stores = !std::is_void_v<Result>;
  using Arguments = std::conditional_t<
      As == CellsAs::boxes, Types<Box<Tree::rank>>,
      std::conditional_t<is_padded && !stores, Types<int, Cell<Tree>, Stencils...>, Types<Cell<Tree>, Stencils...>>>;
  struct Scratch {
    uint64_t mask[Brick::words()];
    Tuple<typename Stencils::Staged...> tiles;
  };
  using BrickShape<Brick>::lanes;
  static constexpr size_t scratch_bytes = sizeof(Scratch);
  static constexpr bool likely_vectorises = stores || sizeof...(Stencils) > 0;
  static constexpr bool is_divisible = true;

  // Inside the domain. The snapshot's masks are already cut to that.
  Box<Tree::rank> window;
  bool is_restricted;
  Topology<Tree> tree;
  Tuple<typename Stencils::Source...> sources;
  Prefetched<Result> results = {};  // With no_unique_address, nvcc 13.0 cannot lay out a class derived from this.

  const void* family() const { return tree.stamp; }

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    unit(group, n, visit, std::index_sequence_for<Stencils...>{});
  }

  // Fills the tiles, and returns the mask of the cells to visit, or null if there are none.
  template <class Group>
  SPOROS_INLINE const uint64_t* stage(const Group& group, int64_t n) const {
    auto& scratch = *reinterpret_cast<Scratch*>(group.scratch());
    const Point origin = this->origin(n);
    const Box<Tree::rank> box{origin, origin + Brick::extents()};
    const uint64_t* mask = this->words(n);
    if (is_restricted && !window.encloses(box)) {
      if (intersection(box, window).empty()) return nullptr;
      group.for_each(Brick::words(),
                     [&](int w) { scratch.mask[w] = mask[w] & BrickMask<Brick>::word_inside(origin, window, w); });
      group.barrier();
      mask = scratch.mask;
    }
    if constexpr (sizeof...(Stencils) > 0) {
      if (!BrickMask<Brick>::load(mask).any()) return nullptr;
      static_for<sizeof...(Stencils)>([&](auto i) SPOROS_ALWAYS_INLINE {
        item<decltype(i)::value>(scratch.tiles).load(group, tree, item<decltype(i)::value>(sources), origin);
      });
      group.finish_staging();
    }
    return mask;
  }

 private:
  template <class Group, class Visit, size_t... I>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit,
                          std::index_sequence<I...> /*sources*/) const {
    const uint64_t* mask = stage(group, n);
    if (mask == nullptr) return;
    [[maybe_unused]] auto& scratch = *reinterpret_cast<Scratch*>(group.scratch());
    const Point origin = this->origin(n);
    [[maybe_unused]] const Box<Tree::rank> box{origin, origin + Brick::extents()};
    const int64_t later = this->unit_ahead(n);
    const int64_t later_first = this->first_cell(later);
    [[maybe_unused]] Tuple<typename Stencils::Ahead...> tiles_ahead{};
    if (Group::is_one_thread && this->looks_ahead()) {
      (item<I>(tiles_ahead).find(tree, item<I>(sources), this->origin(later)), ...);
    }
    const auto look_ahead = [&]([[maybe_unused]] int w) SPOROS_ALWAYS_INLINE {
      if constexpr (Group::is_one_thread) {
        if (!this->looks_ahead()) return;
        (item<I>(tiles_ahead).prefetch(group, w), ...);
        group.prefetch(later_first + 64 * w, this->words(later)[w]);
      }
    };

    const int64_t first = this->first_cell(n);
    const Stamp stamp = load_constant(tree.stamp);
    const void* vouched_for = nullptr;  // See Cell::vouches_for.
    const auto visit_cell = [&](int run, int lane, auto... is_active) SPOROS_ALWAYS_INLINE -> Result {
      Point place = Brick::point(run * lanes);
      place[row_axis] += lane;
      if constexpr (As == CellsAs::boxes) {
        visit(lane, Box<Tree::rank>{origin + place, origin + place + Point::all(1)});
      } else {
        return static_cast<Result>(
            visit(lane, is_active...,
                  Cell<Tree>(CellFrom::loop, first + int64_t{run} * lanes + lane, origin + place, stamp, vouched_for),
                  Stencils(item<I>(scratch.tiles), tree, origin, place, static_cast<unsigned>(run * lanes), lane)...));
      }
    };
    if constexpr (Group::is_one_thread) {
      // Padding must not reach outside the window, since the functor may index other data by coordinate.
      if (group.holds_other_family() || (is_padded && !window.encloses(box))) [[unlikely]] {
        return group.template for_each_set_singly<Brick::volume(), lanes>(
            mask, [&](int run, int lane) SPOROS_ALWAYS_INLINE {
              if constexpr (stores) {
                results.data[first + run * lanes + lane] = visit_cell(run, lane);
              } else if constexpr (is_padded) {
                visit_cell(run, lane, 1);
              } else {
                visit_cell(run, lane);
              }
            });
      }
      vouched_for = group.functor();
    }
    if constexpr (stores) {
      group.template store_each_set<Brick::volume(), lanes, is_padded>(mask, results.data + first, visit_cell,
                                                                       look_ahead);
    } else if constexpr (is_padded) {
      group.template for_each_padded<Brick::volume(), lanes>(mask, visit_cell, look_ahead);
    } else {
      group.template for_each_set<Brick::volume(), lanes>(mask, visit_cell, look_ahead);
    }
  }

  static constexpr int row_axis = Brick::row_axis();
};

}  // namespace sporos::detail

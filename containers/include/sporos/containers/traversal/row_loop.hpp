// A loop that gives each active cell its row: its place in list order.
#pragma once

#include <sporos/containers/traversal/active_policy.hpp>
#include <sporos/core/dispatch/loop_policy.hpp>
#include <sporos/core/dispatch/parallel.hpp>
#include <sporos/core/memory/copy.hpp>
#include <sporos/core/memory/owners.hpp>

namespace sporos::detail {

template <class Brick>
struct ListedCell {
  int64_t brick;  // Its place in the list.
  int bit;
  int64_t index;  // In the views of the listed grid.
  int64_t row;
  Coord<Brick::rank> origin;

  SPOROS_INLINE Coord<Brick::rank> coord() const { return origin + Brick::point(bit); }
};

struct FindFirstRows {
  const uint64_t* masks;
  int words;
  int64_t* first_rows;

  SPOROS_INLINE void operator()(int64_t n, int64_t& row, bool is_final) const {
    if (is_final) first_rows[n] = row;
    for (int w = 0; w < words; ++w) row += popcount(masks[n * words + w]);
  }
};

template <class Brick>
struct RowLoop : BrickLoop<Brick> {
  using Arguments = Types<ListedCell<Brick>>;
  static constexpr int lanes = 1;

  const int64_t* first_rows;
  const void* grid_stamp;  // Of the grid whose views the functor holds, if they are to be prefetched.

  const void* family() const { return this->looks_ahead() ? grid_stamp : nullptr; }

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    const uint64_t* mask = this->words(n);
    const auto origin = this->origin(n);
    const int64_t first = this->first_cell(n);
    const auto visit_cell = [&](int bit, int64_t own_row) SPOROS_ALWAYS_INLINE {
      visit(0, ListedCell<Brick>{n, bit, first + bit, own_row, origin});
    };
    int64_t row = first_rows[n];
    if constexpr (Group::is_one_thread) {
      const int64_t later = this->unit_ahead(n);
      for (int w = 0; w < Brick::words(); ++w) {
        group.prefetch(this->first_cell(later) + 64 * w, this->words(later)[w]);
        if (mask[w] == ~uint64_t{0}) {
          SPOROS_ROW_LOOP
          for (int bit = 0; bit < 64; ++bit) visit_cell(64 * w + bit, row + bit);
          row += 64;
        } else {
          for (uint64_t left = mask[w]; left != 0; left &= left - 1) visit_cell(64 * w + lowest_bit(left), row++);
        }
      }
    } else {
      int w = 0;  // Each thread's bits come in rising order.
      group.template for_each_set<Brick::volume(), 1>(mask, [&](int bit, int /*lane*/) SPOROS_ALWAYS_INLINE {
        for (; w < bit / 64; ++w) row += popcount(mask[w]);
        visit_cell(bit, row + popcount(mask[w] & low_bits(bit % 64)));
      });
    }
  }
};

// Calls f(ListedCell) for each cell of the bricks, whose list and masks must be in the space's memory.
// before() runs first, once the loop has all its memory.
template <class Brick, class Space, class Functor, class Before = DoNothing>
void for_each_row(std::string_view label, const Space& space, const BrickList& bricks, const Functor& f,
                  const Before& before = {}, const void* grid_stamp = nullptr) {
  if (bricks.count == 0) return before();
  Buffer buffer(space, "sporos::first_rows");
  auto* first_rows = buffer.room_for<int64_t>(bricks.count);
  parallel_scan("sporos::first_rows", RangePolicy<Space>(space, 0, bricks.count),
                FindFirstRows{bricks.masks, Brick::words(), first_rows});
  before();
  parallel_for(label, LoopPolicy<Space, RowLoop<Brick>>{space, {bricks, first_rows, grid_stamp}}, f);
  wait(space);  // The kernel reads the buffer.
}

template <class Tree, class Space, class Functor>
void for_each_row(std::string_view label, const SparseGrid<Tree, Space>& grid, const Functor& f) {
  for_each_row<BrickOf<Tree>>(label, grid.space(), listed_bricks(grid), f, DoNothing{},
                              &grid.storage().arrays().status->version.stamp);
}

}  // namespace sporos::detail

// Loops that take the bricks as they lie in memory, for work that needs no coordinates. List order jumps about, unless
// the grid was just shrunk, and a processor then waits at the start of every brick.
#pragma once

#include <sporos/containers/traversal/active_policy.hpp>
#include <sporos/core/dispatch/loop_policy.hpp>
#include <sporos/core/dispatch/parallel.hpp>
#include <sporos/core/memory/owners.hpp>

namespace sporos::detail {

// A device does not mind the jumps, and a Dense leaf has no masks of its own to say which bricks are in use.
template <class Grid>
concept GainsByStorageOrder =
    Backend<typename Grid::execution_space>::group_is_one_thread && Topology<typename Grid::tree_type>::has_leaf_masks;

// Visits (1 or 0, Cell) as a loop of CellsAs::padded_cells does, but the cells have no coordinates.
template <class Tree>
struct StoredCells : BrickShape<BrickOf<Tree>> {
  using Brick = BrickOf<Tree>;
  using Arguments = Types<int, Cell<Tree>>;
  // With no coordinates, a run may span rows. Long ones mean fewer branches.
  static constexpr int lanes = largest_divisor(Brick::volume(), 32);

  const ListEntry* bricks = nullptr;  // Null to take every number.
  int64_t count;
  const uint64_t* masks;
  const Stamp* grid_stamp;
  // Unless the bricks are nearly empty, it is quicker to stream through their gaps than to jump them.
  bool is_thin;

  explicit StoredCells(GridStorage& grid)
      : count(grid.brick_bound()),
        masks(grid.arrays().masks[Topology<Tree>::leaf]),
        grid_stamp(&grid.arrays().status->version.stamp),
        is_thin(grid.active_count() < grid.snapshot().bricks.count * Brick::volume() / 32) {
    // Where most of the storage is free, the list is the shorter way.
    if (const List listed = grid.snapshot().bricks; listed.count < count / 2) {
      bricks = listed.entries;
      count = listed.count;
    }
  }

  const void* family() const { return BrickShape<Brick>::looks_ahead(count) ? grid_stamp : nullptr; }
  SPOROS_INLINE int64_t brick(int64_t n) const { return bricks != nullptr ? bricks[n].node : n; }

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    const int64_t first = brick(n) * Brick::volume();
    const uint64_t* mask = masks + brick(n) * Brick::words();
    if (!BrickMask<Brick>::load(mask).any()) return;
    const int64_t later = brick(BrickShape<Brick>::unit_ahead(n, count));
    group.template for_each_bit<Brick::volume(), lanes>(
        mask, is_thin,
        [&](int run, int lane, int is_active) SPOROS_ALWAYS_INLINE {
          visit(lane, is_active, Cell<Tree>(CellFrom::own_loop, first + int64_t{run} * lanes + lane, {}, {}));
        },
        [&](int w) SPOROS_ALWAYS_INLINE {
          group.prefetch(later * Brick::volume() + 64 * w, is_thin ? masks[later * Brick::words() + w] : ~uint64_t{0});
        });
  }
};

// Visits (a brick's number, the join of what `fold` adds for its cells). For groups of one thread.
template <class Tree, class Reducer, class Fold>
struct BrickTotals : StoredCells<Tree> {
  using Value = typename Reducer::value_type;
  using Arguments = Types<int64_t, Value>;

  Fold fold;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    Value by_lane[StoredCells<Tree>::lanes];
    for (Value& value : by_lane) Reducer::init(value);
    StoredCells<Tree>::unit(group, n, [&](int lane, int is_active, const Cell<Tree>& cell) SPOROS_ALWAYS_INLINE {
      fold(is_active, cell, by_lane[lane]);
    });
    join_pairwise<StoredCells<Tree>::lanes>([&](int into, int from)
                                                SPOROS_ALWAYS_INLINE { Reducer::join(by_lane[into], by_lane[from]); });
    visit(0, this->brick(n), by_lane[0]);
  }
};

template <class Value>
struct StoreTotal {
  Value* totals;

  SPOROS_INLINE void operator()(int64_t brick, const Value& total) const { totals[brick] = total; }
};

template <class Reducer>
struct JoinTotals {
  const typename Reducer::value_type* totals;
  const ListEntry* bricks;

  SPOROS_INLINE void operator()(int64_t n, typename Reducer::value_type& result) const {
    Reducer::join(result, totals[bricks[n].node]);
  }
};

// The bricks' totals are joined in list order, so the result does not depend on where they lie.
template <class Grid, class Fold, class Reducer>
void reduce_in_storage_order(std::string_view label, const Grid& grid, const Fold& fold, const Reducer& result) {
  using Tree = typename Grid::tree_type;
  using Value = typename Reducer::value_type;
  Buffer buffer(grid.space(), "sporos::brick_totals");
  auto* totals = buffer.room_for<Value>(grid.storage().brick_bound());
  parallel_for(label,
               with_loop(ActivePolicy(grid), BrickTotals<Tree, Reducer, Fold>{StoredCells<Tree>(grid.storage()), fold}),
               StoreTotal<Value>{totals});
  const List bricks = grid.storage().snapshot().bricks;
  parallel_reduce("sporos::join_bricks", RangePolicy(grid.space(), 0, bricks.count),
                  JoinTotals<Reducer>{totals, bricks.entries}, result);
}

}  // namespace sporos::detail

// What every loop over bricks shares: the list, and how far a host thread prefetches along it.
#pragma once

#include <sporos/containers/tree/brick_mask.hpp>
#include <sporos/containers/tree/topology.hpp>
#include <sporos/core/backends/host/thresholds.hpp>
#include <sporos/core/dispatch/loops.hpp>

namespace sporos::detail {

template <class Tree>
using MaskOf = BrickMask<BrickOf<Tree>>;

// A BrickList whose bricks are known to be of this type. Each function takes a place in the list.
template <class Brick>
struct ListedBricks : BrickList {
  SPOROS_INLINE Coord<Brick::rank> origin(int64_t n) const { return to_rank<Brick::rank>(entries[n].origin); }
  // The index of its first cell in every view.
  SPOROS_INLINE int64_t first_cell(int64_t n) const { return int64_t{entries[n].node} * Brick::volume(); }
  SPOROS_INLINE const uint64_t* words(int64_t n) const { return masks + n * Brick::words(); }
  SPOROS_INLINE BrickMask<Brick> mask(int64_t n) const { return BrickMask<Brick>::load(words(n)); }

  // Into an array of masks by brick number.
  SPOROS_INLINE void store(int64_t n, const BrickMask<Brick>& cells, uint64_t* by_number) const {
    static_for<Brick::words()>(
        [&](int w) { by_number[int64_t{entries[n].node} * Brick::words() + w] = cells.words[w]; });
  }
};

template <class Tree>
using BricksOf = ListedBricks<BrickOf<Tree>>;

// The grid's active bricks, until its topology next changes.
template <class Grid>
BricksOf<typename Grid::tree_type> listed_bricks(const Grid& grid) {
  return {grid.storage().snapshot().bricks};
}

// The shape of a loop whose units are bricks.
template <class Brick>
struct BrickShape : GroupShape {
  static constexpr int group_width = Brick::volume();
  static constexpr int unit_items = Brick::volume();
  static constexpr int lanes = Brick::run();
  static constexpr size_t scratch_bytes = 0;

  // Whether a host thread prefetches, and for which unit while it runs unit n.
  SPOROS_INLINE static bool looks_ahead(int64_t units) {
    return units > host::Thresholds::cached_cells / Brick::volume();
  }
  SPOROS_INLINE static int64_t unit_ahead(int64_t n, int64_t units) {
    return min(n + max(2, min(16, host::Thresholds::prefetched_cells / Brick::volume())), units - 1);
  }
};

// Such a loop over a list.
template <class Brick>
struct BrickLoop : BrickShape<Brick>, ListedBricks<Brick> {
  BrickLoop(const BrickList& list) : ListedBricks<Brick>{list} {}

  SPOROS_INLINE bool looks_ahead() const { return BrickShape<Brick>::looks_ahead(this->count); }
  SPOROS_INLINE int64_t unit_ahead(int64_t n) const { return BrickShape<Brick>::unit_ahead(n, this->count); }
};

// The values of a view, for the library's own use. Holding its handle tells the host's threads to prefetch them.
template <class T>
struct Prefetched {
  T* data = nullptr;
  Shared<FieldStorage> field;
};
template <>
struct Prefetched<void> {};

}  // namespace sporos::detail

// Taking cells out of a tree, and closing the gaps that they leave.
#pragma once

#include <sporos/core/memory/prefetch.hpp>

#include "../traversal/lists.hpp"

namespace sporos::detail {

// The cells that are going, for kernels over the bricks of the snapshot.
struct Removal {
  Snapshot snapshot;
  Selection selection;
  int leaf;
  int64_t words;
  int64_t brick_cells;

  SPOROS_INLINE int64_t brick_count() const { return snapshot.bricks.count; }
  SPOROS_INLINE uint32_t brick(int64_t n) const { return snapshot.bricks.entries[n].node; }

  // List order jumps about in memory, so a host thread prefetches for this brick while it works on brick n.
  SPOROS_INLINE int64_t ahead(int64_t n, int distance) const { return min(n + distance, brick_count() - 1); }
  SPOROS_INLINE void prefetch_selection(int64_t n) const {
    if (selection.level == leaf && brick(n) < selection.nodes) prefetch(selection.words + brick(n) * words);
  }

  // Word w of the mask of brick n's cells that go. Nodes that the predicate itself activated were never selected.
  SPOROS_INLINE uint64_t word(int64_t n, int64_t w) const {
    const uint64_t active = snapshot.bricks.masks[n * words + w];
    if (selection.level == leaf) return brick(n) < selection.nodes ? active & selection.words[brick(n) * words + w] : 0;
    for (int level = leaf - 1; level > selection.level; --level) n = snapshot.lists[level].entries[n].parent;
    const uint32_t node = snapshot.lists[selection.level].entries[n].node;
    return node < selection.nodes && selection.words[node] != 0 ? active : 0;
  }

  // Calls f with the index of each of brick n's cells that go.
  template <class F>
  SPOROS_INLINE void for_each_cell(int64_t n, const F& f) const {
    for (int64_t w = 0; w < words; ++w) {
      for (uint64_t left = word(n, w); left != 0; left &= left - 1)
        f(brick(n) * brick_cells + 64 * w + lowest_bit(left));
    }
  }
};

// Switches the cells off, and then, from the bricks up, each node that has nothing left. `flags` is a zero for each
// entry of each list, and one for the root.
void unlink_cells(const Nodes& nodes, const Lists& lists, const Removal& removal, int* flags);

// Renumbers the nodes of every pool from 1 in list order, which makes the lists stale. It changes nothing if it throws.
void compact(Nodes& nodes, const Lists& lists);

}  // namespace sporos::detail

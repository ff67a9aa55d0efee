// A tree as plain values, in the one form that the rest of the containers work on.
//
// In that form the last level, the leaf, is Dense or Bitmasked, is small, and is not the root. A node of the leaf
// level is a *brick*: the unit of lists, loops and stencil tiles. A user's tree that is not so gets one more level.
#pragma once

#include <sporos/containers/tree/coord.hpp>

namespace sporos::detail {

enum class LevelKind : std::uint8_t { dense, bitmasked, pointer, hash };

inline constexpr int max_depth = 9;
inline constexpr int max_brick_cells = 1024;

struct LevelShape {
  LevelKind kind = LevelKind::dense;
  bool column_major = false;
  int rank = 0;                         // 0 for a root written <>, until the tree is known.
  Coord<4> extents = Coord<4>::all(1);  // In children.
  Coord<4> span = Coord<4>::all(1);     // Of one child, in cells.

  SPOROS_INLINE constexpr bool allocates() const { return kind == LevelKind::pointer || kind == LevelKind::hash; }
  SPOROS_INLINE constexpr bool has_mask() const { return kind == LevelKind::pointer || kind == LevelKind::bitmasked; }
  SPOROS_INLINE constexpr int nth_fastest(int n) const { return column_major ? n : rank - 1 - n; }
  SPOROS_INLINE constexpr int64_t volume() const { return int64_t{extents[0]} * extents[1] * extents[2] * extents[3]; }
  SPOROS_INLINE constexpr int64_t words() const { return ceil_div(volume(), 64); }

  // Between a child's place in a node and its number there.
  SPOROS_INLINE constexpr uint32_t index(const Coord<4>& child) const {
    uint32_t number = 0;
    for (int n = rank - 1; n >= 0; --n) {
      number = number * static_cast<uint32_t>(extents[nth_fastest(n)]) + static_cast<uint32_t>(child[nth_fastest(n)]);
    }
    return number;
  }
  SPOROS_INLINE constexpr Coord<4> child(uint32_t number) const {
    Coord<4> place;
    const auto take = [&](int axis) SPOROS_ALWAYS_INLINE {
      const auto extent = static_cast<uint32_t>(extents[axis]);
      if (extent == 1) return;
      place[axis] = static_cast<int>(number % extent);
      number /= extent;
    };
    // With constant axes, the place stays in registers.
    column_major ? static_for<4>(take) : static_for<4>([&](int n) SPOROS_ALWAYS_INLINE { take(3 - n); });
    return place;
  }

  // Word w of the mask of the children that overlap the box, for the node whose first cell is `origin`.
  SPOROS_FUNCTION uint64_t overlap_word(const Coord<4>& origin, const Box<4>& box, int64_t w) const {
    const int bits = static_cast<int>(min<int64_t>(64, volume() - 64 * w));
    const Box<4> all{{}, extents};
    const Coord<4> first = floor_div(origin, span);
    const Box<4> inside = intersection(
        all, {children_before(box.lo, first), children_before(box.hi - Coord<4>::all(1), first) + Coord<4>::all(1)});
    if (inside == all) return low_bits(bits);
    uint64_t word = 0;
    const int axis = nth_fastest(0);
    for (int bit = 0; bit < bits;) {  // A row at a time.
      Coord<4> place = child(static_cast<uint32_t>(64 * w + bit));
      const int start = std::exchange(place[axis], inside.lo[axis]);
      const int length = min(extents[axis] - start, bits - bit);
      const int from = max(inside.lo[axis] - start, 0);
      const int to = min(inside.hi[axis] - start, length);
      if (from < to && inside.contains(place)) word |= low_bits(to - from) << (bit + from);
      bit += length;
    }
    return word;
  }

 private:
  // The place of the child that holds the cell, kept within one of the node so that nothing overflows.
  SPOROS_INLINE Coord<4> children_before(const Coord<4>& cell, const Coord<4>& first) const {
    return Coord<4>::from([&](int axis) {
      return max<int64_t>(-1, min<int64_t>(int64_t{floor_div(cell[axis], span[axis])} - first[axis], extents[axis]));
    });
  }
};

struct TreeShape {
  int rank = 0;
  int depth = 0;
  LevelShape levels[max_depth] = {};
  // The most cells that the user's root can hold on each axis; 0 where the domain decides.
  Coord<4> capacity = {};

  constexpr int leaf() const { return depth - 1; }

  // With no level that allocates, the root's children stand in for blocks, and all exist from the start.
  constexpr bool is_flat() const { return !levels[block_level()].allocates(); }
  constexpr int block_level() const {
    int level = leaf();
    while (level > 0 && !levels[level].allocates()) --level;
    return level;
  }
  // The deepest level that can switch a child off, or -1.
  constexpr int gate_level() const {
    int level = leaf();
    while (level >= 0 && levels[level].kind == LevelKind::dense) --level;
    return level;
  }
  constexpr int64_t bricks_per_block() const {
    int64_t bricks = 1;
    for (int level = block_level() + 1; level < leaf(); ++level) bricks *= levels[level].volume();
    return bricks;
  }
};

constexpr int largest_divisor(int n, int at_most) {
  int divisor = min(n, at_most);
  while (n % divisor != 0) --divisor;
  return divisor;
}

// The largest part of a level that is contiguous in memory and fits in a brick. A root may be padded to fit it.
constexpr Coord<4> brick_of(const LevelShape& level, bool may_pad) {
  Coord<4> brick = Coord<4>::all(1);
  for (int n = 0, room = max_brick_cells; n < level.rank; ++n) {
    const int axis = level.nth_fastest(n);
    const int extent = level.extents[axis];
    brick[axis] = largest_divisor(extent, room);
    if (brick[axis] == extent) {
      room /= extent;
      continue;
    }
    if (may_pad && 16 * brick[axis] < room) brick[axis] = room / 16;
    break;
  }
  return brick;
}

template <class... Levels>
constexpr TreeShape shape_of(const Levels&... given) {
  TreeShape tree{.depth = sizeof...(Levels), .levels = {given...}};
  ((tree.rank = max(tree.rank, given.rank)), ...);
  if (tree.levels[0].rank > 0) tree.capacity = (Coord<4>::all(1) * ... * given.extents);
  tree.levels[0].rank = tree.rank;

  LevelShape& last = tree.levels[tree.leaf()];
  if (last.allocates()) {
    tree.levels[tree.depth++] = {.rank = tree.rank};
  } else if (const Coord<4> brick = brick_of(last, tree.depth == 1); tree.depth == 1 || brick != last.extents) {
    tree.levels[tree.depth++] = {last.kind, last.column_major, tree.rank, brick};
    last.kind = LevelKind::dense;
    last.extents = floor_div(last.extents, brick);
  }
  for (int level = tree.leaf() - 1; level >= 0; --level) {
    tree.levels[level].span = tree.levels[level + 1].span * tree.levels[level + 1].extents;
  }
  return tree;
}

}  // namespace sporos::detail

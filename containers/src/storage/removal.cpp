#include "removal.hpp"

#include <sporos/core/dispatch/library_launch.hpp>

#include <algorithm>
#include <cstring>

namespace sporos::detail {
namespace {

// Where the parents of one level's listed children keep them.
struct Parents {
  LevelShape level;
  const ListEntry* entries;  // Null for the root.
  ListEntry root;
  uint64_t* masks;
  uint32_t* links;

  Parents(const Nodes& nodes, const Lists& lists, int l)
      : level(nodes.shape.levels[l]),
        entries(l > 0 ? lists.snapshot().lists[l - 1].entries : nullptr),
        root(lists.root()),
        masks(nodes.arrays.masks[l]),
        links(nodes.arrays.children[l]) {}

  SPOROS_INLINE const ListEntry& of(const ListEntry& child) const {
    return entries != nullptr ? entries[child.parent] : root;
  }
  SPOROS_INLINE uint32_t index(const ListEntry& child) const {
    return level.index(floor_div(child.origin, level.span) - floor_div(of(child).origin, level.span));
  }
  SPOROS_INLINE uint32_t& link(const ListEntry& child) const {
    return links[of(child).node * level.volume() + index(child)];
  }
  SPOROS_INLINE void clear_bit(const ListEntry& child) const {
    clear_bits(masks + of(child).node * level.words() + index(child) / 64, uint64_t{1} << index(child) % 64);
  }
};

struct ClearCells {
  Removal removal;
  uint64_t* masks;  // Null for a Dense leaf, whose cells go only with a node above.
  int* keeps_cells;
  int* changed;

  SPOROS_FUNCTION void operator()(int64_t n) const {
    removal.prefetch_selection(removal.ahead(n, 16));
    if (masks != nullptr) prefetch_to_write(masks + removal.brick(removal.ahead(n, 16)) * removal.words);
    for (int64_t w = 0; w < removal.words; ++w) {
      const uint64_t going = removal.word(n, w);
      if (going != removal.snapshot.bricks.masks[n * removal.words + w]) keeps_cells[n] = 1;
      if (going == 0 || masks == nullptr) continue;
      masks[removal.brick(n) * removal.words + w] &= ~going;
      raise_flag(changed);
    }
  }
};

struct ClearChildren {
  Parents parents;
  const ListEntry* children;
  const int* child_keeps_cells;
  int* parent_keeps_cells;
  NodeSupply supply;
  HashEntry* hash_entries;
  uint32_t* root_slots;  // Null below the root.
  int* changed;

  SPOROS_FUNCTION void operator()(int64_t n) const {
    const ListEntry& child = children[n];
    const LevelKind kind = parents.level.kind;
    if (child_keeps_cells[n] != 0) return raise_flag(parent_keeps_cells + child.parent);
    if (kind == LevelKind::dense) return;
    if (parents.level.has_mask()) parents.clear_bit(child);
    if (kind == LevelKind::pointer) parents.link(child) = 0;
    if (kind == LevelKind::hash) hash_entries[child.node] = {};
    if (root_slots != nullptr) root_slots[child.node] = 0;
    if (parents.level.allocates()) supply.give_back(child.node);
    raise_flag(changed);
  }
};

// Copies the same slice of each listed node to a packed array, or from there to the nodes from 1 on.
struct MoveSlices {
  static constexpr size_t piece_bytes = 256;

  const ListEntry* entries;  // Null on the way back.
  char* slices;              // That of node 0.
  char* packed;
  size_t node_bytes;
  size_t slice_bytes;

  SPOROS_INLINE size_t pieces() const { return ceil_div(slice_bytes, piece_bytes); }

  SPOROS_FUNCTION void operator()(int64_t i) const {
    const size_t n = static_cast<size_t>(i) / pieces();
    const size_t offset = static_cast<size_t>(i) % pieces() * piece_bytes;
    char* own = slices + (entries != nullptr ? entries[n].node : n + 1) * node_bytes + offset;
    char* copy = packed + n * slice_bytes + offset;
    memcpy(entries != nullptr ? copy : own, entries != nullptr ? own : copy, min(piece_bytes, slice_bytes - offset));
  }
};

// A large array moves a slice of its nodes at a time, so that a grid which fills the memory can be shrunk.
size_t slice_bytes(const Column& column, int64_t nodes) {
  constexpr size_t cheap_bytes = size_t{16} << 20;
  const size_t cheap = cheap_bytes / static_cast<size_t>(std::max<int64_t>(nodes, 1)) / 64 * 64;
  return std::min(column.node_bytes(), std::max(cheap, round_up(column.node_bytes() / 32 + 1, 8)));
}

// Node n + 1 gets what the n-th of the list had.
void put_in_order(AnySpace space, const Column& column, const List& list, char* packed) {
  const size_t bytes = column.node_bytes();
  const size_t step = slice_bytes(column, list.count);
  for (size_t first = 0; first < bytes; first += step) {
    MoveSlices move{list.entries, column.as<char>() + first, packed, bytes, std::min(step, bytes - first)};
    const int64_t pieces = list.count * static_cast<int64_t>(move.pieces());
    launch(parallel_for, "sporos::compact::gather", space, pieces, move);
    move.entries = nullptr;
    launch(parallel_for, "sporos::compact::store", space, pieces, move);
  }
}

struct Renumber {
  Parents parents;
  const ListEntry* children;

  SPOROS_FUNCTION void operator()(int64_t n) const { parents.link(children[n]) = static_cast<uint32_t>(n + 1); }
};

}  // namespace

void unlink_cells(const Nodes& nodes, const Lists& lists, const Removal& removal, int* flags) {
  const GridArrays& arrays = nodes.arrays;
  int* changed = &arrays.status->changed;
  launch(parallel_for, "sporos::remove::cells", nodes.space, removal.brick_count(),
         ClearCells{removal, arrays.masks[removal.leaf], flags, changed});
  for (int level = removal.leaf - 1; level >= 0; --level) {
    const List children = lists.snapshot().lists[level];
    launch(parallel_for, "sporos::remove::nodes", nodes.space, children.count,
           ClearChildren{{nodes, lists, level},
                         children.entries,
                         flags,
                         flags + children.count,
                         arrays.nodes[level],
                         arrays.hash.entries,
                         level == 0 ? arrays.root_slots : nullptr,
                         changed});
    flags += children.count;
  }
}

void compact(Nodes& nodes, const Lists& lists) {
  const AnySpace space = nodes.space;
  size_t largest = 0;
  for (int level = 0; level < nodes.shape.leaf(); ++level) {
    if (!nodes.shape.levels[level].allocates()) continue;
    const Pool& pool = *nodes.child_pool(level);
    for (const Column* column : pool.columns())
      largest = std::max(largest, slice_bytes(*column, pool.used()) * static_cast<size_t>(pool.used()));
  }
  Buffer gathered(space, nodes.label + "::compaction");
  gathered.allocate(largest);

  // From the bottom up, so that a level's links are rewritten while its own nodes still have their listed numbers.
  for (int level = nodes.shape.leaf() - 1; level >= 0; --level) {
    if (!nodes.shape.levels[level].allocates()) continue;
    Pool& pool = *nodes.child_pool(level);
    const List children = lists.snapshot().lists[level];
    for (const Column* column : pool.columns()) {
      put_in_order(space, *column, children, gathered.as<char>());
      column->reset(column == nodes.order(level) ? 0 : children.count + 1, pool.highest() + 1);
    }
    if (nodes.shape.levels[level].kind == LevelKind::pointer) {
      launch(parallel_for, "sporos::compact::links", space, children.count,
             Renumber{{nodes, lists, level}, children.entries});
    }
    pool.note_compacted();
  }
  nodes.rehash();
  runtime(space).wait(space);
}

}  // namespace sporos::detail

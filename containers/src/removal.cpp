#include "removal.hpp"

#include <sporos/core/detail/library_launch.hpp>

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
    for (int64_t w = 0; w < removal.words; ++w) {
      const uint64_t going = removal.word(n, w);
      if (going != removal.snapshot.masks[n * removal.words + w]) keeps_cells[n] = 1;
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
  int* changed;

  SPOROS_FUNCTION void operator()(int64_t n) const {
    const ListEntry& child = children[n];
    const LevelKind kind = parents.level.kind;
    if (child_keeps_cells[n] != 0) return raise_flag(parent_keeps_cells + child.parent);
    if (kind == LevelKind::dense) return;
    if (parents.level.has_mask()) parents.clear_bit(child);
    if (kind == LevelKind::pointer) parents.link(child) = 0;
    if (kind == LevelKind::hash) hash_entries[child.node] = {};
    if (parents.level.allocates()) supply.give_back(child.node);
    raise_flag(changed);
  }
};

struct GatherNodes {
  static constexpr size_t piece_bytes = 256;

  const ListEntry* entries;
  const char* from;
  char* to;
  size_t node_bytes;

  SPOROS_FUNCTION void operator()(int64_t i) const {
    const size_t pieces = ceil_div(node_bytes, piece_bytes);
    const size_t n = static_cast<size_t>(i) / pieces;
    const size_t offset = static_cast<size_t>(i) % pieces * piece_bytes;
    memcpy(to + n * node_bytes + offset, from + entries[n].node * node_bytes + offset,
           min(piece_bytes, node_bytes - offset));
  }
};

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
      largest = std::max(largest, column->node_bytes() * static_cast<size_t>(pool.used()));
  }
  Buffer gathered(space, nodes.label + "::compaction");
  gathered.allocate(largest);

  // From the bottom up, so that a level's links are rewritten while its own nodes still have their listed numbers.
  for (int level = nodes.shape.leaf() - 1; level >= 0; --level) {
    if (!nodes.shape.levels[level].allocates()) continue;
    Pool& pool = *nodes.child_pool(level);
    const List children = lists.snapshot().lists[level];
    for (const Column* column : pool.columns()) {
      const size_t bytes = column->node_bytes();
      const auto pieces = children.count * static_cast<int64_t>(ceil_div(bytes, GatherNodes::piece_bytes));
      launch(parallel_for, "sporos::compact::gather", space, pieces,
             GatherNodes{children.entries, column->as<char>(), gathered.as<char>(), bytes});
      runtime(space).copy(space, column->as<char>() + bytes, gathered.as<char>(),
                          bytes * static_cast<size_t>(children.count));
      column->reset(column == nodes.order(level) ? 0 : children.count + 1, pool.highest() + 1);
    }
    if (nodes.shape.levels[level].kind == LevelKind::pointer) {
      launch(parallel_for, "sporos::compact::links", space, children.count,
             Renumber{{nodes, lists, level}, children.entries});
    }
    pool.shrink_to_used();
  }
  nodes.rehash();
  runtime(space).wait(space);
}

}  // namespace sporos::detail

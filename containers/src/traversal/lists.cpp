#include "lists.hpp"

#include <sporos/containers/tree/enclose.hpp>
#include <sporos/core/dispatch/library_launch.hpp>
#include <sporos/core/memory/sort.hpp>
#include <sporos/core/tools/tools.hpp>

#include <bit>

namespace sporos::detail {
namespace {

// The active children of the listed nodes of one level.
struct ActiveChildren {
  LevelShape level;
  const ListEntry* parents;  // Null for the root.
  ListEntry root;
  const uint64_t* masks;
  Box<4> domain;
  int64_t words = level.words();

  SPOROS_INLINE const ListEntry& parent(int64_t n) const { return parents != nullptr ? parents[n] : root; }

  SPOROS_INLINE uint64_t word(int64_t n, int64_t w) const {
    return masks != nullptr ? masks[parent(n).node * words + w] : level.overlap_word(parent(n).origin, domain, w);
  }
};

struct CountChildren {
  ActiveChildren active;

  SPOROS_FUNCTION void operator()(int64_t i, int64_t& count) const {
    count += popcount(active.word(i / active.words, i % active.words));
  }
};

struct WriteChildren {
  ActiveChildren active;
  const uint32_t* links;
  uint32_t first_number;
  ListEntry* entries;
  int cuts;  // An item is one of 2^cuts pieces of a word.

  SPOROS_FUNCTION void operator()(int64_t i, int64_t& position, bool is_final) const {
    const int64_t n = (i >> cuts) / active.words;
    const int64_t w = (i >> cuts) % active.words;
    const int piece_bits = 64 >> cuts;
    const uint64_t word = active.word(n, w) & low_bits(piece_bits) << (i & ((1 << cuts) - 1)) * piece_bits;
    ListEntry* next = entries + position;
    position += popcount(word);
    if (!is_final) return;
    const ListEntry& parent = active.parent(n);
    for (uint64_t left = word; left != 0; left &= left - 1) {
      const auto index = static_cast<uint32_t>(64 * w + lowest_bit(left));
      const int64_t slot = parent.node * active.level.volume() + index;
      *next++ = {parent.origin + active.level.child(index) * active.level.span,
                 links != nullptr ? links[slot] : static_cast<uint32_t>(slot) + first_number, static_cast<uint32_t>(n)};
    }
  }
};

struct CopyMasks {
  ActiveChildren active;
  uint64_t* copies;
  int64_t count;

  SPOROS_FUNCTION void operator()(int64_t n, int64_t& cells) const {
    const int64_t later = min(n + 16, count - 1);
    if (active.masks != nullptr) prefetch(active.masks + active.parents[later].node * active.words);
    prefetch_to_write(copies + later * active.words);
    for (int64_t w = 0; w < active.words; ++w) cells += popcount(copies[n * active.words + w] = active.word(n, w));
  }
};

struct CopyWords {
  ActiveChildren active;
  uint64_t* copies;

  SPOROS_FUNCTION void operator()(int64_t i) const { copies[i] = active.word(i / active.words, i % active.words); }
};

struct CountBits {
  const uint64_t* words;

  SPOROS_FUNCTION void operator()(int64_t i, int64_t& count) const { count += popcount(words[i]); }
};

struct EncloseCells : Enclose {
  LevelShape leaf;
  const ListEntry* bricks;
  const uint64_t* masks;

  SPOROS_FUNCTION void operator()(int64_t n, Box<4>& box) const {
    const Coord<4> origin = bricks[n].origin;
    if (box.encloses({origin, origin + leaf.extents})) return;
    for (int64_t w = 0; w < leaf.words(); ++w) {
      for (uint64_t left = masks[n * leaf.words() + w]; left != 0; left &= left - 1) {
        add(box, origin + leaf.child(static_cast<uint32_t>(64 * w + lowest_bit(left))));
      }
    }
  }
};

struct EncloseKeys : Enclose {
  const HashEntry* entries;

  SPOROS_FUNCTION void operator()(int64_t n, Box<4>& box) const {
    if (entries[n + 1].is_used()) add(box, entries[n + 1].key());
  }
};

struct CollectEntries {
  const HashEntry* entries;
  uint64_t* nodes;

  SPOROS_FUNCTION void operator()(int64_t n, int64_t& position, bool is_final) const {
    if (!entries[n + 1].is_used()) return;
    if (is_final) nodes[position] = static_cast<uint64_t>(n + 1);
    ++position;
  }
};

struct KeysOnAxis {
  const HashEntry* entries;
  SortArrays arrays;
  int axis;
  int lowest;

  SPOROS_FUNCTION void operator()(int64_t n) const {
    arrays.keys[n] = static_cast<uint32_t>(entries[arrays.values[n]].key()[axis] - lowest);
  }
};

struct WriteEntries {
  const HashEntry* table;
  const uint64_t* nodes;
  Coord<4> span;
  ListEntry* entries;

  SPOROS_FUNCTION void operator()(int64_t n) const {
    entries[n] = {table[nodes[n]].key() * span, static_cast<uint32_t>(nodes[n]), 0};
  }
};

struct CollectSlots {
  const uint32_t* slots;
  SortArrays arrays;

  SPOROS_FUNCTION void operator()(int64_t n, int64_t& position, bool is_final) const {
    if (slots[n + 1] == 0) return;
    if (is_final) {
      arrays.keys[position] = slots[n + 1] - 1;
      arrays.values[position] = static_cast<uint64_t>(n + 1);
    }
    ++position;
  }
};

struct WriteSlots {
  LevelShape level;
  Coord<4> origin;
  SortArrays arrays;
  ListEntry* entries;

  SPOROS_FUNCTION void operator()(int64_t n) const {
    entries[n] = {origin + level.child(arrays.keys[n]) * level.span, static_cast<uint32_t>(arrays.values[n]), 0};
  }
};

}  // namespace

Lists::Lists(const Nodes& nodes)
    : nodes_(nodes),
      masks_(nodes.space, nodes.label + "::list_masks"),
      sort_space_(nodes.space, nodes.label + "::list_sort") {
  for (int level = 0; level < nodes.shape.leaf(); ++level) entries_.emplace_back(nodes.space, nodes.label + "::list");
}

void Lists::generate() {
  const tools::Region region("sporos::generate_lists");
  snapshot_.lists[0] = nodes_.shape.levels[0].kind == LevelKind::hash ? list_hash_root()
                       : nodes_.root_is_nearly_empty()                ? list_root_slots()
                                                                      : expand(0);
  for (int level = 1; level < nodes_.shape.leaf(); ++level) snapshot_.lists[level] = expand(level);
  snapshot_.bricks = {snapshot_.lists[nodes_.shape.leaf() - 1], nullptr};
  copy_masks();
}

List Lists::expand(int level) {
  const LevelShape& shape = nodes_.shape.levels[level];
  const List parents = level > 0 ? snapshot_.lists[level - 1] : List{nullptr, 1};
  const ActiveChildren active{shape, parents.entries, root(), nodes_.arrays.masks[level], nodes_.arrays.domain};
  const int64_t words = parents.count * shape.words();
  int64_t count = 0;
  if (shape.allocates()) {
    count = nodes_.child_pool(level)->used();
  } else {
    launch(parallel_reduce, "sporos::lists::count", nodes_.space, words, CountChildren{active}, count);
  }
  auto* entries = entries_[static_cast<size_t>(level)].room_for<ListEntry>(count);
  const uint32_t first_number = level == 0 && nodes_.shape.is_flat() ? 1 : 0;
  // A device has threads to spare, and one that wrote a whole word's children would keep the rest waiting.
  int cuts = 0;
  while (!nodes_.space.on_host() && cuts < 6 && words << cuts < concurrency(nodes_.space)) ++cuts;
  launch(parallel_scan, "sporos::lists::write", nodes_.space, words << cuts,
         WriteChildren{active, nodes_.arrays.children[level], first_number, entries, cuts});
  return {entries, count};
}

// Sorted by coordinate, as another root's children would be, so that the order of insertion leaves no trace.
List Lists::list_hash_root() {
  const AnySpace space = nodes_.space;
  const LevelShape& shape = nodes_.shape.levels[0];
  const HashEntry* table = nodes_.arrays.hash.entries;
  const int64_t count = nodes_.child_pool(0)->used();
  const int64_t highest = nodes_.child_pool(0)->highest();
  if (count == 0) return {};

  SortArrays arrays = sort_arrays(sort_space_, count);
  Box<4> keys;
  launch(parallel_reduce, "sporos::lists::key_range", space, highest, EncloseKeys{{}, table}, keys);
  launch(parallel_scan, "sporos::lists::collect", space, highest, CollectEntries{table, arrays.values});
  for (int n = 0; n < shape.rank; ++n) {
    const int axis = shape.nth_fastest(n);
    launch(parallel_for, "sporos::lists::keys", space, count, KeysOnAxis{table, arrays, axis, keys.lo[axis]});
    runtime(space).sort(space, arrays, count,
                        static_cast<int>(std::bit_width(static_cast<uint32_t>(keys.hi[axis] - 1 - keys.lo[axis]))));
  }
  auto* entries = entries_[0].room_for<ListEntry>(count);
  launch(parallel_for, "sporos::lists::write", space, count, WriteEntries{table, arrays.values, shape.span, entries});
  return {entries, count};
}

List Lists::list_root_slots() {
  const AnySpace space = nodes_.space;
  const LevelShape& shape = nodes_.shape.levels[0];
  const Pool& pool = *nodes_.child_pool(0);
  SortArrays arrays = sort_arrays(sort_space_, pool.used());
  launch(parallel_scan, "sporos::lists::collect", space, pool.highest(),
         CollectSlots{nodes_.arrays.root_slots, arrays});
  runtime(space).sort(space, arrays, pool.used(),
                      static_cast<int>(std::bit_width(static_cast<uint64_t>(shape.volume() - 1))));
  auto* entries = entries_[0].room_for<ListEntry>(pool.used());
  launch(parallel_for, "sporos::lists::write", space, pool.used(), WriteSlots{shape, root().origin, arrays, entries});
  return {entries, pool.used()};
}

void Lists::copy_masks() {
  const int leaf = nodes_.shape.leaf();
  const List bricks = snapshot_.bricks;
  const ActiveChildren active{
      nodes_.shape.levels[leaf], bricks.entries, {}, nodes_.arrays.masks[leaf], nodes_.arrays.domain};
  auto* copies = masks_.room_for<uint64_t>(bricks.count * active.words);
  snapshot_.bricks.masks = copies;
  active_count_.reset();
  // The host counts the cells as it goes. A device's count would cost a wait, and so is left until someone asks.
  if (nodes_.space.on_host()) {
    launch(parallel_reduce, "sporos::lists::masks", nodes_.space, bricks.count, CopyMasks{active, copies, bricks.count},
           active_count_.emplace());
  } else {
    launch(parallel_for, "sporos::lists::masks", nodes_.space, bricks.count * active.words, CopyWords{active, copies});
    if (runtime(nodes_.space).has_many_instances()) wait(nodes_.space);  // Another grid's kernels may read the lists.
  }
}

int64_t Lists::active_count() {
  if (active_count_) return *active_count_;
  int64_t count = 0;
  launch(parallel_reduce, "sporos::lists::count_cells", nodes_.space,
         snapshot_.bricks.count * nodes_.shape.levels[nodes_.shape.leaf()].words(), CountBits{snapshot_.bricks.masks},
         count);
  return active_count_.emplace(count);
}

Box<4> Lists::bounding_box() const {
  const int leaf = nodes_.shape.leaf();
  const List bricks = snapshot_.bricks;
  Box<4> box;
  launch(parallel_reduce, "sporos::bounding_box", nodes_.space, bricks.count,
         EncloseCells{{}, nodes_.shape.levels[leaf], bricks.entries, snapshot_.bricks.masks}, box);
  return box.empty() ? Box<4>{} : box;
}

size_t Lists::bytes() const {
  size_t total = masks_.bytes() + sort_space_.bytes();
  for (const Buffer& buffer : entries_) total += buffer.bytes();
  return total;
}

void Lists::release() {
  snapshot_ = {};
  masks_.allocate(0);
  sort_space_.allocate(0);
  for (Buffer& buffer : entries_) buffer.allocate(0);
}

}  // namespace sporos::detail

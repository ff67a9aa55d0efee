// Activating a list of coordinates with few atomics.
#pragma once

#include <sporos/containers/traversal/activation.hpp>

namespace sporos::detail {

// A call takes a stretch of the list. It collects bits in a cache of mask words, and sets a word in the tree only when
// it is evicted. Cells in scan order then share an atomic, and shuffled ones have their word prefetched.
template <class Grid, class Coords>
struct ActivateListed {
  using Tree = typename Grid::tree_type;
  using Point = Coord<Tree::rank>;
  using Brick = BrickOf<Tree>;
  static constexpr int overlapped = Backend<typename Grid::execution_space>::Thresholds::overlapped_items;
  static constexpr unsigned cache_words = overlapped == 1 ? 1 : 512;
  static constexpr int stretch = overlapped == 1 ? 1 : 1 << 14;

  Activator<Tree> tree;
  Coords coords;

  SPOROS_INLINE void operator()(int64_t n) const {
    Word cache[cache_words];
    const Box<Tree::rank> domain = tree.domain;
    const int64_t end = min((n + 1) * stretch, static_cast<int64_t>(coords.size()));
    for (int64_t i = n * stretch; i < end;) {
      prefetch(&coords(min(i + 256, end - 1)));
      const Point c = coords(i++);
      if (!domain.contains(c)) [[unlikely]] {
        tree.activate_outside(c);
        continue;
      }
      const Point first = c - Brick::remainder(c);
      const auto bit = static_cast<unsigned>(Brick::index(c - first));
      Word& word = cache[hash_of(Brick::quotient(c), bit / 64) % cache_words];
      if (word.number != bit / 64 || word.first != first) replace(word, first, bit / 64);
      // The cells that follow along the row, in the same word and in the domain, need no lookup.
      const int most = min(min(first[row_axis] + Brick::extents()[row_axis], domain.hi[row_axis]) - c[row_axis],
                           static_cast<int>(min<int64_t>(64 - bit % 64, end - i + 1)));
      int length = 1;
      for (; length < most && follows(coords(i), c, length); ++i) ++length;
      word.bits |= low_bits(length) << bit % 64;
    }
    for (const Word& word : cache) store(word);
  }

 private:
  static constexpr int row_axis = Brick::row_axis();

  SPOROS_INLINE static bool follows(const Point& later, const Point& c, int distance) {
    int differences = 0;
    static_for<Tree::rank>([&](int axis) SPOROS_ALWAYS_INLINE {
      differences |= later[axis] ^ (c[axis] + (axis == row_axis ? distance : 0));
    });
    return differences == 0;
  }

  struct Word {
    Point first;  // Of its brick.
    unsigned number = ~0U;
    uint32_t brick = 0;
    uint64_t bits = 0;
  };

  // The bricks of one row get neighbouring places.
  SPOROS_INLINE static unsigned hash_of(const Point& place, unsigned hash) {
    static_for<Tree::rank>([&](int axis)
                               SPOROS_ALWAYS_INLINE { hash = hash * 149 + static_cast<unsigned>(place[axis]); });
    return hash;
  }

  SPOROS_INLINE void store(const Word& word) const {
    if (word.brick != 0) tree.activate_word(word.brick, static_cast<int>(word.number), word.bits);
  }

  SPOROS_INLINE void replace(Word& word, const Point& first, unsigned number) const {
    store(word);
    word = {first, number, tree.make_brick(first), 0};
    tree.prefetch_mask(word.brick, static_cast<int>(number));
  }
};

}  // namespace sporos::detail

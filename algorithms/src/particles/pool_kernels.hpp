// The kernels that move particles out of their homes and into new ones. See particle_storage.hpp for the words.
#pragma once

#include <sporos/algorithms/particles/particle_storage.hpp>
#include <sporos/containers/tree/enclose.hpp>

namespace sporos::detail {

// A *slot* counts lanes through the table of chunks.
template <class Word>
struct WordPool {
  Word* pool;
  Word* arrivals;
  int64_t words;
  int lane_bits;

  SPOROS_INLINE Word* at(const ChunkEntry* chunks, int64_t slot) const {
    return pool + (chunks[slot >> lane_bits].number * words << lane_bits) + (slot & (lanes() - 1));
  }
  SPOROS_INLINE int64_t lanes() const { return int64_t{1} << lane_bits; }
  SPOROS_INLINE void copy(Word* to, int64_t to_step, const Word* from, int64_t from_step) const {
    for (int64_t w = 0; w < words; ++w) __builtin_memcpy(to + w * to_step, from + w * from_step, sizeof(Word));
  }
};

// The particles that leave, and how many leave before each chunk.
struct Departures {
  const uint32_t* leaving;
  int64_t* before;

  SPOROS_FUNCTION void operator()(int64_t chunk, int64_t& position, bool is_final) const {
    if (is_final && chunk == 0) before[0] = 0;
    position += popcount(leaving[chunk]);
    if (is_final) before[chunk + 1] = position;
  }

  SPOROS_INLINE int64_t from(const Home& home, int lane_bits) const {
    return before[home.first_chunk + ((home.size - 1) >> lane_bits) + 1] - before[home.first_chunk];
  }
};

// Notes the slots that they leave, and copies them to the arrivals unless those are null.
template <class Word>
struct TakeOut {
  WordPool<Word> pool;
  const ChunkEntry* chunks;
  Departures departures;
  int64_t* holes;

  SPOROS_FUNCTION void operator()(int64_t chunk) const {
    int64_t n = departures.before[chunk];
    for (uint32_t left = departures.leaving[chunk]; left != 0; left &= left - 1, ++n) {
      holes[n] = (chunk << pool.lane_bits) + lowest_bit(left);
      if (pool.arrivals != nullptr)
        pool.copy(pool.arrivals + n * pool.words, 1, pool.at(chunks, holes[n]), pool.lanes());
    }
  }
};

// A home that k particles leave gives up its last k slots. Item n stands for one of those: it moves whoever stays
// there to a hole, and leaves zeros.
template <class Word>
struct FillHoles {
  WordPool<Word> pool;
  ParticleTable table;
  Departures departures;
  const int64_t* holes;

  SPOROS_FUNCTION void operator()(int64_t n) const {
    const Home& home = table.homes[table.chunks[holes[n] >> pool.lane_bits].home];
    const int64_t first = departures.before[home.first_chunk];
    const int64_t end = (home.first_chunk << pool.lane_bits) + home.size - departures.from(home, pool.lane_bits);
    const int64_t slot = end + n - first;
    Word* given_up = pool.at(table.chunks, slot);
    if ((departures.leaving[slot >> pool.lane_bits] >> (slot & (pool.lanes() - 1)) & 1) == 0) {
      const int64_t hole = holes[n - (leaving_before(slot) - leaving_before(end))];
      pool.copy(pool.at(table.chunks, hole), pool.lanes(), given_up, pool.lanes());
    }
    for (int64_t w = 0; w < pool.words; ++w) given_up[w * pool.lanes()] = 0;
  }

  SPOROS_INLINE int64_t leaving_before(int64_t slot) const {
    const int64_t chunk = slot >> pool.lane_bits;
    return departures.before[chunk] +
           popcount(departures.leaving[chunk] & low_bits(static_cast<int>(slot & (pool.lanes() - 1))));
  }
};

// Frees the chunks that the homes no longer need, and drops the homes that are empty.
struct ShrinkHomes {
  struct Counts {
    int64_t homes, freed;

    SPOROS_INLINE void operator+=(const Counts& other) { *this = {homes + other.homes, freed + other.freed}; }
  };

  ParticleTable table;
  Departures departures;
  int lane_bits;
  Home* kept;
  uint32_t* freed;

  SPOROS_FUNCTION void operator()(int64_t n, Counts& before, bool is_final) const {
    Home home = table.homes[n];
    const int64_t had = ((home.size - 1) >> lane_bits) + 1;
    home.size -= departures.from(home, lane_bits);
    const int64_t needs = ((home.size - 1) >> lane_bits) + 1;
    if (is_final) {
      if (home.size > 0) kept[before.homes] = home;
      for (int64_t k = needs; k < had; ++k) freed[before.freed + k - needs] = table.chunks[home.first_chunk + k].number;
    }
    before += {home.size > 0 ? 1 : 0, had - needs};
  }
};

// The items that are sorted by brick: the homes, and then the arrivals.
struct Items {
  const Home* homes;
  int64_t home_count;
  const Coord<4>* arrival_bricks;

  SPOROS_INLINE const Coord<4>& brick(uint64_t item) const {
    return is_home(item) ? homes[item].brick : arrival_bricks[item - static_cast<uint64_t>(home_count)];
  }
  SPOROS_INLINE bool is_home(uint64_t item) const { return item < static_cast<uint64_t>(home_count); }
};

struct EncloseItems : Enclose {
  Items items;

  SPOROS_FUNCTION void operator()(int64_t n, Box<4>& box) const { add(box, items.brick(static_cast<uint64_t>(n))); }
};

// As many axes as fit in one key. Those with no weight are left out.
struct WriteKeys {
  Items items;
  SortArrays arrays;
  bool is_first_pass;
  Coord<4> lowest;
  uint32_t weights[4];

  SPOROS_FUNCTION void operator()(int64_t n) const {
    if (is_first_pass) arrays.values[n] = static_cast<uint64_t>(n);
    const Coord<4>& brick = items.brick(arrays.values[n]);
    uint32_t key = 0;
    static_for<4>([&](int axis) {
      key += (static_cast<uint32_t>(brick[axis]) - static_cast<uint32_t>(lowest[axis])) * weights[axis];
    });
    arrays.keys[n] = key;
  }
};

// Each stretch of sorted items with one brick is a new home. The old one, if there is one, comes first in it.
struct FindHomes {
  Items items;
  const uint64_t* sorted;
  int64_t count;
  int64_t* first_items;
  uint32_t* home_of_item;

  SPOROS_FUNCTION void operator()(int64_t n, int64_t& homes, bool is_final) const {
    const bool is_first = n == 0 || items.brick(sorted[n - 1]) != items.brick(sorted[n]);
    if (is_final && is_first) first_items[homes] = n;
    homes += is_first ? 1 : 0;
    if (is_final) home_of_item[n] = static_cast<uint32_t>(homes - 1);
    if (is_final && n + 1 == count) first_items[homes] = count;
  }
};

// Writes the new tables. A home keeps its chunks, and takes more from the stack of free ones or the pool's end.
struct WriteHomes {
  struct Counts {
    int64_t particles, chunks, fresh_chunks, bins;

    SPOROS_INLINE void operator+=(const Counts& other) {
      *this = {particles + other.particles, chunks + other.chunks, fresh_chunks + other.fresh_chunks,
               bins + other.bins};
    }
  };

  Items items;
  const uint64_t* sorted;
  const int64_t* first_items;
  const ChunkEntry* old_chunks;
  const uint32_t* free_chunks;
  int64_t free_count;
  int64_t pool_chunks;
  ParticleLayout layout;
  Home* homes;
  ChunkEntry* chunks;
  Bin* bins;

  SPOROS_FUNCTION void operator()(int64_t n, Counts& before, bool is_final) const {
    const uint64_t first = sorted[first_items[n]];
    const Home old = items.is_home(first) ? items.homes[first] : Home{items.brick(first), 0, 0, 0};
    const int64_t size = old.size + first_items[n + 1] - first_items[n] - (items.is_home(first) ? 1 : 0);
    const int64_t had = ceil_div(old.size, layout.chunk_items);
    const int64_t needs = ceil_div(size, layout.chunk_items);
    const Counts own{size, needs, needs - had, ceil_div(size, layout.bin_items)};
    if (is_final) {
      homes[n] = {old.brick, before.chunks, before.particles, size};
      for (int64_t k = 0; k < needs; ++k) {
        chunks[before.chunks + k] = {
            k < had ? old_chunks[old.first_chunk + k].number : fresh_chunk(before.fresh_chunks + k - had),
            static_cast<uint32_t>(n), part(size, k, layout.chunk_items)};
      }
      for (int64_t k = 0; k < own.bins; ++k) {
        bins[before.bins + k] = {old.brick * layout.brick_extents,
                                 before.chunks + k * (layout.bin_items / layout.chunk_items),
                                 part(size, k, layout.bin_items)};
      }
    }
    before += own;
  }

  SPOROS_INLINE uint32_t fresh_chunk(int64_t k) const {
    return k < free_count ? free_chunks[free_count - 1 - k] : static_cast<uint32_t>(pool_chunks + k - free_count);
  }
  SPOROS_INLINE static int part(int64_t size, int64_t k, int most) {
    return static_cast<int>(min<int64_t>(most, size - k * most));
  }
};

// Puts each arrival at the end of its home.
template <class Word>
struct PutIn {
  WordPool<Word> pool;
  ParticleTable table;
  Items items;
  const uint64_t* sorted;
  const int64_t* first_items;
  const uint32_t* home_of_item;

  SPOROS_FUNCTION void operator()(int64_t n) const {
    if (items.is_home(sorted[n])) return;
    const Home& home = table.homes[home_of_item[n]];
    const int64_t slot = (home.first_chunk << pool.lane_bits) + home.size - (first_items[home_of_item[n] + 1] - n);
    const int64_t arrival = static_cast<int64_t>(sorted[n]) - items.home_count;
    pool.copy(pool.at(table.chunks, slot), pool.lanes(), pool.arrivals + arrival * pool.words, 1);
  }
};

struct AllLeave {
  const ChunkEntry* chunks;
  uint32_t* leaving;

  SPOROS_FUNCTION void operator()(int64_t n) const { leaving[n] = static_cast<uint32_t>(low_bits(chunks[n].size)); }
};

}  // namespace sporos::detail

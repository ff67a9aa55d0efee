// The table of a Hash<> root.
//
// An entry that finds its bucket taken hangs below the entry there, by further bits of its hash. So a kernel can add
// any number of entries without moving one, at a depth that grows only with their logarithm. Between kernels the
// table is rebuilt with enough buckets to make it flat again.
#pragma once

#include <sporos/containers/tree/coord.hpp>
#include <sporos/core/memory/atomics.hpp>

namespace sporos::detail {

struct HashEntry {
  // With each sign bit flipped, so that an entry of zeros is free and matches no coordinate.
  Coord<4> stored_key;
  uint32_t below[4];

  SPOROS_INLINE static Coord<4> flip(const Coord<4>& key) {
    return Coord<4>::from([&](int axis) { return key[axis] ^ INT32_MIN; });
  }
  SPOROS_INLINE bool is_used() const { return stored_key[0] != 0; }
  SPOROS_INLINE Coord<4> key() const { return flip(stored_key); }
};

struct HashTable {
  // A link that one thread is filling.
  static constexpr uint32_t busy = UINT32_MAX;

  uint32_t* buckets = nullptr;
  HashEntry* entries = nullptr;  // By node.
  const int* bucket_bits = nullptr;

  // The node with this key, or 0.
  SPOROS_INLINE uint32_t find(const Coord<4>& key) const {
    uint64_t hash = hash_of(key);
    for (const uint32_t* link = bucket(hash);;) {
      const uint32_t node = load_published(link);
      if (node == 0 || node == busy) return 0;
      if (entries[node].stored_key == HashEntry::flip(key)) return node;
      link = next_link(node, hash);
    }
  }

  // The node with this key. If there is none, one thread calls make(), which returns a node that has the key, or 0.
  // None does while is_hopeless() holds.
  template <class Make, class IsHopeless>
  SPOROS_INLINE uint32_t find_or_insert(const Coord<4>& key, const Make& make, const IsHopeless& is_hopeless) const {
    uint64_t hash = hash_of(key);
    for (uint32_t* link = bucket(hash);;) {
      const uint32_t node = load_acquire(link);
      if (node == 0 && is_hopeless()) return 0;
      if (node == 0 && atomic_compare_exchange(link, 0, busy) == 0) {
        const uint32_t made = make();
        store_release(link, made);
        return made;
      }
      if (node == 0 || node == busy) {
        pause();
      } else if (entries[node].stored_key == HashEntry::flip(key)) {
        return node;
      } else {
        link = next_link(node, hash);
      }
    }
  }

 private:
  SPOROS_INLINE static uint64_t hash_of(const Coord<4>& key) {
    const auto part = [&](int axis) { return uint64_t{static_cast<uint32_t>(key[axis])}; };
    uint64_t hash = part(0) * 0x9E3779B97F4A7C15 + part(1) * 0xC2B2AE3D27D4EB4F + part(2) * 0x165667B19E3779F9 +
                    part(3) * 0xD6E8FEB86659FD93;
    hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15;
    return hash ^ hash >> 32;
  }

  SPOROS_INLINE uint32_t* bucket(uint64_t hash) const { return buckets + (hash >> (64 - *bucket_bits)); }

  SPOROS_INLINE uint32_t* next_link(uint32_t node, uint64_t& hash) const {
    uint32_t* link = &entries[node].below[hash & 3];
    hash = hash >> 2 | hash << 62;
    return link;
  }
};

}  // namespace sporos::detail

// Switching cells on, from any number of threads.
#pragma once

#include <sporos/containers/tree/topology.hpp>
#include <sporos/core/memory/prefetch.hpp>

namespace sporos::detail {

template <class Tree>
class Activator : public Topology<Tree> {
  using Base = Topology<Tree>;
  using Base::leaf;
  using typename Base::Point;

 public:
  Activator() = default;
  explicit Activator(GridStorage& grid)
      : Base(grid.arrays()),
        root_slots_(grid.arrays().root_slots),
        changed_(&grid.arrays().status->changed),
        faults_(&grid, &grid.arrays().status->fault) {
    for (int level = 0; level < leaf; ++level) nodes_[level] = grid.arrays().nodes[level];
  }

  SPOROS_INLINE Cell<Tree> activate(const Point& c) const {
    if (!this->domain.contains(c)) [[unlikely]] {
      return activate_outside(c);
    }
    return activate_in(make_brick(c), c);
  }

  // Takes an image, and reports any other coordinate.
  [[gnu::noinline, gnu::cold]] SPOROS_FUNCTION Cell<Tree> activate_outside(Point c) const {
    if (const Point own = this->wrap(c); this->domain.contains(own)) return activate_in(make_brick(own), own);
    const Coord<4> given = to_rank<4>(c);
    faults_.report(outside_domain, given[0], given[1], given[2], given[3]);
    return activate_in(0, c);
  }

  // Reports a particle whose footprint around this cell is not.
  [[gnu::noinline]] SPOROS_FUNCTION void report_particle(int64_t particle, Coord<4> c) const {
    faults_.report(particle_outside_domain, c[0], c[1], c[2], c[3], particle);
  }

  // Activates the ancestors of the brick that holds c, which must overlap the domain. Returns 0 if nodes ran out.
  template <int L = 0>
  SPOROS_INLINE uint32_t make_brick(const Point& c, uint32_t node = 0) const {
    if constexpr (L == leaf) {
      return node;
    } else if constexpr (Level<Tree, L>::kind == LevelKind::hash) {
      uint32_t child = this->hash.find(Base::root_key(c));
      if (child == 0) child = insert_in_root(Base::root_key(c));
      return child == 0 ? 0 : make_brick<L + 1>(c, child);
    } else {
      const uint32_t index = this->template child_index<L>(c);
      uint32_t child = this->template child<L>(node, index);
      if constexpr (Level<Tree, L>::kind == LevelKind::bitmasked) {
        set_bits(this->template mask_word<L>(node, index), uint64_t{1} << index % 64);
      } else if constexpr (Level<Tree, L>::kind == LevelKind::pointer) {
        if (child == 0) [[unlikely]] {
          child = allocate(L, this->children[L] + Base::template slot<L>(node, index),
                           this->template mask_word<L>(node, index), index % 64);
          if (child == 0) return 0;
        }
      }
      return make_brick<L + 1>(c, child);
    }
  }

  // For a host thread that will soon activate cells in this word of the brick's mask.
  SPOROS_INLINE void prefetch_mask([[maybe_unused]] uint32_t brick, [[maybe_unused]] int w = 0) const {
    if constexpr (Base::has_leaf_masks) prefetch_to_write(this->template mask_word<leaf>(brick, 0) + w);
  }

  // For a brick from make_brick, and cells in the domain.
  SPOROS_INLINE void activate_word(uint32_t brick, int w, uint64_t cells) const {
    if constexpr (Base::has_leaf_masks) set_bits(this->template mask_word<leaf>(brick, 0) + w, cells);
  }

  // The same for a whole mask that holds the brick's own, where no other thread uses that. It needs no atomics.
  SPOROS_INLINE void activate_alone([[maybe_unused]] uint32_t brick, [[maybe_unused]] const uint64_t* cells) const {
    if constexpr (Base::has_leaf_masks) {
      uint64_t* words = this->template mask_word<leaf>(brick, 0);
      uint64_t added = 0;
      static_for<Base::Brick::words()>([&](int w) SPOROS_ALWAYS_INLINE { added |= cells[w] ^ words[w]; });
      static_for<Base::Brick::words()>([&](int w) SPOROS_ALWAYS_INLINE { words[w] = cells[w]; });
      if (added != 0) raise_flag(changed_);
    }
  }

  SPOROS_INLINE Cell<Tree> activate_in(uint32_t brick, const Point& c) const {
    if (brick == 0) return {CellFrom::nowhere, 0, c, {}};
    const uint32_t index = Base::template child_index<leaf>(c);
    activate_word(brick, static_cast<int>(index / 64), uint64_t{1} << index % 64);
    return {CellFrom::lookup, Base::template slot<leaf>(brick, index), c, *this->stamp};
  }

 private:
  // Tests first: most activations find their bit set, and a read does not take the cache line from other threads.
  SPOROS_INLINE void set_bits(uint64_t* word, uint64_t bits) const {
    if ((load_published(word) & bits) == bits) return;
    fetch_or(word, bits);
    raise_flag(changed_);
  }

  // The thread that sets the child's bit allocates it and the others wait, so no node is ever wasted.
  [[gnu::noinline]] SPOROS_FUNCTION uint32_t allocate(int level, uint32_t* link, uint64_t* word,
                                                      uint32_t position) const {
    const uint64_t bit = uint64_t{1} << position;
    for (;; pause()) {
      if (const uint32_t child = load_acquire(link); child != 0) return child;
      if ((load_relaxed(word) & bit) != 0) continue;
      if (nodes_[level].supply.has_run_out()) return report_shortage(level);
      if ((fetch_or(word, bit) & bit) != 0) continue;
      const uint32_t child = take_node(level);
      if (child == 0) {
        clear_bits(word, bit);
      } else {
        if (level == 0 && root_slots_ != nullptr)
          root_slots_[child] = static_cast<uint32_t>(link - this->children[0]) + 1;
        store_release(link, child);
      }
      return child;
    }
  }

  [[gnu::noinline]] SPOROS_FUNCTION uint32_t insert_in_root(Coord<4> key) const {
    const uint32_t found = this->hash.find_or_insert(
        key,
        [&] {
          const uint32_t node = take_node(0);
          if (node != 0) this->hash.entries[node].stored_key = HashEntry::flip(key);
          return node;
        },
        [&] { return nodes_[0].supply.has_run_out(); });
    return found != 0 ? found : report_shortage(0);
  }

  SPOROS_INLINE uint32_t take_node(int level) const {
    const uint32_t node = nodes_[level].take();
    if (node == 0) return report_shortage(level);
    raise_flag(changed_);
    return node;
  }

  // Returns node 0.
  SPOROS_INLINE uint32_t report_shortage(int level) const {
    faults_.report(out_of_nodes, level, load_published(&nodes_[level].supply.counts->capacity));
    return 0;
  }

  NodeSupply nodes_[leaf];
  uint32_t* root_slots_ = nullptr;
  int* changed_ = nullptr;
  FaultReporter faults_;
};

// A device's grid has no copy on the host.
template <class Space>
SPOROS_INLINE void require_accessible() {
  if constexpr (!HostExecutionSpace<Space>) {
    SPOROS_ON_HOST(throw_error("host code used the cells of a grid that lives on a device; do it in a kernel");)
  }
}

}  // namespace sporos::detail

// The memory of a tree: the pools of its nodes, and their masks and links.
#pragma once

#include <sporos/containers/storage/storage.hpp>

#include "pool.hpp"

#include <deque>
#include <optional>

namespace sporos::detail {

// A pool's node holds everything down to the next level that allocates, so each level's nodes belong to one pool, a
// fixed number to each of its nodes. The levels down to the first that allocates have a pool of node 0 alone.
class Nodes {
 public:
  // Throws DomainError or CapacityError.
  Nodes(AnySpace space, std::string_view label, const TreeShape& shape, const Box<4>* domain, unsigned periodic_axes);

  const AnySpace space;
  const std::string label;
  // With the root's extents taken from the domain.
  TreeShape shape;
  GridArrays arrays;

  // The pool that the level's children come from, or null if they are part of the level's own nodes.
  Pool* child_pool(int level) const { return child_pools_[level]; }
  Pool& blocks() const { return *child_pools_[shape.block_level()]; }
  // Every node of the level has a number below this.
  int64_t node_bound(int level) const { return (owners_[level]->highest() + 1) * per_owner_[level]; }
  const Column* order(int level) const { return orders_[level]; }
  size_t bytes() const;
  // Whether the root's children are found more quickly by their root_slots than by its mask.
  bool root_is_nearly_empty() const {
    return arrays.root_slots != nullptr && child_pools_[0]->highest() < shape.levels[0].words() / 8;
  }

  // Takes in the counts that kernels left.
  void settle(const GridStatus& status);
  // Links a Hash<> root's entries afresh, with the right number of buckets for them.
  void rehash();
  // Removes every node, and returns every array of the pools to its empty state.
  void clear(Fills& fills, bool cells_are_reset);

 private:
  void fit_root(const Box<4>* domain);
  void add_level(int level);
  Pool& add_pool(int level);
  void size_buckets();

  Buffer status_;
  std::deque<Pool> pools_;
  std::deque<Column> columns_;
  Pool* child_pools_[max_depth] = {};
  Pool* owners_[max_depth] = {};
  int64_t per_owner_[max_depth] = {};
  const Column* orders_[max_depth] = {};
  std::optional<Arena> buckets_;
  int bucket_bits_ = 0;
};

}  // namespace sporos::detail

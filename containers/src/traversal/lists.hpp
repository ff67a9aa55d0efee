// The lists of a tree's active elements. Each level's list is made from the one above, by counting the children in each
// word of each node's mask, scanning the counts, and writing the children out in order.
#pragma once

#include "../storage/nodes.hpp"

#include <deque>
#include <optional>

namespace sporos::detail {

class Lists {
 public:
  explicit Lists(const Nodes& nodes);

  void generate();
  const Snapshot& snapshot() const { return snapshot_; }
  // What the root's list has for a parent.
  ListEntry root() const { return {nodes_.arrays.root_first * nodes_.shape.levels[0].span, 0, 0}; }

  int64_t active_count();
  Box<4> bounding_box() const;
  size_t bytes() const;
  void release();

 private:
  List expand(int level);
  List list_hash_root();
  List list_root_slots();
  void copy_masks();

  const Nodes& nodes_;
  Snapshot snapshot_;
  std::optional<int64_t> active_count_;
  std::deque<Buffer> entries_;
  Buffer masks_;
  Buffer sort_space_;
};

}  // namespace sporos::detail

// Nodes of one kind, each with a part in several arrays that grow together.
#pragma once

#include <sporos/core/memory/owners.hpp>
#include <sporos/core/memory/supply.hpp>

#include <mutex>
#include <string>
#include <vector>

namespace sporos::detail {

class Column;

// Nodes are numbered from 1; every array also has a node 0. A node that has been freed is in its empty state.
class Pool final : public Supplier {
 public:
  // `counts` is null for a pool that always has `max_nodes`. A node will take about `node_bytes`, with its values.
  // Growth leaves `upkeep_bytes` free for each node, so that a grid which has run out can still be listed and pruned.
  Pool(AnySpace space, SupplyCounts* counts, int64_t max_nodes, size_t node_bytes, size_t upkeep_bytes = 0);

  Supply supply() { return {counts_, this}; }
  int64_t max_nodes() const { return max_nodes_; }
  int64_t limit() const { return limit_; }
  int64_t capacity() const { return committed_ < limit_ ? committed_ : limit_; }
  // As of the last settle().
  int64_t used() const { return used_; }
  // No node above this has been used since the last reset.
  int64_t highest() const { return highest_; }
  size_t bytes() const;
  size_t bytes_per_node() const;
  // As Arena::obstacle.
  std::string obstacle() const;
  const std::vector<Column*>& columns() const { return columns_; }

  // Each returns false if the limit or the memory does not allow it.
  bool reserve(int64_t nodes);
  bool grow_in_kernel(int64_t nodes) override;
  bool grow_for_retry();
  void warm_ahead(int64_t place) override;
  void prepare(int64_t first, int64_t last) const override;

  void set_limit(int64_t nodes);
  // Between kernels, with the supply's count. A device gets headroom for its next kernel.
  void settle(int64_t taken);
  // Returns every node to its empty state, and keeps the memory.
  void reset(Fills& fills, bool cells_are_reset = false);
  // A column with this much for each node is about to be added, and no kernel has used the pool since settle().
  void trim_headroom(size_t more_bytes);
  // The nodes in use are now the first used().
  void note_compacted() { highest_ = used_; }
  // After that, gives back the memory of the others.
  void shrink_to_used();

 private:
  friend class Column;

  // How many nodes a device keeps ready for its next kernel.
  int64_t headroom(size_t more_bytes = 0) const;
  bool grow(int64_t nodes);
  void prefault(int64_t first, int64_t last) const;
  // Between kernels.
  bool grow_and_prepare(int64_t nodes);
  void set_prepared(int64_t nodes);
  void write(int64_t* count, int64_t value) const;

  AnySpace space_;
  SupplyCounts* counts_;
  int64_t max_nodes_;
  int64_t limit_;
  size_t usual_node_bytes_;
  size_t upkeep_bytes_;
  int64_t committed_ = 0;
  int64_t reserved_ = 0;
  int64_t used_ = 0;
  int64_t highest_ = 0;
  int64_t prepared_ = 0;
  int64_t warm_ = 0;
  // Once growth fails in a kernel, it must not succeed for a later place: the places in between would be lost.
  bool exhausted_ = false;
  std::vector<Column*> columns_;
  std::mutex mutex_;
};

// One of a pool's arrays: `items` for each node.
class Column {
 public:
  enum class Role : std::uint8_t {
    plain,
    // A field's cells.
    cells,
    // Its owner, not the pool, returns it to the empty state.
    self_clearing
  };

  // `empty_item` is null for zeros. Throws CapacityError.
  Column(Pool& pool, const std::string& label, int64_t items, size_t item_bytes, Role role = Role::plain,
         const void* empty_item = nullptr);
  Column(const Column&) = delete;
  Column& operator=(const Column&) = delete;
  ~Column();

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(arena_.data() + front_bytes_);
  }
  size_t item_bytes() const { return empty_item_.size(); }
  size_t node_bytes() const { return saturating_product(static_cast<size_t>(items_), item_bytes()); }
  const void* empty_item() const { return empty_item_.data(); }

  // Nodes `first` up to `last`.
  void reset(int64_t first, int64_t last) const;

 private:
  friend class Pool;

  size_t bytes_for(int64_t nodes) const;
  // New memory is zeroed already.
  void prepare(int64_t first, int64_t last) const;

  Pool& pool_;
  int64_t items_;
  Role role_;
  std::vector<char> empty_item_;
  size_t front_bytes_;
  Arena arena_;
};

}  // namespace sporos::detail

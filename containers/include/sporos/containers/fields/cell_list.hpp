// A growable list in each cell of a grid.
#pragma once

#include <sporos/containers/fields/sparse_grid.hpp>
#include <sporos/containers/storage/list_storage.hpp>

namespace sporos {

template <class T, class Grid>
class CellList {
  static_assert(std::is_trivially_copyable_v<T>, "a CellList's items must be trivially copyable");
  using Cell = typename Grid::Cell;

 public:
  using value_type = T;

  CellList() = default;
  CellList(std::string_view label, const Grid& grid)
      : storage_(detail::ListStorage::create(grid.shared_storage(), label, unit_bytes)),
        heads_(storage_->heads()),
        chunks_(storage_->chunks()),
        grid_stamp_(&grid.storage().arrays().status->version.stamp),
        appended_(&grid.storage().arrays().status->appended),
        faults_(&grid.storage(), &grid.storage().arrays().status->fault) {}

  // Safe from any number of threads. Returns the item's position, or -1 for a false cell or when memory has run out.
  SPOROS_FUNCTION int64_t append(const Cell& cell, const T& value) const {
    if (!cell) return -1;
    detail::ListHead& head = head_of(cell);
    if constexpr (!HostExecutionSpace<typename Grid::execution_space>) detail::raise_flag(appended_);
    const int64_t position = atomic_fetch_add(&head.size, 1);
    T* item =
        position >= detail::ChunkPool::max_size ? nullptr : locate(head, position, [&](uint32_t* link, int size_class) {
          const uint32_t chunk = detail::load_acquire(link);
          return chunk != 0 && chunk != busy ? chunk : allocate(link, size_class);
        });
    if (item != nullptr) {
      __builtin_memcpy(static_cast<void*>(item), &value, sizeof(T));
      return position;
    }
    // Every later position fails too, so the size ends up counting exactly the items that were stored.
    atomic_add(&head.size, UINT32_MAX);
    faults_.report(detail::out_of_list_items, position);
    return -1;
  }

  SPOROS_INLINE int64_t size(const Cell& cell) const { return cell ? head_of(cell).size : 0; }

  SPOROS_INLINE T& operator()(const Cell& cell, int64_t position) const {
    detail::require(cell && position >= 0 && position < detail::load_relaxed(&head_of(cell).size),
                    "a CellList has no item at that position");
    return *locate(head_of(cell), position,
                   [](const uint32_t* link, int /*size_class*/) { return detail::load_published(link); });
  }

  // Makes room for this many items in this many cells. A device needs it for more than its headroom: it cannot grow a
  // list inside a kernel.
  void reserve(int64_t items, int64_t cells) const {
    // A list has less than twice the room that it needs, in at most one chunk for each 4 items and one more.
    const double chunks = static_cast<double>(cells) + static_cast<double>(items) / 4;
    const double bytes = (2.0 * static_cast<double>(items) + 4.0 * static_cast<double>(cells)) * sizeof(T);
    const double units = bytes / unit_bytes + chunks * (1.0 + static_cast<double>(item_offset) / unit_bytes);
    detail::storage_of(storage_).reserve(static_cast<int64_t>(detail::min(units, 1e18)));
  }

  // Empties every list, and leaves the cells active.
  void clear() const { detail::storage_of(storage_).clear(); }
  std::string label() const { return detail::storage_of(storage_).label(); }

 private:
  static constexpr uint32_t busy = UINT32_MAX;
  static constexpr size_t unit_bytes = alignof(T) > 16 ? alignof(T) : 16;
  static constexpr size_t item_offset = alignof(T) > sizeof(uint32_t) ? alignof(T) : sizeof(uint32_t);

  SPOROS_INLINE detail::ListHead& head_of(const Cell& cell) const {
    detail::require_accessible<typename Grid::execution_space>();
    return heads_[cell.index(grid_stamp_)];
  }

  // Walks the chain with follow(link, size_class). Null if it ends early.
  template <class Follow>
  SPOROS_INLINE T* locate(detail::ListHead& head, int64_t position, const Follow& follow) const {
    uint32_t* link = &head.first_chunk;
    for (int size_class = 0;; ++size_class) {
      const uint32_t chunk = follow(link, size_class);
      if (chunk == 0) return nullptr;
      const int64_t capacity = detail::ChunkPool::first_capacity << size_class;
      if (position < capacity) return reinterpret_cast<T*>(chunks_.start(chunk) + item_offset) + position;
      position -= capacity;
      link = chunks_.link(chunk);
    }
  }

  [[gnu::noinline]] SPOROS_FUNCTION uint32_t allocate(uint32_t* link, int size_class) const {
    const size_t bytes = item_offset + static_cast<size_t>(detail::ChunkPool::first_capacity << size_class) * sizeof(T);
    for (;; detail::pause()) {
      const bool is_hopeless = chunks_.has_none(size_class);  // First: the link may be filled just before.
      const uint32_t seen = detail::load_acquire(link);
      if (seen != busy && (seen != 0 || is_hopeless)) return seen;
      if (seen == busy || atomic_compare_exchange(link, 0, busy) != 0) continue;
      const uint32_t chunk = chunks_.take(size_class, static_cast<int64_t>(detail::ceil_div(bytes, unit_bytes)));
      detail::store_release(link, chunk);
      return chunk;
    }
  }

  detail::Shared<detail::ListStorage> storage_;
  detail::ListHead* heads_ = nullptr;
  detail::ChunkPool chunks_;
  const detail::Stamp* grid_stamp_ = &detail::no_stamp;
  int* appended_ = nullptr;
  detail::FaultReporter faults_;
};

}  // namespace sporos

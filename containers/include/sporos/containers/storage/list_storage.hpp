// The memory behind a CellList.
//
// A cell's items are in a chain of chunks, each twice as large as the one before, so none ever moves. ChunkPool are
// measured in units; unit 0 begins no chunk, which makes 0 the null link.
#pragma once

#include <sporos/containers/storage/storage.hpp>

namespace sporos::detail {

struct ListHead {
  uint32_t size;
  uint32_t first_chunk;
};

struct ChunkStatus {
  static constexpr int size_classes = 29;

  SupplyCounts counts;
  // ChunkPool of removed cells, chained by their links. A kernel only adds to these or only takes from them.
  uint32_t free_chunks[size_classes];
};

struct ChunkPool {
  static constexpr int64_t first_capacity = 4;
  static constexpr int64_t max_size = first_capacity * ((int64_t{1} << ChunkStatus::size_classes) - 1);

  char* memory = nullptr;
  size_t unit_bytes = 0;
  ChunkStatus* status = nullptr;
  Supply supply;

  // A chunk begins with the link to the next.
  SPOROS_INLINE char* start(uint32_t chunk) const { return memory + chunk * unit_bytes; }
  SPOROS_INLINE uint32_t* link(uint32_t chunk) const { return reinterpret_cast<uint32_t*>(start(chunk)); }

  SPOROS_INLINE bool has_none(int size_class) const {
    return supply.has_run_out() && load_acquire(&status->free_chunks[size_class]) == 0;
  }

  // A chunk with a null link, or 0.
  SPOROS_FUNCTION uint32_t take(int size_class, int64_t units) const {
    uint32_t* top = &status->free_chunks[size_class];
    uint32_t chunk = load_relaxed(top);
    while (chunk != 0) {
      const uint32_t seen = atomic_compare_exchange(top, chunk, load_relaxed(link(chunk)));
      if (seen == chunk) break;
      chunk = seen;
    }
    if (chunk == 0) chunk = static_cast<uint32_t>(supply.take(units) + 1);
    if (chunk != 0) store_release(link(chunk), 0);
    return chunk;
  }

  SPOROS_FUNCTION void give_back(int size_class, uint32_t chunk) const {
    atomic_update(&status->free_chunks[size_class], [&](uint32_t top) {
      *link(chunk) = top;
      return chunk;
    });
  }
};

class ListStorage : public Counted {
 public:
  static Shared<ListStorage> create(const Shared<GridStorage>& grid, std::string_view label, size_t unit_bytes);

  virtual const std::string& label() const = 0;
  virtual ListHead* heads() const = 0;
  virtual const ChunkPool& chunks() const = 0;
  virtual void reserve(int64_t units) = 0;
  virtual void clear() = 0;
};

}  // namespace sporos::detail

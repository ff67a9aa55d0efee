// The memory behind Particles. It knows a particle only as so many words, so it is compiled once.
//
// Particles lie in *chunks*, which have one plane of neighbouring lanes for each word. The particles of one brick are a
// *home*, and fill a list of chunks with no gaps. A particle that leaves is replaced by one from its home's end, and
// waits with any new ones among the *arrivals*. Sorting those few is all that it takes to have every particle in the
// right home again. On a device that waits until some particle has *strayed* beyond a slack around its brick. Nothing
// in the order depends on threads, or on the grid's active cells.
#pragma once

#include <sporos/algorithms/particles/patches.hpp>
#include <sporos/core/memory/flag.hpp>

#include <span>
#include <utility>

namespace sporos::detail {

struct Home {
  Coord<4> brick;  // Counted in bricks.
  int64_t first_chunk;
  int64_t first_particle;
  int64_t size;
};

struct ChunkEntry {
  uint32_t number;  // Its place in the pool.
  uint32_t home;
  int size;
};

// What kernels see. A Bin's items are entries of `chunks`.
struct ParticleTable {
  char* pool = nullptr;
  const ChunkEntry* chunks = nullptr;
  const Home* homes = nullptr;  // In the order of their coordinates.
  const Bin* bins = nullptr;
  int64_t chunk_count = 0;
  int64_t home_count = 0;
  int64_t bin_count = 0;
};

struct ParticleLayout {
  size_t particle_bytes;
  size_t word_bytes;
  int chunk_items;
  int bin_items;
  Coord<4> brick_extents;
};

class ParticleStorage final : public Counted {
 public:
  // Throws Error unless the cell size is positive, and it and its reciprocal are below `largest`.
  ParticleStorage(const Shared<GridStorage>& grid, std::string_view label, double cell_size, double largest,
                  const ParticleLayout& layout);

  // Room for more arrivals, which count once they are added.
  void* room_for_arrivals(int64_t count);
  void add_arrivals(int64_t count);
  const void* arrivals() const { return arrivals_.data(); }
  int64_t arrival_count() const { return arrival_count_; }

  // Whether the table is good. If not, the caller sets the brick of each arrival, and calls settle.
  bool is_settled() const { return is_settled_; }
  Coord<4>* arrival_bricks() { return arrival_bricks_.room_for<Coord<4>>(arrival_count_); }
  void settle();
  const ParticleTable& table() const { return table_; }

  // The caller sets a bit for each particle that is to go, in a word for each chunk of the table, and calls evict.
  uint32_t* leaving() { return leaving_.room_for<uint32_t>(table_.chunk_count); }
  // They become arrivals, or else are dropped.
  void evict(bool keeps_them);
  // If most of the pool is unused, makes every particle an arrival and gives the pool back.
  void shrink();

  // For a kernel that raises the flag where it may have made `surveyed` untrue.
  Flag::Handle start_watch() {
    is_watching_ = true;
    return moved_.handle();
  }
  // For a kernel that must do nothing if one has.
  Flag::Handle watch() const { return moved_.handle(); }
  // Empties `surveyed` if one has, and says so. It waits for those kernels, unless the caller has.
  bool end_watch(bool has_waited = false);

  // Whether enough particles have arrived, since it last said so, to be worth ordering each bin by cell.
  bool needs_ordering();

  // Throws DomainError for a particle at this position, with what its nodes must be inside.
  [[noreturn]] void throw_lost(std::string_view kernel, int64_t particle, std::span<const double> position,
                               bool needs_nodes) const;

  const Shared<GridStorage>& grid() const { return grid_; }
  const std::string& label() const { return label_; }
  double cell_size() const { return cell_size_; }
  int64_t size() const { return housed_ + arrival_count_; }
  size_t bytes() const;
  Patches& patches() { return patches_; }

  // A box of half cells that holds every particle, none of which has strayed. Empty if that is not known.
  Box<4> surveyed;

 private:
  void grow(Arena& arena, int64_t count, size_t item_bytes) const;
  SortArrays sort_homes_and_arrivals();
  template <class F>
  void with_pool(const F& f) const;

  Shared<GridStorage> grid_;
  std::string label_;
  double cell_size_;
  ParticleLayout layout_;

  Arena pool_;
  Arena free_chunks_;  // A stack of their numbers.
  Arena arrivals_;
  int64_t pool_chunks_ = 0;
  int64_t free_count_ = 0;
  int64_t arrival_count_ = 0;
  int64_t housed_ = 0;
  int64_t unordered_ = 0;

  // Each table is made anew from the one in use, so a failure leaves that whole.
  Buffer homes_[2];
  Buffer chunks_[2];
  Buffer bins_;
  ParticleTable table_;
  bool is_settled_ = true;

  Buffer leaving_;
  Buffer arrival_bricks_;
  Buffer sort_space_;
  Buffer places_;
  Patches patches_;
  Flag moved_;
  bool is_watching_ = false;
};

}  // namespace sporos::detail

// Where the sums of a transfer to the grid wait to be merged.
//
// Particles are grouped in *bins*: those of one brick, or some of them where it is crowded. A bin adds into a tile of
// its own, and stores the part that it reached as a *patch*. Each brick then sums the patches that cover it, in a fixed
// order. So nothing is atomic, and the number of threads cannot change a bit.
#pragma once

#include <sporos/containers/storage/storage.hpp>
#include <sporos/core/memory/owners.hpp>

namespace sporos::detail {

// One unit of work. The bins of a brick follow each other.
struct Bin {
  Coord<4> origin;
  int64_t first_item;
  int size;
};

struct BinRange {
  int64_t first;
  int64_t last;
};

struct Patch {
  Box<4> cells;  // Counted from the first cell of its bin's brick.
  uint32_t brick;
  int64_t first_value;
};

// On a periodic grid, the part of a patch that lands in one brick.
struct Piece {
  int64_t bin;
  Box<4> cells;       // As the patch counts them.
  Coord<4> lands_at;  // The first of them, in the domain.
};

// What kernels see.
struct PatchTable {
  const Patch* patches = nullptr;           // By bin.
  const BinRange* bins_of_brick = nullptr;  // By brick number, up to brick_bound.
  int64_t brick_bound = 0;
  int64_t cells = 0;
  // If there are pieces, a brick's range is one of `piece_order`.
  const Piece* pieces = nullptr;
  const uint64_t* piece_order = nullptr;
};

class Patches {
 public:
  Patches(AnySpace space, const std::string& label);

  // The caller sets each one's cells and brick, and then calls finish.
  Patch* start(int64_t bins) { return patches_.room_for<Patch>(bins); }
  void finish(GridStorage& grid, int64_t bins);

  // After that on a periodic grid. The caller sets each piece's brick as its key, and its number as its value.
  std::pair<int64_t, SortArrays> cut(GridStorage& grid, const Bin* bins, int64_t count, const Coord<4>& brick);
  void sort_pieces(GridStorage& grid, SortArrays arrays, int64_t count);

  const PatchTable& table() const { return table_; }
  // Room for the length of one call.
  char* workspace(size_t bytes) { return workspace_.room_for<char>(static_cast<int64_t>(bytes)); }
  size_t bytes() const {
    return patches_.bytes() + bins_of_brick_.bytes() + workspace_.bytes() + pieces_.bytes() + piece_order_.bytes();
  }

 private:
  Buffer patches_;
  Buffer bins_of_brick_;
  Buffer workspace_;
  Buffer pieces_;
  Buffer piece_order_;
  PatchTable table_;
};

}  // namespace sporos::detail

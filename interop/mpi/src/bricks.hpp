// Sets of cells on the host, brick by brick. The ranks work out who needs what on these.
#pragma once

#include <sporos/containers/storage/storage.hpp>
#include <sporos/core/memory/owners.hpp>
#include <sporos/mpi/detail/communicator.hpp>

#include <array>
#include <map>

namespace sporos::detail {

struct Mask {
  std::array<uint64_t, max_brick_cells / 64> words = {};

  Mask operator&(const Mask& other) const;
  Mask& operator|=(const Mask& other);
  Mask without(const Mask& other) const;
  int count() const;
  bool any() const { return words != Mask().words; }
};

struct Brick {
  Coord<4> origin;
  Mask cells;
  // Its number on this rank, and its place in this rank's list, where it has them.
  uint32_t node = 0;
  uint32_t position = 0;
};

using Bricks = std::vector<Brick>;
using BricksByRank = std::vector<Bricks>;
using MasksByOrigin = std::map<Coord<4>, Mask>;
using BricksByOrigin = std::map<Coord<4>, Brick>;

BricksByOrigin by_origin(const Bricks& bricks);
// The part of each request that is among the bricks, with its number there.
Bricks parts_of(const BricksByOrigin& bricks, const Bricks& requests);

// Between the host and a space's memory. The copy is complete when it returns.
void copy_now(AnySpace space, void* to, const void* from, size_t bytes);

template <class T>
T* upload(AnySpace space, Buffer& buffer, const std::vector<T>& items) {
  T* copy = buffer.room_for<T>(std::ssize(items));
  copy_now(space, copy, items.data(), items.size() * sizeof(T));
  return copy;
}

template <class T>
std::vector<T> download(AnySpace space, const T* items, int64_t count) {
  std::vector<T> copy(static_cast<size_t>(count));
  copy_now(space, copy.data(), items, copy.size() * sizeof(T));
  return copy;
}

// The grid's bricks that have active cells, in list order.
Bricks list_bricks(GridStorage& grid, const LevelShape& leaf);

// Removes the cells that `choose` gives for each brick.
void remove_cells(GridStorage& grid, const TreeShape& tree, const std::function<Mask(const Brick&)>& choose);

// Collective. Sends each rank the bricks that `address` puts down for it, and returns those that each rank has sent.
BricksByRank trade(Communicator& ranks, const Step& step, const std::function<void(BricksByRank&)>& address);

// Bricks in a space's memory, for a loop to run over.
class UploadedBricks {
 public:
  UploadedBricks(AnySpace space, const LevelShape& leaf);

  void assign(const Bricks& bricks);
  const Snapshot& snapshot() const { return snapshot_; }
  int64_t cell_count() const { return cell_count_; }

 private:
  AnySpace space_;
  int64_t words_;
  Buffer entries_;
  Buffer masks_;
  Snapshot snapshot_;
  int64_t cell_count_ = 0;
};

}  // namespace sporos::detail

// Moving a view's values between lists of cells on different ranks.
#pragma once

#include <sporos/mpi/detail/partition.hpp>

#include "bricks.hpp"

namespace sporos::detail {

// One end of a route: places in a view, rank after rank. Both ends list the cells in the same order.
struct Stops {
  struct Peer {
    int rank;
    int64_t first;
    int64_t count;
  };

  explicit Stops(AnySpace where) : space(where), buffer(where, "sporos::mpi::route") {}
  void assign(const BricksByRank& bricks, const LevelShape& leaf);

  AnySpace space;
  Buffer buffer;
  const int64_t* cells = nullptr;
  int64_t count = 0;
  std::vector<Peer> peers;
};

struct Route {
  explicit Route(AnySpace space) : sent(space), received(space) {}

  Stops sent;
  Stops received;
};

// One view's values on one trip. A device's go through the host. It keeps its buffers for the next trip.
class Shipment {
 public:
  explicit Shipment(AnySpace space);

  // In a step. All that can fail is done here.
  void pack(const SpreadField& field, const Stops& from, const Stops& to);
  // Directly after that step.
  void post(Communicator& ranks);

  // Once it has arrived, one of these. Where several ranks send to one cell, they take effect in rank order.
  void overwrite();
  void overwrite_unless_background();
  void add(AddValues add_values);

  // Whether the view differs from what was packed, or from what overwrote it.
  bool has_source_changed() { return differs(*from_, outgoing_); }
  bool has_target_changed() { return differs(*to_, incoming_); }

 private:
  char* arrived();
  bool differs(const Stops& stops, const Buffer& values);

  AnySpace space_;
  Buffer staged_;
  Buffer outgoing_;
  Buffer incoming_;
  Buffer compared_;
  const FieldStorage* field_ = nullptr;
  size_t item_bytes_ = 0;
  const Stops* from_ = nullptr;
  const Stops* to_ = nullptr;
};

// Packs the values into the buffer, which is on the host. `staged` is in the stops' space.
void gather_cells(void* data, size_t item_bytes, const Stops& stops, Buffer& staged, Buffer& buffer);
// `value` is on the host.
void set_cells(const SpreadField& field, const Stops& stops, const void* value);

}  // namespace sporos::detail

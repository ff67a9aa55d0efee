// What the handles need of the objects that spread a grid over ranks. Those know no user type, and are compiled once.
#pragma once

#include <sporos/containers/detail/storage.hpp>
#include <sporos/mpi/detail/communicator.hpp>

namespace sporos::detail {

class Partition;
struct Ghosts;
class Shipment;

// A shape as plain values.
struct Reach {
  int lo = 0;
  int hi = 0;
  bool is_star = true;

  Reach operator|(const Reach& other) const { return {min(lo, other.lo), max(hi, other.hi), is_star && other.is_star}; }
  bool operator==(const Reach&) const = default;
};

// A view that all ranks made together. While it lives, its values follow their cells from rank to rank.
class SpreadField : public Counted {
 public:
  SpreadField(const Shared<Partition>& owner, std::shared_ptr<FieldStorage> local, size_t bytes);
  ~SpreadField() override;

  const Shared<Partition> partition;
  const std::shared_ptr<FieldStorage> values;
  const size_t item_bytes;
  const int64_t number;  // The same on every rank.
  bool is_being_summed = false;
};

// The ghosts that some stencils read.
struct Reads {
  std::vector<Shared<SpreadField>> fields;
  Reach reach;

  bool has(const SpreadField* field) const;
  void add(const Shared<SpreadField>& field, const Reach& shape);
};

// Values on their way into ghosts.
class Exchange {
 public:
  Exchange(const Shared<Partition>& partition, std::string_view label, const Reads& reads);
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange();

  // These are this rank's share of a step. The last two check that the exchange serves those reads.
  void end();
  const Snapshot& interior(std::string_view label, const Reads& reads) const;
  const Snapshot& border(std::string_view label, const Reads& reads) const;

  const Shared<Partition>& partition() const { return partition_; }
  const SpreadField& first_field() const { return *reads_.fields[0].get(); }

 private:
  void require_serves(std::string_view label, const Reads& reads) const;

  Shared<Partition> partition_;
  Reads reads_;
  std::shared_ptr<const Ghosts> ghosts_;
  std::vector<std::unique_ptr<Shipment>> shipments_;
  bool has_ended_ = false;
};

// The kernels that need the tree's type, or the value's. All addresses are in the grid's space.
using BrickActivator = void (*)(const Shared<GridStorage>& grid, const Snapshot& bricks, uint32_t* nodes);
using AddValues = void (*)(AnySpace space, void* data, const int64_t* cells, const void* values, int64_t count);

class Partition : public Counted {
 public:
  static Shared<Partition> create(MPI_Comm comm, const TreeShape& shape, BrickActivator kernel,
                                  const std::function<Shared<GridStorage>()>& make_local);

  virtual Communicator& ranks() = 0;
  // This rank's own cells, and its ghosts.
  virtual const Shared<GridStorage>& local() const = 0;
  virtual int owner(const Coord<4>& cell) const = 0;
  // Throws Error if the local grid has been changed from outside.
  virtual const Snapshot& owned() = 0;
  // Loops over the local grid skip the ghosts while the work runs. It must leave the topology alone.
  virtual void hide_ghosts_from(const Work& work) = 0;

  // The rest are collective.

  // The work sees no ghosts. The cells that it leaves in other ranks' blocks go there.
  virtual void edit(std::string_view label, const Work& work) = 0;
  virtual void rebalance() = 0;
  virtual void remove(std::string_view label, const Selection& selection) = 0;
  virtual void sum_ghosts(SpreadField& field, const Reach& reach, const void* zero, AddValues add,
                          const Work& work) = 0;
};

// Throws LaunchError unless the field belongs to the partition.
inline void require_field_of(const Partition& partition, const SpreadField& field, std::string_view kernel) {
  require_field_of(partition.local().get(), field.values.get(), kernel);
}

}  // namespace sporos::detail

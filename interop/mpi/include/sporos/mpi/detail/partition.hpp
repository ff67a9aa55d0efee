// What the handles need of the objects that spread a grid over ranks. Those know no user type, and are compiled once.
#pragma once

#include <sporos/containers/storage/storage.hpp>
#include <sporos/core/memory/owners.hpp>
#include <sporos/mpi/detail/communicator.hpp>
#include <sporos/mpi/detail/holdings.hpp>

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

// A view's values that were sent into the ghosts of one shape, and that no rank is known to have changed since.
struct Loan {
  std::shared_ptr<const Ghosts> ghosts;
  std::shared_ptr<Shipment> shipment;
  bool has_arrived = false;
};

// A view that all ranks made together. While it lives, its values follow their cells from rank to rank.
class SpreadField : public Counted {
 public:
  SpreadField(const Shared<Partition>& owner, std::shared_ptr<FieldStorage> local, size_t bytes);
  ~SpreadField() override;

  GhostAccess* access() const { return access_.as<GhostAccess>(); }
  // Tells kernels of the loans, and of a shape that is being summed.
  void publish(uint64_t summed = 0) const;
  // The ghosts are stale. Every rank must learn that in the same call.
  void end_loans();
  // Throws Error, since such a write would be lost.
  void require_ghosts_unwritten();

  const Shared<Partition> partition;
  const std::shared_ptr<FieldStorage> values;
  const size_t item_bytes;
  const int64_t number;  // The same on every rank: how many steps they had taken when it was made.
  bool is_being_summed = false;
  std::vector<Loan> loans;

 private:
  Buffer access_;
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
  // How long the ghosts can be read by coordinate.
  enum class Term : std::uint8_t { one_loop, until_changed };

  Exchange(const Shared<Partition>& partition, std::string_view label, const Reads& reads, Term term);
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange();

  // These are this rank's share of a step. The two parts check that the exchange serves those reads.
  void end();
  const Snapshot& interior(std::string_view label, const Reads& reads);
  const Snapshot& border(std::string_view label, const Reads& reads);
  // The last share of a loop that made its own exchange.
  void end_loop();
  // After the interior's loop. It is one loop with the border's, which may therefore read ghosts that it made stale.
  void note_interior_ran(const Reads& reads);

  const Shared<Partition>& partition() const { return partition_; }
  const SpreadField& first_field() const { return *reads_.fields[0].get(); }

 private:
  void require_serves(std::string_view label, const Reads& reads) const;
  bool is_fresh(const Reads& reads) const;

  Shared<Partition> partition_;
  Reads reads_;
  std::shared_ptr<const Ghosts> ghosts_;
  std::vector<std::shared_ptr<Shipment>> shipments_;  // For each field.
  bool has_ended_ = false;
  bool was_fresh_at_interior_ = false;
  bool interior_made_stale_ = false;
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
  virtual Checks checks() = 0;
  // Throws Error if the local grid has been changed from outside, or a ghost has been written.
  virtual const Snapshot& owned() = 0;
  virtual int64_t owned_count() = 0;
  // Loops over the local grid skip the ghosts while the work runs. It must leave the topology alone.
  virtual void hide_ghosts_from(const Work& work) = 0;

  // The rest are collective.

  // Calls loop(), a step that may read and write any view, and keeps track of whose ghosts are stale.
  virtual void run_loop(std::string_view label, const Work& loop) = 0;
  // Calls loop(the cells that this rank had before) once or twice, with the result that one rank would get.
  virtual void activate(std::string_view label, const std::function<void(const Snapshot&)>& loop) = 0;
  // The work sees no ghosts. The cells that it leaves in other ranks' blocks go there.
  virtual void edit(std::string_view label, const Work& work) = 0;
  virtual void rebalance() = 0;
  virtual void swap_values(SpreadField& a, SpreadField& b) = 0;
  virtual void remove(std::string_view label, const Selection& selection) = 0;
  virtual void sum_ghosts(SpreadField& field, const Reach& reach, const void* zero, AddValues add,
                          const Work& work) = 0;
};

// Throws LaunchError unless the field belongs to the partition.
inline void require_field_of(const Partition& partition, const SpreadField& field, std::string_view kernel) {
  require_field_of(partition.local().get(), field.values.get(), kernel);
}

}  // namespace sporos::detail

// The owner of a distributed grid. Its local grid holds this rank's own cells, and ghosts for the shapes that have been
// asked for since the topology last changed.
#pragma once

#include "curve.hpp"
#include "ghost_masks.hpp"
#include "route.hpp"

#include <optional>

namespace sporos::detail {

inline Step step_for(std::string_view label, const Reach& reach) {
  return Step{label}.with(reach.lo).with(reach.hi).with(reach.is_star ? 1 : 0);
}

// For one shape.
struct Ghosts {
  Ghosts(const Reach& shape, AnySpace space, const LevelShape& leaf)
      : reach(shape), route(space), interior(space, leaf), border(space, leaf) {}

  Reach reach;
  Route route;  // From their owners.
  BrickList interior;
  BrickList border;
};

class Spread final : public Partition {
 public:
  Spread(MPI_Comm comm, const TreeShape& tree, BrickActivator kernel,
         const std::function<Shared<GridStorage>()>& make_local);

  static Spread& of(const Shared<Partition>& partition) { return static_cast<Spread&>(*partition.get()); }

  Communicator& ranks() override { return ranks_; }
  const Shared<GridStorage>& local() const override { return local_; }
  int owner(const Coord<4>& cell) const override { return curve_.owner(cell); }
  const Snapshot& owned() override;
  void hide_ghosts_from(const Work& work) override;

  void edit(std::string_view label, const Work& work) override;
  void rebalance() override;
  void remove(std::string_view label, const Selection& selection) override;
  void sum_ghosts(SpreadField& field, const Reach& reach, const void* zero, AddValues add, const Work& work) override;

  // Collective.
  std::shared_ptr<const Ghosts> ghosts_for(std::string_view label, const Reach& reach);
  // Throws Error unless they are still there.
  void require_current(const std::shared_ptr<const Ghosts>& ghosts);

  std::vector<SpreadField*> fields;
  int64_t fields_made = 0;
  std::vector<std::unique_ptr<Shipment>> spare_shipments;

 private:
  const LevelShape& leaf() const { return tree_.levels[tree_.leaf()]; }
  Bricks bricks() const { return list_bricks(*local_.get(), leaf()); }
  bool is_mine(const Brick& brick) const { return owner(brick.origin) == ranks_.rank(); }

  void require_not_changing() const;
  // Activates the cells, and gives the bricks their numbers.
  void activate(BricksByRank& incoming) const;
  // Takes note of the local grid as it is now.
  void record();
  // Only those that were recorded: a cell that has been activated from outside has yet to reach its owner.
  void remove_ghosts();
  // Leaves only the cells that this rank owns.
  void settle();
  // Collective. If it fails, no rank has lost a cell of its own.
  void change(const Step& step, const Work& work, bool always_balance);
  void send_to_owners(const Step& step, const Curve& curve);

  Communicator ranks_;
  TreeShape tree_;
  BrickActivator activate_;
  Shared<GridStorage> local_;
  Curve curve_;
  BrickList owned_;
  Bricks ghost_bricks_;
  GhostMasks ghost_masks_;
  std::vector<std::shared_ptr<const Ghosts>> ghosts_;
  // The local grid's list_generations() and number() when it was recorded.
  std::optional<std::pair<int64_t, uint64_t>> recorded_;
  // An error may catch the ranks at different points, so ghosts from before it are not trusted.
  int64_t failures_seen_ = 0;
  bool is_changing_ = false;
};

}  // namespace sporos::detail

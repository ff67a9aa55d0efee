// The owner of a distributed grid. Its local grid holds this rank's own cells, and ghosts for the shapes that have been
// asked for since the topology last changed.
#pragma once

#include "curve.hpp"
#include "ghost_masks.hpp"
#include "knowledge.hpp"
#include "route.hpp"

#include <sporos/containers/storage/change_watch.hpp>

namespace sporos::detail {

inline Step step_for(std::string_view label, const Reach& reach) {
  return Step{label}.with(reach.lo).with(reach.hi).with(reach.is_star ? 1 : 0);
}

// For one shape.
struct Ghosts {
  Ghosts(const Reach& shape, AnySpace space, const LevelShape& leaf)
      : reach(shape), route(space), interior(space, leaf), border(space, leaf) {}

  Reach reach;
  uint64_t bit = 0;
  Route route;  // From their owners.
  UploadedBricks interior;
  UploadedBricks border;
};

class Spread final : public Partition {
 public:
  Spread(MPI_Comm comm, const TreeShape& tree, BrickActivator kernel,
         const std::function<Shared<GridStorage>()>& make_local);

  static Spread& of(const Shared<Partition>& partition) { return static_cast<Spread&>(*partition.get()); }

  Communicator& ranks() override { return ranks_; }
  const Shared<GridStorage>& local() const override { return local_; }
  int owner(const Coord<4>& cell) const override { return curve_.owner(cell); }
  Checks checks() override { return ranks_.size() == 1 ? Checks() : knowledge_.checks(); }
  const Snapshot& owned() override;
  int64_t owned_count() override;
  void hide_ghosts_from(const Work& work) override;

  void run_loop(std::string_view label, const Work& loop) override;
  void activate(std::string_view label, const std::function<void(const Snapshot&)>& loop) override;
  void edit(std::string_view label, const Work& work) override;
  void rebalance() override;
  void swap_values(SpreadField& a, SpreadField& b) override;
  void remove(std::string_view label, const Selection& selection) override;
  void sum_ghosts(SpreadField& field, const Reach& reach, const void* zero, AddValues add, const Work& work) override;

  // Collective.
  std::shared_ptr<const Ghosts> ghosts_for(std::string_view label, const Reach& reach);
  // Throws Error unless they are still there.
  void require_current(const std::shared_ptr<const Ghosts>& ghosts);
  // Audits will look at the field's loans.
  void watch(const SpreadField& field);
  // Collective. Ends the loans of values that have changed on any rank. It takes no step while nothing is watched.
  void audit(std::string_view label);
  // One that nothing else is using.
  std::shared_ptr<Shipment> spare_shipment();

  std::vector<SpreadField*> fields;

 private:
  enum class Change : std::uint8_t { activation, edit, rebalance };
  using Merge = void (Shipment::*)();

  // The cells that the ranks have activated in each other's blocks.
  struct Claims {
    MasksByOrigin activated;  // All of this rank's cells.
    BricksByRank on_me;
    std::vector<int64_t> is_contested;  // For each rank.
  };

  const LevelShape& leaf() const { return tree_.levels[tree_.leaf()]; }
  Bricks bricks() const { return list_bricks(*local_.get(), leaf()); }
  bool is_mine(const Brick& brick) const { return owner(brick.origin) == ranks_.rank(); }

  void require_not_changing() const;
  // Activates the cells, and gives the bricks their numbers.
  void activate_bricks(BricksByRank& incoming) const;
  // Takes note of the local grid as it is now.
  void record();
  // Only those that were recorded: a cell that has been activated from outside has yet to reach its owner.
  void remove_ghosts();
  // Leaves only the cells that this rank owns.
  void settle();
  void end_loans();
  void require_ghosts_unwritten();
  // Puts each brick down for its owner, unless that is this rank.
  void address(const Bricks& all, const Curve& curve, BricksByRank& outgoing) const;
  // Returns the bricks, unless a view or list of the local grid has something in those that would leave this rank.
  Bricks require_no_local_values(Bricks all, const Curve& curve) const;

  // The rest are collective.

  // Runs the work, and has the cells distributed by the next curve. If it fails, no rank has lost a cell of its own.
  void change(const Step& step, Change kind, const Work& work, const std::function<void(const Curve&)>& distribute);
  void send_to_owners(const Step& step, const Curve& curve, const std::function<Bricks()>& list, Merge merge);
  // Activates the cells, and moves every view's values along the route, whose first end is set.
  void receive(const Step& step, BricksByRank& incoming, Route& route, Merge merge);
  Claims find_claims(const Step& step, const Curve& curve);
  void take_turn(const Step& step, const Curve& curve, int rank, Claims& claims, const Work& kernel);

  Communicator ranks_;
  TreeShape tree_;
  BrickActivator activate_;
  Shared<GridStorage> local_;
  Curve curve_;
  Knowledge knowledge_;
  UploadedBricks owned_;
  Bricks ghost_bricks_;
  GhostMasks ghost_masks_;
  std::vector<std::shared_ptr<const Ghosts>> ghosts_;
  std::vector<std::shared_ptr<Shipment>> shipments_;
  // The numbers of the fields that may have loans. Views are not destroyed in step, but this list is alike on all
  // ranks.
  std::vector<int64_t> watched_;
  ChangeWatch recorded_;  // Of the local grid, since record().
  // An error may catch the ranks at different points, so ghosts from before it are not trusted.
  int64_t failures_seen_ = 0;
  bool is_changing_ = false;
};

}  // namespace sporos::detail

// Changes of the topology, and of who owns it.
#include "spread.hpp"

#include <algorithm>

namespace sporos::detail {
namespace {

Shared<GridStorage> make_together(Communicator& ranks, const TreeShape& tree,
                                  const std::function<Shared<GridStorage>()>& make_local) {
  Shared<GridStorage> grid;
  Step step{"DistributedGrid"};
  ranks.together(step, [&] { grid = make_local(); });
  const Box<4> domain = grid->arrays().domain;
  for (int axis = 0; axis < tree.rank; ++axis) {
    step = step.with(domain.lo[axis]).with(domain.hi[axis]);
    for (int level = 0; level < tree.leaf(); ++level) step = step.with(tree.levels[level].span[axis]);
  }
  ranks.together(step, [] {});
  return grid;
}

}  // namespace

Shared<Partition> Partition::create(MPI_Comm comm, const TreeShape& shape, BrickActivator kernel,
                                    const std::function<Shared<GridStorage>()>& make_local) {
  return Shared<Partition>(new Spread(comm, shape, kernel, make_local));
}

Spread::Spread(MPI_Comm comm, const TreeShape& tree, BrickActivator kernel,
               const std::function<Shared<GridStorage>()>& make_local)
    : ranks_(comm),
      tree_(tree),
      activate_(kernel),
      local_(make_together(ranks_, tree, make_local)),
      curve_(tree, local_->arrays().domain),
      owned_(local_->space(), leaf()),
      ghost_masks_(local_->space()) {
  record();
}

SpreadField::SpreadField(const Shared<Partition>& owner, std::shared_ptr<FieldStorage> local, size_t bytes)
    : partition(owner), values(std::move(local)), item_bytes(bytes), number(Spread::of(owner).fields_made++) {
  Spread::of(partition).fields.push_back(this);
}

SpreadField::~SpreadField() { std::erase(Spread::of(partition).fields, this); }

void Spread::require_not_changing() const {
  if (is_changing_) throw Error("grid '" + local_->label() + "' is being edited; use its local() grid and views");
}

const Snapshot& Spread::owned() {
  require_not_changing();
  local_->snapshot();
  if (recorded_ != std::pair(local_->list_generations(), local_->number())) {
    throw Error("grid '" + local_->label() +
                "' was changed on one rank, and the others have not been told; change it " +
                "in parallel_activate, deactivate_if or edit(), or call edit() afterwards");
  }
  return owned_.snapshot();
}

void Spread::hide_ghosts_from(const Work& work) {
  owned();
  ghost_masks_.hide_from(work);
}

void Spread::activate(BricksByRank& incoming) const {
  Bricks all;
  for (const Bricks& some : incoming) all.insert(all.end(), some.begin(), some.end());
  if (all.empty()) return;
  BrickList list(local_->space(), leaf());
  list.assign(all);
  Buffer buffer(local_->space(), "sporos::mpi::nodes");
  activate_(local_, list.snapshot(), buffer.room_for<uint32_t>(std::ssize(all)));
  const auto nodes = download(local_->space(), buffer.as<uint32_t>(), std::ssize(all));
  auto node = nodes.begin();
  for (Bricks& some : incoming) {
    for (Brick& brick : some) brick.node = *node++;
  }
}

void Spread::record() {
  recorded_.reset();
  ghost_bricks_.clear();
  Bricks own;
  for (const Brick& brick : bricks()) (is_mine(brick) ? own : ghost_bricks_).push_back(brick);
  owned_.assign(own);
  ghost_masks_.assign(*local_.get(), tree_, ghost_bricks_);
  recorded_ = {local_->list_generations(), local_->number()};
}

void Spread::remove_ghosts() {
  ghosts_.clear();
  if (ghost_bricks_.empty()) return;
  MasksByOrigin cells;
  for (const Brick& brick : ghost_bricks_) cells[brick.origin] = brick.cells;
  remove_cells(*local_.get(), tree_, [&](const Brick& brick) { return cells[brick.origin]; });
}

void Spread::settle() {
  ghosts_.clear();
  failures_seen_ = ranks_.failures();
  remove_cells(*local_.get(), tree_, [&](const Brick& brick) { return is_mine(brick) ? Mask() : brick.cells; });
  record();
}

void Spread::send_to_owners(const Step& step, const Curve& curve) {
  Route route(local_->space());
  BricksByRank incoming = trade(ranks_, step, [&](BricksByRank& outgoing) {
    for (const Brick& brick : bricks()) {
      const int rank = curve.owner(brick.origin);
      if (rank != ranks_.rank()) outgoing[static_cast<size_t>(rank)].push_back(brick);
    }
    route.sent.assign(outgoing, leaf());
  });
  Step with_fields = step;
  for (const SpreadField* field : fields) with_fields = with_fields.with(field->number);
  ranks_.together(with_fields, [&] {
    activate(incoming);
    route.received.assign(incoming, leaf());
  });

  Shipment shipment(local_->space());
  for (const SpreadField* field : fields) {
    ranks_.together(step, [&] { shipment.pack(*field, route.sent, route.received); });
    shipment.post(ranks_);
    ranks_.wait();
    ranks_.together(step, [&] { shipment.overwrite_unless_background(); });
  }
}

void Spread::change(const Step& step, const Work& work, bool always_balance) {
  ranks_.require_ready();
  require_not_changing();
  try {
    const auto had_cells = ranks_.gather(step, [&] {
      remove_ghosts();
      is_changing_ = true;
      work();
      return owned_.snapshot().active_cells;
    });
    const bool balances = always_balance || std::ranges::max(had_cells) == 0;
    Curve next = balances ? curve_.balanced(ranks_, step, [&] { return bricks(); }) : curve_;
    send_to_owners(step, next);
    curve_ = std::move(next);
    is_changing_ = false;
    ranks_.together(step, [&] {
      settle();
      if (!always_balance) return;
      local_->shrink_to_fit();
      record();
    });
  } catch (...) {
    is_changing_ = false;
    settle();
    throw;
  }
}

void Spread::edit(std::string_view label, const Work& work) { change({label}, work, false); }

void Spread::rebalance() {
  change({"rebalance"}, [] {}, true);
}

void Spread::remove(std::string_view label, const Selection& selection) {
  ranks_.together({label}, [&] {
    owned();
    local_->remove(selection);
    settle();
  });
}

}  // namespace sporos::detail

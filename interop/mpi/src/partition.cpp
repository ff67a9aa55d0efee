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
      knowledge_(*local_.get(), tree, curve_, ranks_.rank()),
      owned_(local_->space(), leaf()),
      ghost_masks_(local_->space()) {
  record();
}

SpreadField::SpreadField(const Shared<Partition>& owner, std::shared_ptr<FieldStorage> local, size_t bytes)
    : partition(owner),
      values(std::move(local)),
      item_bytes(bytes),
      number(owner->ranks().steps()),
      access_(owner->local()->space(), "sporos::mpi::ghost_access") {
  access_.room_for<GhostAccess>(1);
  publish();
  Spread::of(partition).fields.push_back(this);
}

SpreadField::~SpreadField() { std::erase(Spread::of(partition).fields, this); }

void Spread::require_not_changing() const {
  if (is_changing_) throw Error("grid '" + local_->label() + "' is being edited; use its local() grid and views");
}

const Snapshot& Spread::owned() {
  require_not_changing();
  if (recorded_.saw_either(*local_.get())) {
    throw Error("grid '" + local_->label() +
                "' was changed on one rank, and the others have not been told; change it " +
                "in parallel_activate, deactivate_if or edit(), or call edit() afterwards");
  }
  require_ghosts_unwritten();
  return owned_.snapshot();
}

int64_t Spread::owned_count() {
  owned();
  return owned_.cell_count();
}

void Spread::require_ghosts_unwritten() {
  for (SpreadField* field : fields) field->require_ghosts_unwritten();
}

void Spread::hide_ghosts_from(const Work& work) {
  owned();
  ghost_masks_.hide_from(work);
}

void Spread::activate_bricks(BricksByRank& incoming) const {
  Bricks all;
  for (const Bricks& some : incoming) all.insert(all.end(), some.begin(), some.end());
  if (all.empty()) return;
  UploadedBricks list(local_->space(), leaf());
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
  recorded_ = {};
  ghost_bricks_.clear();
  Bricks own;
  for (const Brick& brick : bricks()) (is_mine(brick) ? own : ghost_bricks_).push_back(brick);
  owned_.assign(own);
  ghost_masks_.assign(*local_.get(), tree_, ghost_bricks_);
  recorded_ = ChangeWatch(*local_.get());
}

void Spread::remove_ghosts() {
  end_loans();
  ghosts_.clear();
  if (ghost_bricks_.empty()) return;
  MasksByOrigin cells;
  for (const Brick& brick : ghost_bricks_) cells[brick.origin] = brick.cells;
  remove_cells(*local_.get(), tree_, [&](const Brick& brick) { return cells[brick.origin]; });
  record();  // A removal may move the rank's own bricks.
}

void Spread::settle() {
  end_loans();
  knowledge_.reset(Phase::settled);
  ghosts_.clear();
  failures_seen_ = ranks_.failures();
  remove_cells(*local_.get(), tree_, [&](const Brick& brick) { return is_mine(brick) ? Mask() : brick.cells; });
  record();
}

void Spread::address(const Bricks& all, const Curve& curve, BricksByRank& outgoing) const {
  for (const Brick& brick : all) {
    const int rank = curve.owner(brick.origin);
    if (rank != ranks_.rank()) outgoing[static_cast<size_t>(rank)].push_back(brick);
  }
}

Bricks Spread::require_no_local_values(Bricks all, const Curve& curve) const {
  auto columns = local_->field_columns();
  std::erase_if(columns, [&](const FieldColumn& column) {
    return std::ranges::any_of(fields, [&](const SpreadField* field) { return field->values->data() == column.data; });
  });
  if (columns.empty()) return all;
  for (const FieldColumn& column : columns) {
    if (column.data == nullptr)
      throw Error("the packed view '" + column.label + "' cannot follow the cells of '" + local_->label() +
                  "' to other ranks");
  }

  // The first item of a column is in the shared empty block. It goes first, for the others to be compared with.
  BricksByRank leaving(static_cast<size_t>(ranks_.size()));
  leaving[0].emplace_back().cells.words[0] = 1;
  address(all, curve, leaving);
  Stops stops(local_->space());
  stops.assign(leaving, leaf());
  Buffer staged(local_->space(), "sporos::mpi::staged");
  Buffer values(AnySpace(), "sporos::mpi::compared");
  for (const auto& [label, data, bytes] : columns) {
    gather_cells(data, bytes, stops, staged, values);
    const char* items = values.as<char>();
    if (std::memcmp(items, items + bytes, static_cast<size_t>(stops.count - 1) * bytes) == 0) continue;
    throw Error("'" + label + "' was made on the local() of grid '" + local_->label() +
                "', so its values cannot follow their cells to another rank; make it on the distributed grid, or " +
                "empty it first");
  }
  return all;
}

void Spread::send_to_owners(const Step& step, const Curve& curve, const std::function<Bricks()>& list, Merge merge) {
  Route route(local_->space());
  BricksByRank incoming = trade(ranks_, step, [&](BricksByRank& outgoing) {
    address(list(), curve, outgoing);
    route.sent.assign(outgoing, leaf());
  });
  receive(step, incoming, route, merge);
}

void Spread::receive(const Step& step, BricksByRank& incoming, Route& route, Merge merge) {
  Step with_fields = step;
  for (const SpreadField* field : fields) with_fields = with_fields.with(field->number);
  ranks_.together(with_fields, [&] {
    activate_bricks(incoming);
    route.received.assign(incoming, leaf());
  });

  Shipment shipment(local_->space());
  for (const SpreadField* field : fields) {
    ranks_.together(step, [&] { shipment.pack(*field, route.sent, route.received); });
    shipment.post(ranks_);
    ranks_.wait();
    ranks_.together(step, [&] { (shipment.*merge)(); });
  }
}

void Spread::change(const Step& step, Change kind, const Work& work,
                    const std::function<void(const Curve&)>& distribute) {
  ranks_.require_ready();
  require_not_changing();
  const bool was_empty = std::ranges::max(ranks_.gather(step, [&] {
                           // The other kinds deliver cells that were activated from outside. A backup would not.
                           if (kind == Change::activation) owned();
                           require_ghosts_unwritten();
                           return owned_.cell_count();
                         })) == 0;
  try {
    ranks_.together(step, [&] {
      remove_ghosts();
      knowledge_.reset(was_empty ? Phase::filling : Phase::changing);
      is_changing_ = true;
      work();
    });
    const bool balances = kind == Change::rebalance || was_empty;
    Curve next = balances ? curve_.balanced(ranks_, step, [&] { return bricks(); }) : curve_;
    distribute(next);
    curve_ = std::move(next);
    is_changing_ = false;
    ranks_.together(step, [&] {
      const int64_t blocks = local_->block_count();
      settle();
      // A rank that activated cells for the others does not keep their memory.
      if (kind != Change::rebalance && 4 * local_->block_count() >= 3 * blocks) return;
      local_->shrink_to_fit();
      record();
    });
  } catch (...) {
    is_changing_ = false;
    settle();
    throw;
  }
}

void Spread::rebalance() {
  const Step step{"rebalance"};
  const auto distribute = [&](const Curve& curve) {
    const auto list = [&] { return require_no_local_values(bricks(), curve); };
    send_to_owners(step, curve, list, &Shipment::overwrite_unless_background);
  };
  change(step, Change::rebalance, [] {}, distribute);
}

void Spread::remove(std::string_view label, const Selection& selection) {
  ranks_.together({label}, [&] {
    owned();
    local_->remove(selection);
    settle();
  });
}

}  // namespace sporos::detail

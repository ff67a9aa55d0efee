// Activation from any rank, with the result that one rank would get.
//
// All ranks first run their kernels at once, and a foreign cell starts at the background. That is right unless the cell
// is *contested*: its owner has it too, or a lower rank activated it. Nothing tells `x(c) = 1` from `x(c) += 1` or
// `x(c) = 0` from no write at all, so a rank that used such values undoes its kernel. Those ranks then take turns:
// each borrows the true values, runs its kernel again, and returns them.
#include "spread.hpp"

#include <sporos/core/dispatch/launch.hpp>

#include <algorithm>
#include <deque>
#include <optional>

namespace sporos::detail {
namespace {

MasksByOrigin masks_of(const Bricks& bricks) {
  MasksByOrigin masks;
  for (const Brick& brick : bricks) masks[brick.origin] = brick.cells;
  return masks;
}

// A rank's cells and values, to go back to. In between, cells may only be activated.
class Backup {
 public:
  Backup(GridStorage& grid, const TreeShape& tree, const std::vector<SpreadField*>& fields)
      : grid_(grid), tree_(tree), cells_(list_bricks(grid, tree.levels[tree.leaf()])) {
    const auto items = static_cast<size_t>(grid.brick_bound() * tree.levels[tree.leaf()].volume());
    for (const SpreadField* field : fields) {
      Buffer& copy = values_.emplace_back(field->values, grid.space()).copy;
      copy.allocate(items * field->item_bytes);
      copy_now(grid.space(), copy.as<char>(), field->values->data(), copy.bytes());
    }
  }

  void restore() const {
    // The values go first, since a removal may move the bricks.
    for (const auto& [field, copy] : values_) copy_now(grid_.space(), field->data(), copy.as<char>(), copy.bytes());
    MasksByOrigin kept = masks_of(cells_);
    remove_cells(grid_, tree_, [&](const Brick& brick) { return brick.cells.without(kept[brick.origin]); });
  }

 private:
  struct Values {
    Values(std::shared_ptr<FieldStorage> of, AnySpace space)
        : field(std::move(of)), copy(space, "sporos::mpi::backup") {}

    std::shared_ptr<FieldStorage> field;
    Buffer copy;
  };

  GridStorage& grid_;
  const TreeShape& tree_;
  Bricks cells_;
  std::deque<Values> values_;
};

}  // namespace

Spread::Claims Spread::find_claims(const Step& step, const Curve& curve) {
  Claims claims;
  const auto has_used = ranks_.gather(step, [&] { return static_cast<char>(knowledge_.has_used_foreign_values()); });
  claims.is_contested.resize(has_used.size());
  if (std::ranges::count(has_used, 0) == ranks_.size()) return claims;

  Bricks all;
  claims.on_me = trade(ranks_, step, [&](BricksByRank& outgoing) {
    all = bricks();
    address(all, curve, outgoing);
  });
  ranks_.together(step, [&] {
    claims.activated = masks_of(all);
    MasksByOrigin taken = claims.activated;
    for (size_t rank = 0; rank < has_used.size(); ++rank) {
      for (const Brick& brick : claims.on_me[rank]) {
        if (has_used[rank] != 0 && (taken[brick.origin] & brick.cells).any()) claims.is_contested[rank] = 1;
        taken[brick.origin] |= brick.cells;
      }
    }
  });
  ranks_.sum(claims.is_contested);
  return claims;
}

void Spread::take_turn(const Step& step, const Curve& curve, int rank, Claims& claims, const Work& kernel) {
  Route loan(local_->space());
  BricksByRank borrowed = trade(ranks_, step, [&](BricksByRank& outgoing) {
    const Bricks& wanted = claims.on_me[static_cast<size_t>(rank)];
    if (!wanted.empty()) outgoing[static_cast<size_t>(rank)] = parts_of(by_origin(bricks()), wanted);
    loan.sent.assign(outgoing, leaf());
  });
  receive(step, borrowed, loan, &Shipment::overwrite);

  const auto run = [&] {
    if (rank != ranks_.rank()) return Bricks();
    kernel();
    Bricks all = bricks();
    for (const Brick& brick : all) {
      if (curve.owner(brick.origin) == rank || !brick.cells.without(claims.activated[brick.origin]).any()) continue;
      throw_launch_error(step.name,
                         "it ran again, since it used cells that other ranks have too, and then activated other "
                         "cells; the functor of parallel_activate must be safe to repeat");
    }
    return all;
  };
  send_to_owners(step, curve, run, &Shipment::overwrite);
}

void Spread::activate(std::string_view label, const std::function<void(const Snapshot&)>& loop) {
  const Step step{label};
  const Work kernel = [&] { loop(owned_.snapshot()); };
  std::optional<Backup> backup;
  const Work first_run = [&] {
    if (ranks_.size() > 1) backup.emplace(*local_.get(), tree_, fields);
    kernel();
  };
  const auto distribute = [&](const Curve& curve) {
    Claims claims = find_claims(step, curve);
    const auto list = [&] {
      if (claims.is_contested[static_cast<size_t>(ranks_.rank())] != 0) backup->restore();
      backup.reset();
      return require_no_local_values(bricks(), curve);
    };
    send_to_owners(step, curve, list, &Shipment::overwrite_unless_background);
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      if (claims.is_contested[static_cast<size_t>(rank)] != 0) take_turn(step, curve, rank, claims, kernel);
    }
  };
  change(step, Change::activation, first_run, distribute);
}

void Spread::edit(std::string_view label, const Work& work) {
  const Step step{label};
  change(step, Change::edit, work, [&](const Curve& curve) {
    const Claims claims = find_claims(step, curve);
    const auto list = [&] {
      if (claims.is_contested[static_cast<size_t>(ranks_.rank())] == 0) return bricks();
      throw_launch_error(label,
                         "a distributed view was used at cells that other ranks have too, and this rank has "
                         "not got their values; use parallel_activate");
    };
    send_to_owners(step, curve, list, &Shipment::overwrite_unless_background);
  });
}

}  // namespace sporos::detail

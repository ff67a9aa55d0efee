// Finding the ghosts for a shape. Each rank asks the owners of the bricks around its own for the cells within reach,
// and they answer with those that are active.
#include "spread.hpp"

#include <algorithm>

namespace sporos::detail {
namespace {

// The cells of a nearby brick that a shape reaches from somewhere in a brick at 0.
Bricks rim_of(const Reach& reach, const LevelShape& leaf) {
  const auto on_axes = [&](int value) {
    return Coord<4>::from([&](int axis) { return axis < leaf.rank ? value : 0; });
  };
  const Box<4> reached{on_axes(reach.lo), leaf.extents + on_axes(reach.hi)};
  const Coord<4> first = floor_div(reached.lo, leaf.extents);
  const Coord<4> last = floor_div(reached.hi - Coord<4>::all(1), leaf.extents);
  const LevelShape around{.rank = leaf.rank, .extents = last - first + Coord<4>::all(1)};

  Bricks rim;
  for (uint32_t n = 0; n < around.volume(); ++n) {
    Brick brick{(first + around.child(n)) * leaf.extents, {}};
    int axes_moved = 0;
    for (int axis = 0; axis < leaf.rank; ++axis) axes_moved += brick.origin[axis] != 0 ? 1 : 0;
    if (axes_moved == 0 || (reach.is_star && axes_moved > 1)) continue;
    for (int64_t w = 0; w < leaf.words(); ++w) {
      brick.cells.words[static_cast<size_t>(w)] = leaf.overlap_word(brick.origin, reached, w);
    }
    rim.push_back(brick);
  }
  return rim;
}

void split(const Bricks& own, const Bricks& rim, const MasksByOrigin& cells, Ghosts& ghosts) {
  Bricks interior;
  Bricks border;
  for (const Brick& brick : own) {
    const bool reads_ghosts = std::ranges::any_of(rim, [&](const Brick& near) {
      const auto found = cells.find(brick.origin + near.origin);
      return found != cells.end() && (found->second & near.cells).any();
    });
    (reads_ghosts ? border : interior).push_back(brick);
  }
  ghosts.interior.assign(interior);
  ghosts.border.assign(border);
}

}  // namespace

std::shared_ptr<const Ghosts> Spread::ghosts_for(std::string_view label, const Reach& reach) {
  const bool is_trusted = failures_seen_ == ranks_.failures();
  for (const auto& ghosts : ghosts_) {
    if (is_trusted && ghosts->reach == reach) return ghosts;
  }

  const Step step = step_for(label, reach);
  const auto ghosts = std::make_shared<Ghosts>(reach, local_->space(), leaf());
  const Bricks rim = rim_of(reach, leaf());
  Bricks own;
  MasksByOrigin wanted;
  const BricksByRank requests = trade(ranks_, step, [&](BricksByRank& outgoing) {
    owned();
    if (!is_trusted) settle();
    own = bricks();
    std::erase_if(own, [&](const Brick& brick) { return !is_mine(brick); });
    for (const Brick& brick : own) {
      for (const Brick& near : rim) {
        if (owner(brick.origin + near.origin) != ranks_.rank()) wanted[brick.origin + near.origin] |= near.cells;
      }
    }
    for (const auto& [origin, cells] : wanted) outgoing[static_cast<size_t>(owner(origin))].push_back({origin, cells});
  });
  BricksByRank received = trade(ranks_, step, [&](BricksByRank& outgoing) {
    const BricksByOrigin mine = by_origin(own);
    for (size_t rank = 0; rank < requests.size(); ++rank) outgoing[rank] = parts_of(mine, requests[rank]);
    ghosts->route.sent.assign(outgoing, leaf());
  });

  ranks_.together(step, [&] {
    try {
      activate_bricks(received);
    } catch (...) {
      settle();
      throw;
    }
    record();
    ghosts->route.received.assign(received, leaf());
    MasksByOrigin active;
    for (const Bricks& some : received) {
      for (const Brick& brick : some) active[brick.origin] = brick.cells;
    }
    split(own, rim, active, *ghosts);
    ghosts->bit = shape_bit(ghosts_.size());
    knowledge_.learn(ghosts->bit, wanted, active);
  });
  return ghosts_.emplace_back(ghosts);
}

void Spread::require_current(const std::shared_ptr<const Ghosts>& ghosts) {
  owned();
  if (failures_seen_ != ranks_.failures() || std::ranges::find(ghosts_, ghosts) == ghosts_.end()) {
    throw Error("grid '" + local_->label() + "' has changed, or had an error, since this exchange of ghosts began");
  }
}

}  // namespace sporos::detail

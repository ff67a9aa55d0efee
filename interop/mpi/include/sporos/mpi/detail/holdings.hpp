// What a rank knows of a distributed grid, as its kernels see it. They check every lookup against this, so that a cell
// of another rank, a *foreign* cell, is never taken for an inactive one, nor an old copy of it for its value.
#pragma once

#include <sporos/containers/tree/activator.hpp>

namespace sporos::detail {

// The blocks from one place on the Morton curve up to another. Places count from the domain's first block.
struct Stretch {
  Coord<4> from;
  Coord<4> to;
  bool has_end = true;

  template <int R>
  SPOROS_INLINE bool contains(const Coord<R>& place) const {
    return !precedes(place, from) && (!has_end || precedes(place, to));
  }

 private:
  // The axis on which they differ in the highest bit decides, and the first such axis if there are several.
  template <int R>
  SPOROS_INLINE static bool precedes(const Coord<R>& a, const Coord<4>& b) {
    int highest = 0;
    bool is_before = false;
    for (int axis = 0; axis < R; ++axis) {
      const int bits = a[axis] ^ b[axis];
      if (highest >= bits || highest >= (highest ^ bits)) continue;
      highest = bits;
      is_before = a[axis] < b[axis];
    }
    return is_before;
  }
};

// The cells of a foreign brick that its owner was asked about for one shape, and those of them that are active.
struct KnownBrick {
  Coord<4> origin;
  uint64_t shape;  // One bit.
  uint64_t asked[max_brick_cells / 64];
  uint64_t active[max_brick_cells / 64];
};

enum class Phase : std::uint8_t {
  settled,
  // There are no ghosts, and the foreign cells that a rank activates will go to their owners.
  changing,
  // The same for a grid that was empty, whose blocks have no owners yet.
  filling
};

enum Refusal : std::uint8_t { unknown_cell = 1, stale_value };

// Lives in the space's memory, as GhostAccess does.
struct Holdings {
  Box<4> domain;
  Coord<4> first_block;
  Stretch own;
  const KnownBrick* known = nullptr;  // By origin.
  int64_t known_count = 0;
  Phase phase = Phase::settled;
  int has_used_foreign_values = 0;  // Raised by a kernel during a change.
};

// The shapes, a bit each, whose ghosts of one view may be used.
struct GhostAccess {
  uint64_t fresh = 0;
  uint64_t summed = 0;
  int may_be_written = 0;  // Raised by a kernel that takes a reference to a ghost.
};

// What a handle keeps in order to check lookups. With one rank there is nothing to check, and `holdings` is null.
struct Checks {
  Holdings* holdings = nullptr;
  FaultSource* source = nullptr;
  FaultReporter faults;
};

[[noreturn]] void throw_refusal(const FaultSource& source, const Fault& fault);

// The functions that return false have reported an error. On the host they throw it instead.
template <class Tree>
class LookupCheck {
  using Point = Coord<Tree::rank>;
  using Brick = BrickOf<Tree>;

 public:
  LookupCheck() = default;
  explicit LookupCheck(const Checks& checks) : checks_(checks) {}

  SPOROS_INLINE bool owns(const Point& c) const {
    if (checks_.holdings == nullptr) return true;
    const Box<4>& domain = checks_.holdings->domain;
    return has_block_of(Point::from([&](int axis) { return max(domain.lo[axis], min(c[axis], domain.hi[axis] - 1)); }));
  }

  // For a cell that is not active on this rank.
  SPOROS_INLINE bool is_known_inactive(const Point& c) const { return is_local(c) || check_asked(c); }
  SPOROS_INLINE bool may_read(const Point& c, const GhostAccess* view) const {
    return is_local(c) || check_read(c, *view);
  }
  // For an active cell, whose value may be written too.
  SPOROS_INLINE bool may_use(const Point& c, GhostAccess* view) const { return is_local(c) || check_use(c, *view); }

 private:
  struct Answer {
    uint64_t shapes = 0;  // That asked about the cell.
    bool is_active = false;
  };

  SPOROS_INLINE bool has_block_of(const Point& c) const {
    using Block = typename Level<Tree, Topology<Tree>::block_level>::Span;
    return checks_.holdings->own.contains(Block::quotient(c) - to_rank<Tree::rank>(checks_.holdings->first_block));
  }

  // Whether no other rank has a say in the cell.
  SPOROS_INLINE bool is_local(const Point& c) const {
    const Holdings* holdings = checks_.holdings;
    if (holdings == nullptr || !to_rank<Tree::rank>(holdings->domain).contains(c)) return true;
    return holdings->phase != Phase::filling && has_block_of(c);
  }

  [[gnu::noinline]] SPOROS_FUNCTION bool check_asked(Point c) const {
    return checks_.holdings->phase == Phase::filling || look_up(c).shapes != 0 || refuse(unknown_cell, c);
  }

  [[gnu::noinline]] SPOROS_FUNCTION bool check_read(Point c, const GhostAccess& view) const {
    if (checks_.holdings->phase == Phase::filling) {
      raise_flag(&checks_.holdings->has_used_foreign_values);
      return true;
    }
    const Answer answer = look_up(c);
    if (answer.shapes == 0) return refuse(unknown_cell, c);
    return !answer.is_active || (answer.shapes & view.fresh) != 0 || refuse(stale_value, c);
  }

  [[gnu::noinline]] SPOROS_FUNCTION bool check_use(Point c, GhostAccess& view) const {
    if (checks_.holdings->phase != Phase::settled) {
      raise_flag(&checks_.holdings->has_used_foreign_values);
      return true;
    }
    const uint64_t shapes = look_up(c).shapes;
    if ((shapes & (view.fresh | view.summed)) == 0) return refuse(shapes == 0 ? unknown_cell : stale_value, c);
    raise_flag(&view.may_be_written);
    return true;
  }

  SPOROS_FUNCTION Answer look_up(const Point& c) const {
    const Coord<4> origin = to_rank<4>(c - Brick::remainder(c));
    const auto index = static_cast<uint32_t>(Brick::index(Brick::remainder(c)));
    const KnownBrick* brick = checks_.holdings->known;
    const KnownBrick* const end = brick + checks_.holdings->known_count;
    for (const KnownBrick* above = end; brick != above;) {
      const KnownBrick* middle = brick + (above - brick) / 2;
      if (middle->origin < origin) {
        brick = middle + 1;
      } else {
        above = middle;
      }
    }
    Answer answer;
    for (; brick != end && brick->origin == origin; ++brick) {
      if ((brick->asked[index / 64] >> index % 64 & 1) != 0) answer.shapes |= brick->shape;
      if ((brick->active[index / 64] >> index % 64 & 1) != 0) answer.is_active = true;
    }
    return answer;
  }

  // Host code outside a kernel would go on with a wrong answer until a fault was noticed, so it throws at once.
  SPOROS_FUNCTION bool refuse(Refusal kind, const Point& c) const {
    const Coord<4> at = to_rank<4>(c);
    SPOROS_ON_HOST(throw_refusal(*checks_.source, {1, kind, 0, {at[0], at[1], at[2], at[3]}});)
    SPOROS_ON_DEVICE(checks_.faults.report(kind, at[0], at[1], at[2], at[3]);)
    return false;
  }

  Checks checks_;
};

}  // namespace sporos::detail

#include <sporos/openvdb/detail/exchange.hpp>

#include <algorithm>

namespace sporos::detail {
namespace {

// Room to dilate. It is not much, since a tree without Pointer levels stores its whole domain.
constexpr int margin = 32;

int in_range(int64_t coordinate) {
  return static_cast<int>(std::clamp<int64_t>(coordinate, -coord_limit, coord_limit));
}

}  // namespace

Box<3> domain_around(const Box<3>& bounds, const TreeShape& tree) {
  if (tree.levels[0].kind == LevelKind::hash) return {Coord<3>::all(-coord_limit), Coord<3>::all(coord_limit)};

  Box<3> domain = bounds;
  for (int axis = 0; axis < 3; ++axis) {
    const int lo = bounds.lo[axis], hi = bounds.hi[axis];
    const int capacity = tree.capacity[axis];
    if (capacity == 0) {
      domain.lo[axis] = in_range(lo - margin);
      domain.hi[axis] = in_range(hi + margin);
      continue;
    }
    // A fixed root stays at 0 if that holds the cells, and is otherwise centred on them.
    const int64_t spare = capacity - (int64_t{hi} - lo);
    if (spare < 0) {
      throw DomainError("its cells, " + to_string(bounds) + ", do not fit in any domain of a tree that holds " +
                        to_string(tree.capacity, 3) + "; write its root as Pointer<> or Hash<>");
    }
    const int64_t start = lo >= 0 && hi <= capacity ? 0 : lo - spare / 2;
    domain.lo[axis] = in_range(start);
    domain.hi[axis] = in_range(start + capacity);
  }
  return domain;
}

}  // namespace sporos::detail

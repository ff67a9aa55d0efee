// Keeping volumes with different transforms off one grid.
#include "messages.hpp"

#include <sstream>

namespace sporos::detail {
namespace {

using Point = VdbTransform::Point;

struct Placing {
  std::string volume;
  VdbTransform transform;
};

// Whether both put the box in the same place. Many programs make their matrices in float, so they need not be equal.
bool agree(const VdbTransform& a, const VdbTransform& b, const Box<3>& box) {
  constexpr double tolerance = 1e-3;  // In cells.
  if (a == b) return true;
  for (int corner = 0; corner < 8; ++corner) {
    Point p;
    for (int axis = 0; axis < 3; ++axis) p[axis] = (corner >> axis & 1) == 0 ? box.lo[axis] - 1 : box.hi[axis];
    const Point error = a.to_index(b.to_world(p)) - p;
    if (!(dot(error, error) <= tolerance * tolerance)) return false;
  }
  return true;
}

std::string describe(const VdbTransform& transform) {
  std::ostringstream text;
  text.precision(9);
  const auto add = [&](const char* words, const Point& p) {
    text << words << '(' << p[0] << ", " << p[1] << ", " << p[2] << ')';
  };
  add("origin ", transform.to_world(Point{}));
  for (int axis = 0; axis < 3; ++axis) {
    add(axis == 0 ? " and steps " : ", ",
        transform.to_world(Point{axis == 0, axis == 1, axis == 2}) - transform.to_world(Point{}));
  }
  return text.str() + (transform.is_linear() ? "" : " in a frustum");
}

}  // namespace

void require_same_placing(GridStorage& grid, const VdbSource& source) {
  if (grid.active_count() == 0) grid.placing.reset();
  const auto* placing = std::any_cast<Placing>(&grid.placing);
  if (placing == nullptr || agree(placing->transform, source.properties.transform, source.bounds)) return;
  throw DomainError("its transform has " + describe(source.properties.transform) + ", but grid '" + grid.label() +
                    "' has the cells of volume " + in_quotes(placing->volume) + ", whose transform has " +
                    describe(placing->transform) + "; read it onto another grid, or clear() this one first");
}

void note_placing(GridStorage& grid, const VdbProperties& volume) {
  if (!grid.placing.has_value()) grid.placing = Placing{volume.name, volume.transform};
}

}  // namespace sporos::detail

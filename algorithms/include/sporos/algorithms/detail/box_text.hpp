// Boxes in error messages.
#pragma once

#include <sporos/containers/coord.hpp>

#include <string>

namespace sporos::detail {

template <int R>
std::string box_text(const Box<R>& box) {
  const auto corner = [](const Coord<R>& c) {
    std::string text;
    for (int axis = 0; axis < R; ++axis) text.append(axis == 0 ? "(" : ", ").append(std::to_string(c[axis]));
    return text + ")";
  };
  return corner(box.lo) + " to " + corner(box.hi);
}

}  // namespace sporos::detail

// Which side of a level set's surface a cell is on, when its value does not say.
//
// The *interior* is the far side from the background: the negative cells, unless the background is negative. A cell
// that holds the background is *unset*, whether it is active or not, since dilating a grid makes such cells on both
// sides. The *surface* is the layer of interior cells that touch the outer half of the band.
#pragma once

#include <sporos/core/macros.hpp>

#include <cstdint>

namespace sporos::detail {

// With a background of 0 or NaN there is no far side.
template <class T>
SPOROS_INLINE bool is_opposite(T value, T background) {
  return background > 0 ? value < 0 : background < 0 && value > 0;
}

// 1 in the interior, -1 outside it, and 0 for an unset cell.
template <class T>
SPOROS_INLINE int8_t side_of(T value, T background) {
  return static_cast<int8_t>(value == background ? 0 : is_opposite(value, background) ? 1 : -1);
}

// What a ray from a cell meets, up to the first cell that is not unset.
struct Sight {
  int8_t side = 0;            // That cell's, or 0 if there is none.
  bool is_new = false;        // That cell used to be on the other side.
  bool lost_surface = false;  // On the way, there used to be surface.

  SPOROS_INLINE bool shows_change() const { return is_new || lost_surface; }
};

// The six rays along the axes vote; look(axis, step) gives the Sight of one, for a step of -1 or 1. A closed band is
// unanimous. Unlike a flood, a vote does not leak through an open one, and a cell whose rays see no change keeps its
// side, so the ground stays solid when a droplet above it goes. A cell needs `votes_needed` to join the interior.
template <class Look>
SPOROS_INLINE bool is_interior(bool was_interior, int votes_needed, const Look& look) {
  int votes = 0, escapes = 0, backings = 0;
  bool has_changed = false, has_reason_to_join = false, has_grown = false;
  for (int axis = 0; axis < 3; ++axis) {
    const Sight rays[2] = {look(axis, -1), look(axis, 1)};
    for (int n = 0; n < 2; ++n) {
      const Sight &ray = rays[n], &opposite = rays[1 - n];
      votes += ray.side;
      has_changed = has_changed || ray.shows_change();
      has_reason_to_join = has_reason_to_join || (ray.side > 0 && ray.shows_change());
      has_grown = has_grown || (ray.side > 0 && ray.is_new);
      if (ray.side != 0 || !ray.lost_surface) continue;
      // A ray through lost surface into nothing has left a solid that is gone, or has entered one that has grown.
      ++escapes;
      backings += opposite.side > 0 && opposite.shows_change() ? 1 : 0;
    }
    if (was_interior && votes - escapes >= 2 * (2 - axis)) return true;  // The other rays cannot outvote these.
  }
  if (was_interior) return !has_changed || (has_grown && votes >= 0);
  return has_reason_to_join && votes + backings >= votes_needed;
}

}  // namespace sporos::detail

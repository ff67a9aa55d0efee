// A narrow band of signed distances in cells, negative inside, and one step of its motion.
#pragma once

#include <sporos/sporos.hpp>

#include <cmath>

namespace sp = sporos;

using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Bitmasked<8, 8, 8>>>;
using Field = sp::SparseView<float, Grid>;
using Around = sp::Stencil<Field, sp::Star<1>>;
using Cell = Grid::Cell;
using Point = sp::Vec<float, 3>;

constexpr float pi = 3.14159265f;
constexpr float half_width = 4, background = 100;

// Once around the line along z through (x, y), in steps so small that nothing moves by a whole cell.
struct Orbit {
  int x, y, step_count;

  SPOROS_FUNCTION float turn() const { return 2 * pi / step_count; }
  SPOROS_FUNCTION Point start_of(Grid::Coord c, int step) const {
    const float cosine = cosf(step * turn()), sine = sinf(step * turn());
    return {x + cosine * (c[0] - x) + sine * (c[1] - y), y - sine * (c[0] - x) + cosine * (c[1] - y), c[2]};
  }
};

SPOROS_FUNCTION inline Grid::Coord unit(int axis) { return {axis == 0, axis == 1, axis == 2}; }

// Solves |grad phi| = 1 from the neighbours. The background is the same inside and outside, so only active neighbours
// can tell the sign.
SPOROS_FUNCTION inline float distance_from(const Around& phi) {
  Point nearer;
  float side = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const Grid::Coord e = unit(axis);
    nearer[axis] = fminf(fabsf(phi(e)), fabsf(phi(-e)));
    side += (phi.active(e) ? phi(e) : 0) + (phi.active(-e) ? phi(-e) : 0);
  }
  const float a = fminf(nearer[0], fminf(nearer[1], nearer[2])), c = fmaxf(nearer[0], fmaxf(nearer[1], nearer[2]));
  const float b = nearer[0] + nearer[1] + nearer[2] - a - c;
  float d = a + 1;
  if (d > b) d = (a + b + sqrtf(2 - (a - b) * (a - b))) / 2;
  if (d > c) d = (a + b + c + sqrtf(3 - (a - b) * (a - b) - (a - c) * (a - c) - (b - c) * (b - c))) / 3;
  return copysignf(d, side);
}

template <class Function>
void update(const char* label, const Field& phi, const Field& spare, const Function& f) {
  sp::transform(label, sp::ActivePolicy(phi.grid()).with(sp::stencil<sp::Star<1>>(phi)), spare, f);
  sp::swap_values(phi, spare);
}

static inline void advance(const Field& phi, const Field& spare, const Orbit& orbit, int step) {
  const Grid grid = phi.grid();
  sp::dilate(grid, sp::Star<1>{}, phi, SPOROS_LAMBDA(Cell, Around u) { return distance_from(u); });
  // Lax-Wendroff, an axis at a time. Past the band's edge, the values are extrapolated.
  for (const int axis : {step % 2, 1 - step % 2}) {
    update(
        "advect", phi, spare, SPOROS_LAMBDA(Cell c, Around u) {
          const float speed = orbit.turn() * (axis == 0 ? orbit.y - c.coord()[1] : c.coord()[0] - orbit.x);
          const Grid::Coord e = unit(axis);
          float ahead = u.active(e) ? u(e) - u(0, 0, 0) : 0, behind = u.active(-e) ? u(0, 0, 0) - u(-e) : ahead;
          if (!u.active(e)) ahead = behind;
          return u(0, 0, 0) - speed * (ahead + behind) / 2 + speed * speed * (ahead - behind) / 2;
        });
  }
  update(
      "redistance", phi, spare,
      SPOROS_LAMBDA(Cell, Around u) { return fabsf(u(0, 0, 0)) < half_width - 1 ? u(0, 0, 0) : distance_from(u); });
  sp::deactivate_if("trim", sp::ActivePolicy(grid), SPOROS_LAMBDA(Cell c) { return fabsf(phi(c)) > half_width; });
}

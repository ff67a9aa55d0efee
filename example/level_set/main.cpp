// Carries a sphere once around the z axis, as a narrow band of signed distances that are negative inside.
#include <sporos/sporos.hpp>

#include <cmath>
#include <cstdio>

namespace sp = sporos;

using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Bitmasked<8, 8, 8>>>;
using Field = sp::SparseView<float, Grid>;
using Around = sp::Stencil<Field, sp::Star<1>>;
using Cell = Grid::Cell;
using Point = sp::Vec<float, 3>;

constexpr float pi = 3.14159265f;
constexpr float radius = 14, orbit = 16, half_width = 4;
constexpr float background = 100;
constexpr int reach = 40, step_count = 320;
constexpr float turn = 2 * pi / step_count;  // In each step, so that nothing moves by a whole cell.

SPOROS_FUNCTION float exact_distance(Grid::Coord c, int step) {
  const Point from_centre{c[0] - orbit * cosf(step * turn), c[1] - orbit * sinf(step * turn), c[2]};
  return sqrtf(dot(from_centre, from_centre)) - radius;
}

SPOROS_FUNCTION Grid::Coord unit(int axis) { return {axis == 0, axis == 1, axis == 2}; }

// Solves |grad phi| = 1 from the neighbours. The background is the same inside and outside, so only active neighbours
// can tell the sign.
SPOROS_FUNCTION float distance_from(const Around& phi) {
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
void update(const char* label, Field& phi, Field& spare, const Function& f) {
  sp::transform(label, sp::ActivePolicy(phi.grid()).with(sp::stencil<sp::Star<1>>(phi)), spare, f);
  std::swap(phi, spare);
}

void advance(Field& phi, Field& spare, int step) {
  const Grid grid = phi.grid();
  sp::dilate(grid, sp::Star<1>{}, phi, SPOROS_LAMBDA(Cell, Around u) { return distance_from(u); });
  // Lax-Wendroff, an axis at a time. Past the band's edge, the values are extrapolated.
  for (const int axis : {step % 2, 1 - step % 2}) {
    update(
        "advect", phi, spare, SPOROS_LAMBDA(Cell c, Around u) {
          const float speed = turn * (axis == 0 ? -c.coord()[1] : c.coord()[0]);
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

// Prints a row of the table, and returns whether it is good.
bool report(const Field& phi, int step) {
  // A ray along each column adds up the lengths inside. A gap in the band is on the side of the cells at its two ends.
  const sp::RayTracer tracer(phi.grid());
  float volume = 0, error = 0;
  int holes = 0;
  sp::parallel_reduce(
      "volume", sp::MDRangePolicy<sp::Rank<2>>({-reach, -reach}, {reach, reach}),
      SPOROS_LAMBDA(int i, int j, float& length, int& wrong) {
        float last = background, last_z = -reach;
        tracer.trace(sp::Ray<float, 3>{{i, j, -reach}, {0, 0, 1}}, [&](Cell c, float, float) {
          const float z = c.coord()[2], now = phi(c);
          if ((now < 0) != (last < 0)) {
            length += (now < 0 ? -1 : 1) * (z - now / (now - last));
            wrong += z > last_z + 1;
          }
          last = now;
          last_z = z;
        });
        wrong += last < 0;
      },
      volume, holes);
  sp::parallel_reduce(
      "error", sp::ActivePolicy(phi.grid()),
      SPOROS_LAMBDA(Cell c, float& worst) {
        if (fabsf(phi(c)) < 1) worst = fmaxf(worst, fabsf(phi(c) - exact_distance(c.coord(), step)));
      },
      sp::Max<float>(error));

  const float change = volume / (4 * pi / 3 * radius * radius * radius) - 1;
  std::printf("%5d %7ld %9.1f %+7.2f%% %7.3f %6d\n", step, phi.grid().active_count(), volume, 100 * change, error,
              holes);
  return fabsf(change) < 0.01f && error < 0.2f && holes == 0;
}

int main() try {
  const Grid grid("band", Grid::Coord::all(-reach), Grid::Coord::all(reach));
  Field phi("phi", grid, background), spare("spare", grid, background);
  sp::parallel_activate(
      "seed", grid, sp::MDRangePolicy<sp::Rank<3>>({-reach, -reach, -reach}, {reach, reach, reach}),
      SPOROS_LAMBDA(int i, int j, int k) {
        const float distance = exact_distance({i, j, k}, 0);
        if (fabsf(distance) <= half_width) phi(grid.activate(i, j, k)) = distance;
      });

  std::printf(" step   cells    volume   change   error  holes\n");
  bool is_good = report(phi, 0);
  for (int step = 1; step <= step_count; ++step) {
    advance(phi, spare, step);
    if (step % (step_count / 8) == 0) is_good &= report(phi, step);
  }
  return is_good ? 0 : 1;
} catch (const sp::Error& error) {
  std::fprintf(stderr, "level_set: %s\n", error.what());
  return 1;
}

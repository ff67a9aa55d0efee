// Carries a surface once around an axis, and compares it with where it should be. The surface is a sphere, or a level
// set from a .vdb file.
#include "../volume_files.hpp"
#include "band.hpp"

#include <cstdio>

struct Measures {
  float volume = 0, error = 0;
  int holes = 0;
};

Measures measure(const Field& phi, const Field& start, const Orbit& orbit, int step) {
  // A ray along each column adds up the lengths inside. A gap in the band is on the side of the cells at its two ends.
  const sp::RayTracer tracer(phi.grid());
  const Grid::Box box = phi.grid().domain();
  Measures result;
  sp::parallel_reduce(
      "volume", sp::MDRangePolicy<sp::Rank<2>>({box.lo[0], box.lo[1]}, {box.hi[0], box.hi[1]}),
      SPOROS_LAMBDA(int i, int j, float& length, int& wrong) {
        float last = background, last_z = 0;
        tracer.trace(sp::Ray<float, 3>{{i, j, box.lo[2]}, {0, 0, 1}}, [&](Cell c, float, float) {
          const float z = c.coord()[2] - box.lo[2], now = phi(c);
          if ((now < 0) != (last < 0)) {
            length += (now < 0 ? -1 : 1) * (z - now / (now - last));
            wrong += z > last_z + 1;
          }
          last = now;
          last_z = z;
        });
        wrong += last < 0;
      },
      result.volume, result.holes);
  const Grid start_grid = start.grid();
  sp::parallel_reduce(
      "error", sp::ActivePolicy(phi.grid()),
      SPOROS_LAMBDA(Cell c, float& worst) {
        if (fabsf(phi(c)) >= 1) return;
        const float exact = sp::sample_linear(start_grid.accessor(), start, orbit.start_of(c.coord(), step));
        worst = fmaxf(worst, fabsf(phi(c) - fminf(exact, half_width)));
      },
      sp::Max<float>(result.error));
  return result;
}

struct Outcome {
  Field phi;
  bool is_accurate = true;
};

// The band moves on a grid with the domain of `start`. Prints a table.
Outcome carry(const Field& start, const Orbit& orbit) {
  const Grid grid("band", start.grid().domain().lo, start.grid().domain().hi);
  Outcome outcome{Field("surface", grid, background)};
  Field spare("spare", grid, background);
  sp::deep_copy(outcome.phi, start);

  std::printf(" step   cells    volume   change   error  holes\n");
  const float first_volume = measure(start, start, orbit, 0).volume;
  for (int step = 0; step <= orbit.step_count; ++step) {
    if (step > 0) advance(outcome.phi, spare, orbit, step);
    if (step % (orbit.step_count / 8) != 0) continue;
    const auto [volume, error, holes] = measure(outcome.phi, start, orbit, step);
    const float change = volume / first_volume - 1;
    std::printf("%5d %7ld %9.1f %+7.2f%% %7.3f %6d\n", step, grid.active_count(), volume, 100 * change, error, holes);
    outcome.is_accurate &= fabsf(change) < 0.01f && error < 0.2f && holes == 0;
  }
  return outcome;
}

Outcome carry_sphere() {
  constexpr int radius = 14, centre = 16, reach = 40;
  const Grid grid("start", Grid::Coord::all(-reach), Grid::Coord::all(reach));
  const Field start("start", grid, background);
  sp::parallel_activate(
      "seed", grid, sp::MDRangePolicy<sp::Rank<3>>({-reach, -reach, -reach}, {reach, reach, reach}),
      SPOROS_LAMBDA(int i, int j, int k) {
        const Point from_centre{i - centre, j, k};
        const float distance = sqrtf(dot(from_centre, from_centre)) - radius;
        if (fabsf(distance) <= half_width) start(grid.activate(i, j, k)) = distance;
      });
  return carry(start, {0, 0, 320});
}

#ifdef WITH_OPENVDB
// About the middle of its bounding box.
Field carry_volume(const sp::VdbVolume<double, Grid>& volume) {
  const auto distance = volume.view;
  if (volume.grid_class == sp::VdbClass::fog_volume || !(sp::min_value(distance) < 0 && distance.background() > 0)) {
    throw sp::Error("grid '" + volume.name + "' is not a level set: it needs distances that are negative inside");
  }
  const double h = volume.transform.cell_size();
  const auto [lo, hi] = volume.grid.bounding_box();
  const int x = lo[0] + (hi[0] - lo[0]) / 2, y = lo[1] + (hi[1] - lo[1]) / 2, room = 8;
  const int reach = static_cast<int>(std::hypot(hi[0] - x, hi[1] - y)) + room;
  const Grid grid("start", {x - reach, y - reach, lo[2] - room}, {x + reach, y + reach, hi[2] + room});
  const Field start("start", grid, background);
  sp::activate(grid, volume.grid);
  sp::parallel_for(
      "to cells", sp::ActivePolicy(grid),
      SPOROS_LAMBDA(Cell c) { start(c) = static_cast<float>(distance(c.coord()) / h); });
  return carry(start, {x, y, 8 * reach}).phi;
}

void write(const std::string& path, const Field& phi, const sp::VdbTransform& transform) {
  const auto h = static_cast<float>(transform.cell_size());
  const Field distance("surface", phi.grid(), half_width * h);
  sp::axpby(h, phi, 0, distance);
  sp::write_vdb(path, sp::VdbVolume(distance, transform, sp::VdbClass::level_set));
}
#endif

int main(int argc, char** argv) try {
  const FileOptions options = parse_file_options(argc, argv, "Carries a surface once around an axis.",
                                                 "A .vdb file with a level set [a sphere]");
#ifdef WITH_OPENVDB
  if (options.input) {
    const auto volume = read_input<Grid>(options);
    const Field phi = carry_volume(volume);
    if (options.output) write(*options.output, phi, volume.transform);
    return 0;
  }
#else
  refuse_files(options);
#endif
  const Outcome outcome = carry_sphere();
#ifdef WITH_OPENVDB
  if (options.output) write(*options.output, outcome.phi, {});
#endif
  return outcome.is_accurate ? 0 : 1;
} catch (const sp::Error& error) {
  std::fprintf(stderr, "level_set: %s\n", error.what());
  return 1;
}

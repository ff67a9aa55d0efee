#include <sporos/core/dispatch/spaces.hpp>

#include <unistd.h>
#include <nlohmann/json.hpp>

#include <chrono>
#include <cstdio>
#include <map>

#include "options.hpp"
#include "picture.hpp"
#include "seeding.hpp"
#include "simulation.hpp"

namespace mpm3d {
namespace {

const std::map<std::string, decltype(&make_simulation<sporos::Serial>)>& spaces() {
  static const std::map<std::string, decltype(&make_simulation<sporos::Serial>)> built{
      {"serial", make_simulation<sporos::Serial>},
#ifdef SPOROS_ENABLE_OPENMP
      {"openmp", make_simulation<sporos::OpenMP>},
#endif
#ifdef SPOROS_ENABLE_CUDA
      {"cuda", make_simulation<sporos::Cuda>},
#endif
  };
  return built;
}

std::vector<Point> seed(const Options& options) {
  constexpr std::size_t bytes_per_particle = 300;  // Its state, and a copy to sort or to draw.
  const auto memory =
      static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t most = std::min(memory / bytes_per_particle, most_particles);
  if (!options.mesh) return seed_cube(options.grid, most);
  const Mesh mesh = load_mesh(*options.mesh);
  try {
    return seed_mesh(mesh, options.grid, most);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(options.mesh->string() + ": " + error.what());
  }
}

void draw(const Simulation& simulation, const Options& options, int number) {
  char name[32];
  std::snprintf(name, sizeof(name), "frame_%03d.png", number);
  const Frame frame = simulation.frame();
  write_picture(options.out / name, frame.positions, frame.speeds, options.grid, look_of(options.material));
}

// Returns the seconds that the steps took.
double animate(Simulation& simulation, const Options& options) {
  constexpr double frames_per_second = 40;
  constexpr double most_frames = 200;
  const double spacing =
      std::max({1.0, std::round(1 / frames_per_second / options.dt), std::ceil(options.steps / most_frames)});
  std::filesystem::create_directories(options.out);
  draw(simulation, options, 0);

  std::chrono::duration<double> elapsed{};
  for (int done = 0, frames = 0; done < options.steps;) {
    const auto steps = static_cast<int>(std::min<double>(spacing, options.steps - done));
    const auto start = std::chrono::steady_clock::now();
    const bool is_stable = simulation.advance(steps);
    elapsed += std::chrono::steady_clock::now() - start;
    done += steps;
    if (!is_stable) {
      char message[200];
      std::snprintf(message, sizeof(message),
                    "the %s blew up by step %d: the time step --dt %g is too long for grid %d, whose default is %g",
                    options.material.c_str(), done, options.dt, options.grid, stable_dt(options.grid));
      throw std::runtime_error(message);
    }
    draw(simulation, options, ++frames);
    std::printf("  step %d of %d, t = %.3f s, %ld active nodes\n", done, options.steps,
                done * static_cast<double>(options.dt), simulation.usage().active_nodes);
    std::fflush(stdout);
  }
  return elapsed.count();
}

void report(const Simulation& simulation, const Options& options, std::size_t particles, double seconds) {
  constexpr double mib = 1 << 20;
  const Usage usage = simulation.usage();
  const auto center = simulation.center_of_mass();
  if (options.steps > 0) {
    std::printf("Speed:    %.2f s for the steps, %.1f million particle updates a second\n", seconds,
                static_cast<double>(particles) * options.steps / seconds / 1e6);
  }
  std::printf("Memory:   %.2f MiB for the sparse grid, where a dense one takes %.2f MiB; %.1f MiB with the particles\n",
              static_cast<double>(usage.grid_bytes) / mib, std::pow(options.grid, 3) * 4 * sizeof(float) / mib,
              static_cast<double>(usage.total_bytes) / mib);
  std::printf("Centre:   (%.4f, %.4f, %.4f)\nPictures: %s\n", center[0], center[1], center[2],
              (options.out / "frame_*.png").c_str());
  if (!options.json) return;
  const nlohmann::ordered_json results{{"particles", particles},
                                       {"steps", options.steps},
                                       {"seconds", seconds},
                                       {"center_of_mass", center},
                                       {"memory_bytes", usage.total_bytes}};
  std::puts(results.dump().c_str());
}

void run(const Options& options) {
  if (!spaces().contains(options.space)) throw std::runtime_error("this build has no " + options.space + " back end");
  const std::vector<Point> positions = seed(options);
  const auto simulation = spaces().at(options.space)(options, positions);
  std::printf("%zu particles, grid %d, %d steps of %g s, on %s with %d threads\n", positions.size(), options.grid,
              options.steps, options.dt, options.space.c_str(), simulation->threads());
  report(*simulation, options, positions.size(), animate(*simulation, options));
}

}  // namespace
}  // namespace mpm3d

int main(int argc, char** argv) {
  try {
    if (const auto options = mpm3d::parse_options(argc, argv, mpm3d::spaces().contains("openmp") ? "openmp" : "serial"))
      mpm3d::run(*options);
    return 0;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "mpm3d: %s\n", error.what());
    return 1;
  }
}

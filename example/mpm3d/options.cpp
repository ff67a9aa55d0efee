#include "options.hpp"

#include <CLI/CLI.hpp>

#include <cmath>
#include <iostream>

namespace mpm3d {

std::optional<Options> parse_options(int argc, char** argv, const std::string& default_space) {
  constexpr int smallest_grid = 8;
  constexpr double default_seconds = 1.0;
  Options options;
  options.space = default_space;

  CLI::App app("Drops a block of liquid, snow or jelly, or a mesh filled with it, into a tank.", "mpm3d");
  app.add_option("--grid", options.grid, "Nodes on each side of the tank")->capture_default_str();
  const auto* steps = app.add_option("--steps", options.steps, "Time steps [enough for 1 second]");
  const auto* dt = app.add_option("--dt", options.dt, "Seconds in a time step [stable for the grid]");
  app.add_option("--material", options.material, "What to drop")
      ->check(CLI::IsMember({"liquid", "snow", "jelly"}))
      ->capture_default_str();
  app.add_option("--mesh", options.mesh, "An OBJ, PLY or STL file to fill [a cube]")->type_name("FILE");
  app.add_option("--out", options.out, "The folder for the pictures")->type_name("DIR")->capture_default_str();
  app.add_option("--space", options.space, "Where to run")
      ->check(CLI::IsMember({"serial", "openmp", "cuda"}))
      ->capture_default_str();
  app.add_flag("--json", options.json, "End with the results as one line of JSON");
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    std::cout << app.help();
    return std::nullopt;
  }

  if (options.grid < smallest_grid) {
    throw std::runtime_error("grid " + std::to_string(options.grid) +
                             " is too small: the walls are 3 cells thick, so --grid must be at least " +
                             std::to_string(smallest_grid));
  }
  if (dt->empty()) options.dt = stable_dt(options.grid);
  if (!std::isnormal(options.dt) || options.dt < 0)
    throw std::runtime_error("--dt must be a positive number of seconds");
  if (steps->empty()) options.steps = static_cast<int>(std::clamp(std::round(default_seconds / options.dt), 10.0, 1e9));
  if (options.steps < 0) throw std::runtime_error("--steps must not be negative");
  return options;
}

}  // namespace mpm3d

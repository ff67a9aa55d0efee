// Solves Poisson's equation on a box and on an irregular region, and compares with a known solution.
// Given a .vdb file, it solves on that grid's active cells instead, with their values as the source and 0 around them.
#include <sporos/sporos.hpp>

#include "../sponge.hpp"
#include "../volume_files.hpp"

#include <cmath>
#include <cstdio>

namespace sp = sporos;

using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Bitmasked<8, 8, 8>>>;
using Field = sp::SparseView<double, Grid>;
using Cell = Grid::Cell;
using Coord = Grid::Coord;

// Its negative Laplacian is 12 times itself.
SPOROS_FUNCTION double exact(Coord c, double h) { return sin(3 * h * c[0]) * cos(2 * h * c[1]) * exp(h * c[2]); }

struct Result {
  Field x;
  sp::SolveReport report;
  double error;
};

Result solve(bool is_box, int n) {
  const double h = 1.0 / n;
  const int r = n / 2;
  const Grid grid("region", {-r, -r, -r}, {r, r, r});
  const Field x("solution", grid), b("b", grid);
  sp::parallel_activate(
      "region", grid, sp::MDRangePolicy<sp::Rank<3>>({-r, -r, -r}, {r, r, r}), SPOROS_LAMBDA(int i, int j, int k) {
        if (is_box || in_sponge(h * i, h * j, h * k)) b(grid.activate(i, j, k)) = 12 * exact({i, j, k}, h);
      });

  const auto boundary = SPOROS_LAMBDA(Coord outside) { return sp::Boundary::dirichlet(exact(outside, h)); };
  const sp::Poisson<double, Grid> poisson(grid, boundary, h);
  const sp::SolveReport report = poisson.solve(x, b, {.tolerance = 1e-6});
  // Go on from there, until the grid's error is all that is left.
  poisson.solve(x, b, {.tolerance = 1e-10});

  sp::transform(sp::ActivePolicy(grid), b, SPOROS_LAMBDA(Cell c) { return x(c) - exact(c.coord(), h); });
  return {x, report, sp::norm_inf(b)};
}

#ifdef WITH_OPENVDB
void solve_file(const FileOptions& options) {
  const auto source = read_input<Grid>(options);
  const Field x("solution", source.grid);
  const sp::SolveReport report =
      sp::solve_poisson(x, source.view, sp::Boundary::dirichlet(0), source.transform.cell_size());
  std::printf("%ld cells, %d iterations, residual %.1e, largest size of the solution %.6g\n",
              source.grid.active_count(), report.iterations, report.residual, sp::norm_inf(x));
  if (options.output) sp::write_vdb(*options.output, sp::VdbVolume(x, source.transform));
}
#endif

int main(int argc, char** argv) try {
  FileOptions options = parse_file_options(argc, argv, "Solves Poisson's equation.",
                                           "The finest side, at least 32 [64]; or a .vdb file with the source");
  const std::optional<int> side = as_number(options.input.value_or("64"));
  if (side) options.input.reset();
  const int finest = side.value_or(0);
  if (side && finest < 32) throw sp::Error("the finest side must be at least 32, to show the order of the error");
#ifdef WITH_OPENVDB
  if (options.input) {
    solve_file(options);
    return 0;
  }
#else
  refuse_files(options);
#endif
  bool is_right = true;
  std::printf("region   side      cells  iterations  residual  max error  order\n");
  for (const bool is_box : {true, false}) {
    double coarser_error = 0;
    for (int n = 16; n <= finest; n *= 2) {
      const auto [x, report, error] = solve(is_box, n);
      std::printf("%-7s %5d %10ld %11d %9.1e %10.2e", is_box ? "box" : "sponge", n, x.grid().active_count(),
                  report.iterations, report.residual, error);
      const double order = std::log2(coarser_error / error);
      n == 16 ? std::printf("\n") : std::printf(" %6.2f\n", order);
      is_right = is_right && report.iterations < 15 && (n == 16 || order > (is_box ? 1.9 : 1.7));
      coarser_error = error;
#ifdef WITH_OPENVDB
      if (options.output && !is_box && 2 * n > finest)
        sp::write_vdb(*options.output, sp::VdbVolume(x, sp::VdbTransform(1.0 / n)));
#endif
    }
  }
  return is_right ? 0 : 1;
} catch (const sp::Error& error) {
  std::fprintf(stderr, "poisson: %s\n", error.what());
  return 1;
}

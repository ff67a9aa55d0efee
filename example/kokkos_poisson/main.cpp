// Solves -div(k grad x) = 1 in a shell of layered material with Kokkos Kernels, and again without a matrix.
// Usage: kokkos_poisson [cells on a side, 48 by default] [Kokkos's options]
#include <sporos/kokkos_kernels.hpp>

#include "solver.hpp"

#include <cstdio>
#include <cstdlib>

namespace sp = sporos;

using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Bitmasked<8, 8, 8>>, Space>;
using Field = sp::SparseView<double, Grid>;
using Around = sp::Stencil<Field, sp::Star<1>>;
using Cell = Grid::Cell;
using Coord = Grid::Coord;

// Of the face towards a neighbour.
KOKKOS_INLINE_FUNCTION double conductance(const Around& k, Coord side) {
  return 2 * k(0, 0, 0) * k(side) / (k(0, 0, 0) + k(side));
}

KOKKOS_INLINE_FUNCTION Coord nth_side(int n) {
  Coord side;
  side[n / 2] = n % 2 == 0 ? -1 : 1;
  return side;
}

// x is 0 outside the shell, so the entries that assemble leaves out would add nothing.
int solve_with_matrix(const Field& x, const Field& b, const Field& k, double tolerance) {
  const sp::Numbering numbering(x.grid());
  const auto entry = SPOROS_LAMBDA(Cell /*c*/, Coord offset, Around around) {
    if (offset != Coord()) return -conductance(around, offset);
    double diagonal = 0;
    for (int n = 0; n < 6; ++n) diagonal += conductance(around, nth_side(n));
    return diagonal;
  };
  const auto a = sp::assemble<Matrix>("A", numbering, sp::Star<1>{}, entry, sp::stencil<sp::Star<1>>(k));

  const Vector solution("solution", a.numRows()), source("source", a.numRows());
  sp::pack(source, b, numbering);
  const int iterations = solve(a, solution, source, tolerance);
  sp::unpack(x, solution, numbering);
  return iterations;
}

void apply(const Field& out, const Field& in, const Field& k) {
  sp::parallel_for(
      "apply", sp::ActivePolicy(k.grid()).with(sp::stencil<sp::Star<1>>(in), sp::stencil<sp::Star<1>>(k)),
      SPOROS_LAMBDA(Cell c, Around u, Around around) {
        double outflow = 0;
        for (int n = 0; n < 6; ++n) outflow += conductance(around, nth_side(n)) * (u(0, 0, 0) - u(nth_side(n)));
        out(c) = outflow;
      });
}

bool solutions_agree(int side) {
  constexpr double tolerance = 1e-10;
  const int r = side / 2;
  const Grid grid("shell", {-r, -r, -r}, {r, r, r});
  const Field k("k", grid, 1.0), b("b", grid), x("x", grid), reference("reference", grid);
  sp::parallel_activate(
      "shell", grid, sp::MDRangePolicy<Space, Kokkos::Rank<3>>({-r, -r, -r}, {r, r, r}),
      SPOROS_LAMBDA(int i, int j, int l) {
        const int squared = i * i + j * j + l * l;
        if (squared < r * r && 4 * squared > r * r) k(grid.activate(i, j, l)) = (i + j + 2 * r) / 6 % 2 == 0 ? 1 : 100;
      });
  sp::fill(b, 1.0);

  const int iterations = solve_with_matrix(x, b, k, tolerance);
  const sp::SolveReport matrix_free =
      sp::conjugate_gradients([&](const Field& out, const Field& in) { apply(out, in, k); }, reference, b,
                              {.tolerance = tolerance, .max_iterations = 100 * side});
  sp::axpy(-1.0, reference, x);
  const double difference = sp::norm_inf(x) / sp::norm_inf(reference);
  std::printf("%ld cells on %s: %d iterations with Gauss-Seidel, %d without a matrix; they differ by %.1e\n",
              static_cast<long>(grid.active_count()), Space::name(), iterations, matrix_free.iterations, difference);
  return difference < 1e-8;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const int side = argc > 1 ? std::atoi(argv[1]) : 48;
  if (argc > 2 || side < 8 || side > 1024) {
    std::fprintf(stderr, "usage: kokkos_poisson [cells on a side, from 8 to 1024]\n");
    return 2;
  }
  return solutions_agree(side) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "kokkos_poisson: %s\n", error.what());
  return 1;
}

// Conjugate gradients on a sparse region that is spread over the ranks, checked against a known solution.
// Usage: mpiexec -n 4 mpi_cg [cells on a side, 64 by default]
#include <sporos/mpi.hpp>

#include "../sponge.hpp"

#include <cstdio>
#include <cstdlib>

namespace sp = sporos;

using Grid = sp::DistributedGrid<sp::Tree<sp::Pointer<>, sp::Bitmasked<8, 8, 8>>>;
using Field = sp::SparseView<double, Grid>;
using Cell = Grid::Cell;

// The negative Laplacian, with 0 outside the region. The loop exchanges the ghosts of `in`.
void apply(const Field& out, const Field& in) {
  sp::transform(
      "laplace", sp::ActivePolicy(in.grid()).with(sp::stencil<sp::Star<1>>(in)), out,
      SPOROS_LAMBDA(Cell, sp::Stencil<Field, sp::Star<1>> u) {
        return 6 * u(0, 0, 0) - u(-1, 0, 0) - u(1, 0, 0) - u(0, -1, 0) - u(0, 1, 0) - u(0, 0, -1) - u(0, 0, 1);
      });
}

bool solve(int n) {
  const double h = 1.0 / n;
  const int r = n / 2;
  const Grid grid(MPI_COMM_WORLD, "sponge", {-r, -r, -r}, {r, r, r});
  const Field exact("exact", grid), b("b", grid), x("x", grid);

  // Each rank activates one slab, and the grid deals the blocks out.
  const auto slab = [&](int rank) { return -r + 2 * r * rank / grid.comm_size(); };
  const sp::MDRangePolicy<sp::Rank<3>> mine({slab(grid.comm_rank()), -r, -r}, {slab(grid.comm_rank() + 1), r, r});
  sp::parallel_activate(
      "region", grid, mine, SPOROS_LAMBDA(int i, int j, int k) {
        if (in_sponge(h * i, h * j, h * k))
          exact(grid.activate(i, j, k)) = sin(3 * h * i) * cos(2 * h * j) * exp(h * k);
      });

  apply(b, exact);
  const sp::SolveReport report = sp::conjugate_gradients(apply, x, b, {.tolerance = 1e-10, .max_iterations = 20 * n});
  sp::axpy(-1, exact, x);
  const double error = sp::norm_inf(x);

  const long cells = grid.active_count();
  if (grid.comm_rank() == 0) {
    std::printf("%ld cells on %d ranks: %d iterations, residual %.1e, max error %.1e\n", cells, grid.comm_size(),
                report.iterations, report.residual, error);
  }
  return error < 1e-6;
}

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  int status = 2;
  try {
    const int n = argc > 1 ? std::atoi(argv[1]) : 64;
    if (argc > 2 || n < 8 || n > 16384) throw sp::Error("give the cells on a side, from 8 to 16384, or nothing");
    status = solve(n) ? 0 : 1;
  } catch (const sp::Error& error) {
    std::fprintf(stderr, "mpi_cg: %s\n", error.what());
  }
  MPI_Finalize();
  return status;
}

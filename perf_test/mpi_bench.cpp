// The sponge of example/mpi_cg on ranks of one thread: what each rank sends, and times beside those of a plain grid.
// Usage: mpiexec -n 2 mpi_bench [cells on a side] [repetitions, or 0 to time nothing]
#include <sporos/mpi.hpp>

#include "../example/sponge.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace sp = sporos;

using Tree = sp::Tree<sp::Pointer<>, sp::Bitmasked<8, 8, 8>>;
using Spread = sp::DistributedGrid<Tree, sp::Serial>;
using Star = sp::Star<1>;

template <class Grid>
struct Problem {
  using Field = sp::SparseView<double, Grid>;

  Grid grid;
  Field b{"b", grid};
  Field x{"x", grid};
  Field y{"y", grid};

  void seed(int part, int parts) const {
    const int r = grid.domain().hi[0];
    const double h = 0.5 / r;
    const sp::MDRangePolicy<sp::Serial, sp::Rank<3>> slab({-r + 2 * r * part / parts, -r, -r},
                                                          {-r + 2 * r * (part + 1) / parts, r, r});
    sp::parallel_activate(grid, slab, [&](int i, int j, int k) {
      if (in_sponge(h * i, h * j, h * k)) b(grid.activate(i, j, k)) = 1 + h * (i + 2 * j - k);
    });
  }

  static void laplace(const Field& out, const Field& in) {
    sp::transform(sp::ActivePolicy(in.grid()).with(sp::stencil<Star>(in)), out,
                  [](typename Grid::Cell /*cell*/, sp::Stencil<Field, Star> u) {
                    return 6 * u(0, 0, 0) - u(-1, 0, 0) - u(1, 0, 0) - u(0, -1, 0) - u(0, 1, 0) - u(0, 0, -1) -
                           u(0, 0, 1);
                  });
  }

  // Half as many iterations as the side has cells, which is far from convergence. Gives the residual.
  double iterate() const try {
    const int iterations = grid.domain().hi[0];
    return sp::conjugate_gradients(laplace, x, b, {.tolerance = 1e-14, .max_iterations = iterations}).residual;
  } catch (const sp::SolverError& error) {
    return error.report().residual;
  }
};

// Prints the least, the mean and the most over the ranks.
void print_spread(const char* name, int64_t mine, const Spread& grid) {
  std::vector<int64_t> all(static_cast<size_t>(grid.comm_size()));
  MPI_Gather(&mine, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
  if (grid.comm_rank() != 0) return;
  std::printf("%-24s least %9ld  mean %9ld  most %9ld\n", name, std::ranges::min(all),
              std::accumulate(all.begin(), all.end(), int64_t{0}) / grid.comm_size(), std::ranges::max(all));
}

struct Row {
  const char* name;
  int calls;
  std::function<void()> work;
  std::vector<double> seconds = {};
};

// The rows take turns, so that a drift of the machine reaches them alike.
void print_medians(std::vector<Row> rows, int repetitions, bool prints) {
  for (int n = 0; n < repetitions; ++n) {
    for (Row& row : rows) {
      if (row.calls > 1) row.work();
      MPI_Barrier(MPI_COMM_WORLD);
      const double start = MPI_Wtime();
      for (int call = 0; call < row.calls; ++call) row.work();
      MPI_Barrier(MPI_COMM_WORLD);
      row.seconds.push_back((MPI_Wtime() - start) / row.calls);
    }
  }
  for (Row& row : rows) {
    std::ranges::sort(row.seconds);
    if (prints) std::printf("%-44s %10.1f us\n", row.name, 1e6 * row.seconds[row.seconds.size() / 2]);
  }
}

bool measure(int r, int repetitions) {
  const Problem<Spread> spread{Spread(MPI_COMM_WORLD, "spread", {-r, -r, -r}, {r, r, r})};
  const Spread& grid = spread.grid;
  spread.seed(grid.comm_rank(), grid.comm_size());
  grid.rebalance();
  const auto exchange = [&] { sp::exchange_ghosts(sp::stencil<Star>(spread.b)); };
  exchange();
  const int64_t before = grid.bytes_sent();
  exchange();
  print_spread("cells", grid.owned_count(), grid);
  print_spread("bytes sent an exchange", grid.bytes_sent() - before, grid);
  if (repetitions == 0) return true;

  // It is empty except on rank 0.
  const bool is_first = grid.comm_rank() == 0;
  const Problem<Spread::Local> plain{Spread::Local("plain", {-r, -r, -r}, {r, r, r})};
  if (is_first) plain.seed(0, 1);
  plain.grid.shrink_to_fit();
  const double residual = spread.iterate();
  const bool agrees = !is_first || std::abs(plain.iterate() - residual) < 1e-6 * residual;

  print_medians({{"conjugate gradients, plain grid on one rank", 1, [&] { plain.iterate(); }},
                 {"conjugate gradients", 1, [&] { spread.iterate(); }},
                 {"Laplacian, plain grid on one rank", 10, [&] { plain.laplace(plain.y, plain.b); }},
                 {"Laplacian", 10, [&] { spread.laplace(spread.y, spread.b); }},
                 {"exchange alone", 10, exchange},
                 {"empty collective call", 100, [&] { grid.together([] {}); }},
                 {"empty edit, then an exchange", 1,
                  [&] {
                    grid.edit([](const Spread::Local& /*local*/) {});
                    exchange();
                  }}},
                repetitions, is_first);
  return agrees;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const bool agrees = measure((argc > 1 ? std::atoi(argv[1]) : 160) / 2, argc > 2 ? std::atoi(argv[2]) : 5);
  if (!agrees) std::fprintf(stderr, "mpi_bench: the residual differs from that of the plain grid\n");
  MPI_Finalize();
  return agrees ? 0 : 1;
}

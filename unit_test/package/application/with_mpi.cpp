// Copies the sparse field to a distributed grid, and sums it there.
#include <sporos/mpi.hpp>

#include "line.hpp"

using Spread = sp::DistributedGrid<Grid<sp::Serial>::tree_type, sp::Serial>;

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const auto line = make_line<sp::Serial>();
  const Spread grid(MPI_COMM_WORLD, "spread", line.grid().domain().lo, line.grid().domain().hi);
  const sp::SparseView<double, Spread> x("x", grid);
  grid.edit([&](const Spread::Local& /*local*/) { sp::deep_copy(x.local(), line); });
  const double sum = sp::sum(x);
  MPI_Finalize();
  return expect(sum, line_sum);
}

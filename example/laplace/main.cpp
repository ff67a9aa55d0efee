// Activates some cells, applies a stencil to them, and sums the result.
#include <sporos/sporos.hpp>

#include <cstdio>

namespace sp = sporos;

using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Pointer<16, 16, 16>, sp::Bitmasked<8, 8, 8>>>;
using Field = sp::SparseView<float, Grid>;
using Cell = Grid::Cell;

int main() {
  const Grid grid("line", {-1024, -1024, -1024}, {1024, 1024, 1024});
  const Field x("x", grid), y("y", grid);

  sp::parallel_activate(
      "seed", grid, sp::RangePolicy(-500, 500), SPOROS_LAMBDA(int i) { x(grid.activate(i, 0, 0)) = 1; });

  sp::parallel_for(
      "laplace", sp::ActivePolicy(grid).with(sp::stencil<sp::Star<1>>(x)),
      SPOROS_LAMBDA(Cell c, sp::Stencil<Field, sp::Star<1>> u) {
        y(c) = u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1) - 6 * u(0, 0, 0);
      });

  float sum = 0;
  sp::parallel_reduce("norm", sp::ActivePolicy(grid), SPOROS_LAMBDA(Cell c, float& s) { s += y(c) * y(c); }, sum);
  std::printf("%ld cells in %ld blocks, and a sum of %g\n", grid.active_count(), grid.block_count(), sum);
}

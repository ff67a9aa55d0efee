// The first program that a user sees, with every name spelt out.
#include <sporos/sporos.hpp>

#include <gtest/gtest.h>

namespace sp = sporos;

using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Pointer<16, 16, 16>, sp::Bitmasked<8, 8, 8>>, sp::OpenMP>;
using Field = sp::SparseView<float, Grid>;
using Cell = Grid::Cell;

float norm_of_laplacian(const sp::View<int* [3], sp::OpenMP>& points, int n) {
  Grid grid("band", {-1024, -1024, -1024}, {1024, 1024, 1024});
  Field x("x", grid), y("y", grid);

  sp::parallel_activate(
      "seed", grid, sp::RangePolicy<sp::OpenMP>(0, n),
      SPOROS_LAMBDA(int p) { x(grid.activate(points(p, 0), points(p, 1), points(p, 2))) = 1.f; });

  sp::parallel_for(
      "laplace", sp::ActivePolicy(grid).with(sp::stencil<sp::Star<1>>(x)),
      SPOROS_LAMBDA(Cell c, sp::Stencil<Field, sp::Star<1>> u) {
        y(c) = u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1) - 6 * u(0, 0, 0);
      });

  float sum;
  sp::parallel_reduce(
      "norm", sp::ActivePolicy<Grid, sp::LaunchBounds<256, 4>, sp::StaticBatchSize<4>>(grid),
      SPOROS_LAMBDA(Cell c, float& s) { s += y(c) * y(c); }, sum);
  return sum;
}

TEST(OpeningExample, SumsTwoNeighboursAndALoneCell) {
  const sp::View<int* [3], sp::OpenMP> points("points", 3);
  points(1, 2) = -1;
  points(2, 0) = 1000;
  EXPECT_EQ(norm_of_laplacian(points, 3), 25 + 25 + 36);
}

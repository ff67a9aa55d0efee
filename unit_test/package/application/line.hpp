// The sparse field that every program starts from.
#pragma once

#include <sporos/sporos.hpp>

#include <cstdio>

namespace sp = sporos;

template <class Space>
using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Bitmasked<8, 8, 8>>, Space>;
template <class Space>
using Field = sp::SparseView<double, Grid<Space>>;

// Cell (i, 0, 0) holds i, for i from -10 to 99.
inline constexpr int line_length = 110;
inline constexpr double line_sum = 4895;

template <class Space>
static Field<Space> make_line() {
  const Grid<Space> grid("line", {-128, -128, -128}, {128, 128, 128});
  const Field<Space> x("x", grid);
  sp::parallel_activate(
      "seed", grid, sp::RangePolicy<Space>(-10, 100), SPOROS_LAMBDA(int i) { x(grid.activate(i, 0, 0)) = i; });
  return x;
}

template <class Space>
static double sum_of(const Field<Space>& x) {
  using Cell = typename Grid<Space>::Cell;
  double sum = 0;
  sp::parallel_reduce("sum", sp::ActivePolicy(x.grid()), SPOROS_LAMBDA(Cell c, double& s) { s += x(c); }, sum);
  return sum;
}

// The program's exit status.
inline int expect(double result, double expected) {
  std::printf("The result is %g, and should be %g\n", result, expected);
  return result == expected ? 0 : 1;
}

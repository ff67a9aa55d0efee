// The sparse volumes that the benchmarks loop over.
#pragma once

#include "shapes.hpp"
#include "support.hpp"

namespace bench {

using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Pointer<16, 16, 16>, sp::Bitmasked<8, 8, 8>>, Space>;
using Field = sp::SparseView<float, Grid>;
using Star = sp::Stencil<Field, sp::Star<1>>;

SPOROS_FUNCTION inline float laplacian(const Star& u) {
  return u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1) - 6 * u(0, 0, 0);
}

inline Grid empty_grid() { return {"volume", {-1024, -1024, -1024}, {1024, 1024, 1024}}; }

static inline double sum_of_squares(const Field& field) {
  double sum = 0;
  sp::parallel_reduce(
      sp::ActivePolicy(field.grid()), SPOROS_LAMBDA(Grid::Cell c, double& s) { s += field(c) * field(c); }, sum);
  return sum;
}

// Activates the cells, and sets them to value_at.
static inline void set_cells(const Field& x, const Points& cells) {
  const Grid grid = x.grid();
  const auto points =
      sp::create_mirror_view_and_copy(Space(), sp::View<const Point*, sp::HostSpace>(cells.data(), cells.size()));
  sp::parallel_activate(
      "set cells", grid, points.size(), SPOROS_LAMBDA(int64_t n) {
        const auto [i, j, k] = points(n);
        x(grid.activate(i, j, k)) = value_at(i, j, k);
      });
}

static inline void laplace_by_reads(const Field& x, const Field& y) {
  sp::parallel_for(
      "reference", sp::ActivePolicy(x.grid()), SPOROS_LAMBDA(Grid::Cell c) {
        const auto [i, j, k] = c.coord();
        y(c) = x(i - 1, j, k) + x(i + 1, j, k) + x(i, j - 1, k) + x(i, j + 1, k) + x(i, j, k - 1) + x(i, j, k + 1) -
               6 * x(c);
      });
}

static inline void axpy_by_parallel_for(const Field& x, const Field& y) {
  sp::parallel_for("axpy", sp::ActivePolicy(x.grid()), SPOROS_LAMBDA(Grid::Cell c) { y(c) += 2 * x(c); });
}

// Its blocks lie in the order of their activation.
struct Volume {
  Grid grid = empty_grid();
  Field x{"x", grid};
  Field y{"y", grid};
  double sum_of_squares = 0;  // Of the Laplacian of x.

  explicit Volume(const Shape& shape) {
    set_cells(x, shape.points(shape.built_in));
    laplace_by_reads(x, y);
    sum_of_squares = bench::sum_of_squares(y);
  }

  // Of one view.
  size_t block_bytes() const { return static_cast<size_t>(grid.block_count()) * 512 * sizeof(float); }
};

// Built on first use, with y cleared on each.
inline const Volume& volume_of(const Shape& shape) {
  const auto& volume = cached<Volume>(shape);
  sp::fill(volume.y, 0);
  return volume;
}

template <class Policy>
static void laplace(const Policy& policy, const Volume& volume) {
  const Field y = volume.y;
  sp::parallel_for(
      "laplace", policy.with(sp::stencil<sp::Star<1>>(volume.x)),
      SPOROS_LAMBDA(Grid::Cell c, Star u) { y(c) = laplacian(u); });
}

// Where NanoVDB was found, in a Cuda build.
Trial laplace_by_nanovdb_kernel(const Shape& shape);

}  // namespace bench

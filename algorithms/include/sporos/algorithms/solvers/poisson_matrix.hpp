// Poisson's matrix on one level, as a network: a conductance across each face between two cells, and a leak from each
// cell to the Dirichlet boundary. The diagonal is their sum. The vectors that it acts on have a background of 0.
//
// The levels are in float, whatever the caller's type: a cycle gains only about one digit, and is bound by memory.
#pragma once

#include <sporos/algorithms/solvers/vector_ops.hpp>

namespace sporos::detail {

// Face 2 * axis looks down that axis, and the next one up.
template <int R>
SPOROS_INLINE constexpr Coord<R> across(int face) {
  return Coord<R>::from([face](int axis) { return axis == face / 2 ? 2 * (face % 2) - 1 : 0; });
}

template <class T, class Grid>
using StarOf = Stencil<SparseView<T, Grid>, Star<1>>;

// On the caller's grid every conductance is 1, so a product needs only the diagonal.
template <class Grid>
struct FineMatrix {
  using T = float;
  using grid_type = Grid;

  SparseView<T, Grid> diagonal;
  // A bit for each face with an active cell behind it, and from bit 8 on for each Dirichlet face.
  SparseView<std::uint16_t, Grid> links;

  explicit FineMatrix(const Grid& grid)
      : diagonal("sporos::multigrid::diagonal", grid), links("sporos::multigrid::links", grid) {}

  // For coarsening, by a cell's place in storage.
  SPOROS_INLINE T conductance(int64_t at, int face) const { return static_cast<T>(links.data()[at] >> face & 1); }
  SPOROS_INLINE T leak(int64_t at, int face) const { return conductance(at, face + 8); }

  // By differences, which are nearly exact for a smooth u.
  SPOROS_INLINE T times(const typename Grid::Cell& cell, const StarOf<T, Grid>& u) const {
    const T centre = u(typename Grid::Coord());
    T flow = (diagonal(cell) - 2 * Grid::rank) * centre;
    static_for<2 * Grid::rank>([&](int face) SPOROS_ALWAYS_INLINE { flow += centre - u(across<Grid::rank>(face)); });
    return flow;
  }
};

// What only coarsening needs to know of a coarse cell, by face.
template <int R>
struct FaceSums {
  float leak[2 * R];
  float conductance[2 * R];  // Of the children.
  float stretch[2 * R];      // The part of their length that the links gain on this side, weighted by conductance.
};

template <class Grid>
struct CoarseMatrix {
  using T = float;
  using grid_type = Grid;

  SparseView<T, Grid> diagonal;
  SparseView<T, Grid> leaks;
  SparseView<T, Grid> faces[2 * Grid::rank];
  SparseView<FaceSums<Grid::rank>, Grid> sums;

  explicit CoarseMatrix(const Grid& grid)
      : diagonal("sporos::multigrid::diagonal", grid),
        leaks("sporos::multigrid::leaks", grid),
        sums("sporos::multigrid::sums", grid) {
    for (auto& face : faces) face = {"sporos::multigrid::face", grid};
  }

  SPOROS_INLINE T conductance(int64_t at, int face) const { return faces[face].data()[at]; }
  SPOROS_INLINE T leak(int64_t at, int face) const { return sums.data()[at].leak[face]; }

  SPOROS_INLINE T times(const typename Grid::Cell& cell, const StarOf<T, Grid>& u) const {
    const T centre = u(typename Grid::Coord());
    T flow = leaks(cell) * centre;
    static_for<2 * Grid::rank>(
        [&](int face) SPOROS_ALWAYS_INLINE { flow += faces[face](cell) * (centre - u(across<Grid::rank>(face))); });
    return flow;
  }
};

template <class Matrix>
using VectorOf = SparseView<float, typename Matrix::grid_type>;

// FineMatrix::times with no terms that cancel. A large constant on a part with no Dirichlet face then gives exactly 0,
// so rounding cannot hide an inconsistent right side.
template <class T, class Grid>
struct MatrixProduct {
  SparseView<float, Grid> diagonal;

  SPOROS_INLINE T operator()(const typename Grid::Cell& cell, const StarOf<T, Grid>& u) const {
    const T centre = u(typename Grid::Coord());
    T towards_zero = diagonal(cell);
    const int has_row = towards_zero > 0;  // The neighbours of an inactive cell could add up to an overflow.
    T flow = 0;
    static_for<2 * Grid::rank>([&](int face) SPOROS_ALWAYS_INLINE {
      const T other = input_or(has_row, u(across<Grid::rank>(face)), 0);
      flow += blend<T>(other != 0, centre - other, 0);
      towards_zero -= blend<T>(other != 0, 1, 0);
    });
    return flow + towards_zero * centre;
  }
};

// value / diagonal. An inactive cell, or one with no face and no leak, has no equation and holds 0 in all of a cycle's
// vectors. Other diagonals at most halve from level to level, so they stay far above the floor that spares 0 / 0.
SPOROS_INLINE float over(float value, float diagonal) {
  return input_or(diagonal > 0, value, 0) / max(diagonal, 0x1p-64f);
}

// These take the right side divided by the diagonal, as `c`.

template <class Matrix>
struct Residual {
  Matrix matrix;
  VectorOf<Matrix> c;

  template <class Cell, class Around>
  SPOROS_INLINE float operator()(const Cell& cell, const Around& u) const {
    return matrix.diagonal(cell) * c(cell) - matrix.times(cell, u);
  }
};

// One step of weighted Jacobi, from `scale` times the stencil's view. A step from 0 gives a multiple of c, so the
// second one can start from c itself.
template <class Matrix>
struct Relax {
  Matrix matrix;
  VectorOf<Matrix> c;
  float weight;
  float scale;

  template <class Cell, class Around>
  SPOROS_INLINE float operator()(const Cell& cell, const Around& u) const {
    const float diagonal = matrix.diagonal(cell);
    const float centre = blend<float>(diagonal > 0, u(typename Matrix::grid_type::Coord()), 0);
    return scale * (centre - over(weight * matrix.times(cell, u), diagonal)) + weight * c(cell);
  }
};

// out = f(cell, the star of u)
template <class T, class Grid, class Function>
void sweep(std::string_view label, const SparseView<T, Grid>& out, const SparseView<T, Grid>& u, const Function& f) {
  assign<true>(label, ActivePolicy(u.grid()).with(stencil<Star<1>>(u)), out, f);
}

}  // namespace sporos::detail

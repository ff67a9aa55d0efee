// Poisson's matrix on one level, as a network: a conductance across each face between two cells, and a leak from each
// cell to the Dirichlet boundary. The diagonal is their sum. The vectors that it acts on have a background of 0.
#pragma once

#include <sporos/algorithms/vector_ops.hpp>

namespace sporos::detail {

// Face 2 * axis looks down that axis, and the next one up.
template <int R>
SPOROS_INLINE constexpr Coord<R> across(int face) {
  return Coord<R>::from([face](int axis) { return axis == face / 2 ? 2 * (face % 2) - 1 : 0; });
}

template <class T, class Grid>
using StarOf = Stencil<SparseView<T, Grid>, Star<1>>;

// On the caller's grid every conductance is 1, so a product needs only the diagonal.
template <class T, class Grid>
struct FineMatrix {
  using value_type = T;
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
template <class T, int R>
struct FaceSums {
  T leak[2 * R];
  T conductance[2 * R];  // Of the children.
  T stretch[2 * R];      // The part of their length that the links gain on this side, weighted by conductance.
};

template <class T, class Grid>
struct CoarseMatrix {
  using value_type = T;
  using grid_type = Grid;

  SparseView<T, Grid> diagonal;
  SparseView<T, Grid> leaks;
  SparseView<T, Grid> faces[2 * Grid::rank];
  SparseView<FaceSums<T, Grid::rank>, Grid> sums;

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
using VectorOf = SparseView<typename Matrix::value_type, typename Matrix::grid_type>;

// FineMatrix::times with no terms that cancel. A large constant on a part with no Dirichlet face then gives exactly 0,
// so rounding cannot hide an inconsistent right side.
template <class T, class Grid>
struct MatrixProduct {
  SparseView<T, Grid> diagonal;

  SPOROS_INLINE T operator()(const typename Grid::Cell& cell, const StarOf<T, Grid>& u) const {
    const T centre = u(typename Grid::Coord());
    T towards_zero = diagonal(cell);
    T flow = 0;
    static_for<2 * Grid::rank>([&](int face) SPOROS_ALWAYS_INLINE {
      const T other = u(across<Grid::rank>(face));
      flow += blend<T>(other != 0, centre - other, 0);
      towards_zero -= blend<T>(other != 0, 1, 0);
    });
    return flow + towards_zero * centre;
  }
};

template <class Matrix>
struct Residual {
  Matrix matrix;
  VectorOf<Matrix> b;

  template <class Cell, class Around>
  SPOROS_INLINE auto operator()(const Cell& cell, const Around& u) const {
    return b(cell) - matrix.times(cell, u);
  }
};

// One step of weighted Jacobi. A cell with no face and no leak has no equation, and keeps its value.
template <class Matrix>
struct Relax {
  using T = typename Matrix::value_type;

  Matrix matrix;
  VectorOf<Matrix> b;
  T weight;

  // From u = 0.
  template <class Cell>
  SPOROS_INLINE T operator()(const Cell& cell) const {
    return step(cell) * b(cell);
  }

  template <class Cell, class Around>
  SPOROS_INLINE T operator()(const Cell& cell, const Around& u) const {
    return u(typename Matrix::grid_type::Coord()) + step(cell) * (b(cell) - matrix.times(cell, u));
  }

  template <class Cell>
  SPOROS_INLINE T step(const Cell& cell) const {
    const T diagonal = matrix.diagonal(cell);
    return blend<T>(diagonal > 0, weight / diagonal, 0);
  }
};

// out = f(cell, the star of u)
template <class T, class Grid, class Function>
void sweep(std::string_view label, const SparseView<T, Grid>& out, const SparseView<T, Grid>& u, const Function& f) {
  assign<true>(label, ActivePolicy(u.grid()).with(stencil<Star<1>>(u)), out, f);
}

}  // namespace sporos::detail

// A coarse cell stands for up to 2^rank children. It takes the sum of their residuals and gives each its correction,
// so the two transfers are transposes on any region.
#pragma once

#include <sporos/algorithms/solvers/poisson_matrix.hpp>
#include <sporos/containers/traversal/activation.hpp>

namespace sporos::detail {

// Its own tree, because the caller's may be unable to express the coarse regions.
template <class Grid>
using CoarseGrid =
    SparseGrid<Tree<Hash<>, typename TypeAt<Grid::rank - 1, Types<Bitmasked<64>, Bitmasked<16, 16>, Bitmasked<8, 8, 8>,
                                                                  Bitmasked<4, 4, 4, 8>>>::type>,
               typename Grid::execution_space>;

// Places in the finer grid's storage; bit `axis` of a child's number says which half it is in. A missing child has
// place 0, which holds the background.
template <int R>
struct Children {
  int64_t at[1 << R];
};

template <class T, class Grid>
SPOROS_INLINE int64_t place_of(const SparseView<T, Grid>& view, const typename Grid::Cell& cell) {
  return &view(cell) - view.data();
}

// Counting from the region's own corner makes the levels the same wherever it lies, and ends them in one cell.
template <class Grid>
struct Adopt {
  using Coarse = CoarseGrid<Grid>;

  Coarse coarse;
  SparseView<int64_t, Grid> parents;
  SparseView<Children<Grid::rank>, Coarse> children;
  typename Grid::Coord corner;

  SPOROS_INLINE void operator()(const typename Grid::Cell& cell) const {
    const auto c = cell.coord() - corner;
    const auto parent = coarse.activate(floor_div(c, 2));
    if (!parent) return;
    int child = 0;
    for (int axis = 0; axis < Grid::rank; ++axis) child |= (c[axis] & 1) << axis;
    children(parent).at[child] = place_of(parents, cell);
    parents(cell) = place_of(children, parent);
  }
};

// Whatever leaves a child outwards is in series with half of the link to its sibling, which leads to the parent's
// centre. So boundaries stay where they are, also in a cell that the region only partly fills.
template <class Finer>
struct SumFaces {
  using T = float;
  using Coarse = CoarseGrid<typename Finer::grid_type>;
  static constexpr int rank = Coarse::rank;

  Finer finer;
  SparseView<FaceSums<rank>, Coarse> sums;
  SparseView<Children<rank>, Coarse> children;
  Coord<rank> last;  // Of the coarse cells. On an axis that has only one, a link across the seam stays inside it.

  SPOROS_INLINE void operator()(const typename Coarse::Cell& cell) const {
    FaceSums<rank> total{};
    SPOROS_UNROLL
    for (int child = 0; child < 1 << rank; ++child) {
      const int64_t at = children(cell).at[child];
      SPOROS_UNROLL
      for (int axis = 0; axis < rank; ++axis) {
        const int outer = 2 * axis + (child >> axis & 1);
        // Where a periodic axis has an odd length, its last cell has no sibling, and that link crosses the seam.
        const bool has_sibling = children(cell).at[child ^ 1 << axis] != 0;
        const T sibling = has_sibling ? finer.conductance(at, outer ^ 1) : 0;
        if (!has_sibling && last[axis] > 0) total.conductance[outer ^ 1] += finer.conductance(at, outer ^ 1);
        const T resistance = over(1, 2 * sibling);
        const T link = last[axis] > 0 ? finer.conductance(at, outer) : 0;
        const T leak = finer.leak(at, outer);
        total.conductance[outer] += link;
        total.stretch[outer] += link * link * resistance;
        if (leak > 0) total.leak[outer] += leak / min<T>(1 + leak * resistance, 2);
        total.leak[outer ^ 1] += finer.leak(at, outer ^ 1);
      }
    }
    sums(cell) = total;
  }
};

// Sets a coarse cell's row, and counts the cells that still have a neighbour. No link more than doubles in length.
template <class Coarse>
struct CoarsenMatrix {
  using T = float;

  Coarse grid;
  CoarseMatrix<Coarse> matrix;

  SPOROS_INLINE void operator()(const typename Coarse::Cell& cell, int64_t& linked) const {
    const auto& own = matrix.sums(cell);
    const auto nearby = grid.accessor();
    T links = 0;
    T leak = 0;
    SPOROS_UNROLL
    for (int face = 0; face < 2 * Coarse::rank; ++face) {
      leak += own.leak[face];
      const T sum = own.conductance[face];
      if (sum == 0) continue;
      const T stretch =
          own.stretch[face] + nearby.get(matrix.sums, cell.coord() + across<Coarse::rank>(face)).stretch[face ^ 1];
      const T link = sum / min<T>(1 + over(stretch, sum), 2);
      matrix.faces[face](cell) = link;
      links += link;
    }
    matrix.leaks(cell) = leak;
    matrix.diagonal(cell) = links + leak;
    linked += links > 0 ? 1 : 0;
  }
};

// Gives a coarse cell's right side over its diagonal.
template <class Coarse>
struct SumChildren {
  SparseView<float, Coarse> diagonal;
  SparseView<Children<Coarse::rank>, Coarse> children;
  const float* finer;

  SPOROS_INLINE float operator()(const typename Coarse::Cell& cell) const {
    float total = 0;
    for (const int64_t at : children(cell).at) total += finer[at];
    return over(total, diagonal(cell));
  }
};

template <class Grid>
struct AddParent {
  SparseView<float, Grid> x;
  SparseView<int64_t, Grid> parents;
  const float* coarser;

  SPOROS_INLINE float operator()(const typename Grid::Cell& cell) const { return x(cell) + coarser[parents(cell)]; }
};

}  // namespace sporos::detail

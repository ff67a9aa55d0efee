// The levels of a multigrid, and one cycle over them.
#pragma once

#include <sporos/algorithms/solvers/poisson_coarsening.hpp>
#include <sporos/core/dispatch/replay.hpp>

#include <vector>

namespace sporos::detail {

template <class Grid>
class VCycle {
  using Coarse = CoarseGrid<Grid>;
  using Point = typename Grid::Coord;

 public:
  explicit VCycle(const FineMatrix<Grid>& matrix) : fine_(matrix) {
    const Grid grid = matrix.diagonal.grid();
    auto box = grid.bounding_box();
    if (box.empty()) return;
    for (int axis = 0; axis < Grid::rank; ++axis) {
      if (!grid.periodic()[axis]) continue;
      box.lo[axis] = grid.domain().lo[axis];
      box.hi[axis] = grid.domain().hi[axis];
    }
    Point last = box.hi - Point::all(1) - box.lo;
    bool is_linked = coarsen(fine_, box.lo, last);
    while (is_linked) is_linked = coarsen(coarse_.back().level, Point(), last);
  }

  // For the caller to set to the right side over the diagonal. A cycle leaves it as it is.
  const SparseView<float, Grid>& input() const { return fine_.c; }
  // Runs one cycle, and returns the view that has the result.
  const SparseView<float, Grid>& operator()() const {
    replay_(fine_.c.grid().space(), [this] { cycle(fine_, 0); });
    return coarse_.empty() ? fine_.u : fine_.v;
  }

  int levels() const { return static_cast<int>(coarse_.size()) + 1; }

 private:
  // The inverse roots of the Chebyshev polynomial for [0.35, 2]. The eigenvalues of D^-1 A are at most 2, so four
  // Jacobi steps with these weights never amplify, which makes the cycle positive definite whatever the levels hold.
  static constexpr float weights[] = {0.5162f, 0.6708f, 1.1638f, 2.4225f};

  template <class Matrix>
  struct Level {
    explicit Level(const Matrix& given) : matrix(given) {}

    Matrix matrix;
    VectorOf<Matrix> c{"sporos::multigrid::c", matrix.diagonal.grid()};
    VectorOf<Matrix> u{"sporos::multigrid::u", matrix.diagonal.grid()};
    VectorOf<Matrix> v{"sporos::multigrid::v", matrix.diagonal.grid()};
    SparseView<int64_t, typename Matrix::grid_type> parents{"sporos::multigrid::parents", matrix.diagonal.grid()};
  };

  struct CoarseLevel {
    Level<CoarseMatrix<Coarse>> level;
    SparseView<Children<Grid::rank>, Coarse> children;
  };

  // Adds a level, and says whether it needs another. `last` is the region's last cell, counted from the corner.
  template <class Matrix>
  bool coarsen(const Level<Matrix>& finer, const Point& corner, Point& last) {
    const auto fine = finer.parents.grid();
    last = floor_div(last, 2);
    const Coarse grid(fine.space(), "sporos::multigrid::coarse", last + Point::all(1), fine.periodic());
    const SparseView<Children<Grid::rank>, Coarse> children("sporos::multigrid::children", grid);
    parallel_activate("sporos::multigrid::adopt", grid, ActivePolicy(fine),
                      Adopt<typename Matrix::grid_type>{grid, finer.parents, children, corner});
    const CoarseMatrix<Coarse> matrix(grid);
    parallel_for("sporos::multigrid::sum_faces", ActivePolicy(grid),
                 SumFaces<Matrix>{finer.matrix, matrix.sums, children, last});
    int64_t linked = 0;
    parallel_reduce("sporos::multigrid::coarsen", ActivePolicy(grid), CoarsenMatrix<Coarse>{grid, matrix}, linked);
    coarse_.push_back({Level<CoarseMatrix<Coarse>>(matrix), children});
    return linked > 0;
  }

  // The same smoother before and after the correction keeps the cycle symmetric.
  template <class Matrix>
  const VectorOf<Matrix>& cycle(const Level<Matrix>& level, size_t next) const {
    const auto& [matrix, c, u, v, parents] = level;
    const auto relax = [&level](int step, const VectorOf<Matrix>& to, const VectorOf<Matrix>& from, float scale = 1) {
      sweep("sporos::multigrid::relax", to, from, Relax<Matrix>{level.matrix, level.c, weights[step], scale});
    };
    if (next == coarse_.size()) {  // No cell has a neighbour, so one whole step is exact.
      combine("sporos::multigrid::coarsest", u, {1, c, 0, c});
      return level.u;
    }
    relax(1, v, c, weights[0]);
    relax(2, u, v);
    relax(3, v, u);

    const auto& [coarse, children] = coarse_[next];
    sweep("sporos::multigrid::residual", u, v, Residual<Matrix>{matrix, c});
    assign<false>("sporos::multigrid::restrict", ActivePolicy(children.grid()), coarse.c,
                  SumChildren<Coarse>{coarse.matrix.diagonal, children, u.data()});
    assign_pointwise("sporos::multigrid::correct", v,
                     AddParent<typename Matrix::grid_type>{v, parents, cycle(coarse, next + 1).data()});

    relax(3, u, v);
    relax(2, v, u);
    relax(1, u, v);
    relax(0, v, u);
    return level.v;
  }

  Level<FineMatrix<Grid>> fine_;
  std::vector<CoarseLevel> coarse_;
  mutable Replay replay_;
};

}  // namespace sporos::detail

// The levels of a multigrid, and one cycle over them.
#pragma once

#include <sporos/algorithms/detail/poisson_coarsening.hpp>

#include <vector>

namespace sporos::detail {

template <class T, class Grid>
class VCycle {
  using Coarse = CoarseGrid<Grid>;
  using Point = typename Grid::Coord;

 public:
  explicit VCycle(const FineMatrix<T, Grid>& matrix) : fine_(matrix) {
    const auto box = matrix.diagonal.grid().bounding_box();
    if (box.empty()) return;
    Point last = box.hi - Point::all(1) - box.lo;
    bool is_linked = coarsen(fine_, box.lo, last);
    while (is_linked) is_linked = coarsen(coarse_.back().level, Point(), last);
  }

  // x may be b.
  void operator()(const SparseView<T, Grid>& x, const SparseView<T, Grid>& b) const { cycle(fine_, 0, x, b); }

  int levels() const { return static_cast<int>(coarse_.size()) + 1; }

 private:
  // The inverse roots of the Chebyshev polynomial for [0.3, 2]. The eigenvalues of D^-1 A are at most 2, so three
  // Jacobi steps with these weights never amplify, which makes the cycle positive definite whatever the levels hold.
  static constexpr T weights[3] = {T(0.5302), T(0.8696), T(2.4162)};

  template <class Matrix>
  struct Level {
    explicit Level(const Matrix& given) : matrix(given) {}

    Matrix matrix;
    VectorOf<Matrix> u{"sporos::multigrid::u", matrix.diagonal.grid()};
    VectorOf<Matrix> v{"sporos::multigrid::v", matrix.diagonal.grid()};
    SparseView<int64_t, typename Matrix::grid_type> parents{"sporos::multigrid::parents", matrix.diagonal.grid()};
  };

  struct CoarseLevel {
    Level<CoarseMatrix<T, Coarse>> level;
    SparseView<Children<Grid::rank>, Coarse> children;
    SparseView<T, Coarse> b;
  };

  // Adds a level, and says whether it needs another. `last` is the region's last cell, counted from the corner.
  template <class Matrix>
  bool coarsen(const Level<Matrix>& finer, const Point& corner, Point& last) {
    const auto fine = finer.parents.grid();
    last = floor_div(last, 2);
    const Coarse grid(fine.space(), "sporos::multigrid::coarse", last + Point::all(1));
    const SparseView<Children<Grid::rank>, Coarse> children("sporos::multigrid::children", grid);
    parallel_activate("sporos::multigrid::adopt", grid, ActivePolicy(fine),
                      Adopt<typename Matrix::grid_type>{grid, finer.parents, children, corner});
    const CoarseMatrix<T, Coarse> matrix(grid);
    parallel_for("sporos::multigrid::sum_faces", ActivePolicy(grid),
                 SumFaces<Matrix>{finer.matrix, matrix.sums, children});
    int64_t linked = 0;
    parallel_reduce("sporos::multigrid::coarsen", ActivePolicy(grid), CoarsenMatrix<T, Coarse>{matrix}, linked);
    coarse_.push_back({Level<CoarseMatrix<T, Coarse>>(matrix), children, {"sporos::multigrid::b", grid}});
    return linked > 0;
  }

  // The same smoother before and after the correction keeps the cycle symmetric.
  template <class Matrix>
  void cycle(const Level<Matrix>& level, size_t next, const VectorOf<Matrix>& x, const VectorOf<Matrix>& b) const {
    const auto relax = [&](int step, const VectorOf<Matrix>& to, const VectorOf<Matrix>& from) {
      sweep("sporos::multigrid::relax", to, from, Relax<Matrix>{level.matrix, b, weights[step]});
    };
    const ActivePolicy cells(b.grid());
    if (next == coarse_.size()) {  // No cell has a neighbour, so one whole step is exact.
      assign<true>("sporos::multigrid::start", cells, x, Relax<Matrix>{level.matrix, b, 1});
      return;
    }
    assign<true>("sporos::multigrid::start", cells, level.u, Relax<Matrix>{level.matrix, b, weights[0]});
    relax(1, level.v, level.u);
    relax(2, level.u, level.v);

    const CoarseLevel& coarse = coarse_[next];
    sweep("sporos::multigrid::residual", level.v, level.u, Residual<Matrix>{level.matrix, b});
    assign<false>("sporos::multigrid::restrict", ActivePolicy(coarse.b.grid()), coarse.b,
                  SumChildren<T, Coarse>{coarse.children, level.v.data()});
    cycle(coarse.level, next + 1, coarse.b, coarse.b);
    assign<true>("sporos::multigrid::correct", cells, level.u,
                 AddParent<T, typename Matrix::grid_type>{level.u, level.parents, coarse.b.data()});

    relax(2, level.v, level.u);
    relax(1, level.u, level.v);
    relax(0, x, level.u);
  }

  Level<FineMatrix<T, Grid>> fine_;
  std::vector<CoarseLevel> coarse_;
};

}  // namespace sporos::detail

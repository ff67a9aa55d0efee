// Search, of cg_iteration.hpp, for Poisson's matrix with a V-cycle, in a few fused kernels.
//
// The direction p is kept in float, as a multiple of `unit`. Any direction will do, and A p is computed from it in
// double, so x and its residual lose nothing.
#pragma once

#include <sporos/algorithms/solvers/scalars.hpp>
#include <sporos/algorithms/solvers/v_cycle.hpp>
#include <sporos/algorithms/solvers/work_view.hpp>

namespace sporos::detail {

// A power of two near the norm, which brings a vector of any size into the range of a float.
inline double unit_for(double norm) {
  const int64_t exponent = bits_of(norm) & infinity_bits<double>;
  return from_bits<double>(max(bits_of(0x1p-1000), min(exponent, bits_of(0x1p1000))));
}

template <class Grid>
SPOROS_INLINE double exact_product(double diagonal, const StarOf<float, Grid>& p) {
  double flow = diagonal * p(typename Grid::Coord());
  static_for<Grid::rank>([&](int axis) SPOROS_ALWAYS_INLINE {
    flow -= double{p(across<Grid::rank>(2 * axis))} + p(across<Grid::rank>(2 * axis + 1));
  });
  return flow;
}

// scale (from + shift), or that over the diagonal for a cycle's input. Only that may have a background other than 0.
template <class To, class From, class Grid, bool IsInput = false>
struct Rescaled {
  SparseView<From, Grid> from;
  double shift;
  double scale;
  SparseView<float, Grid> diagonal = {};

  SPOROS_INLINE To operator()(const typename Grid::Cell& cell) const {
    if constexpr (IsInput) {
      const From value = input_or(diagonal(cell) > 0, from(cell), 0);
      return over(static_cast<To>(scale * (value + shift)), diagonal(cell));
    } else {
      return static_cast<To>(scale * (from(cell) + shift));
    }
  }
};

// The kernels below also run on inactive cells, where every vector is 0.

template <class Grid>
struct AddAlignment {
  SparseView<float, Grid> diagonal;
  SparseView<float, Grid> c;
  SparseView<float, Grid> z;

  SPOROS_INLINE void operator()(int /*is_active*/, const typename Grid::Cell& cell, double& total) const {
    total += double{diagonal(cell) * c(cell)} * z(cell);
  }
};

template <class Grid>
struct AddCurvature {
  SparseView<float, Grid> diagonal;

  SPOROS_INLINE void operator()(int /*is_active*/, const typename Grid::Cell& cell, const StarOf<float, Grid>& p,
                                double& total) const {
    total += p(typename Grid::Coord()) * exact_product<Grid>(diagonal(cell), p);
  }
};

// Also leaves the next cycle's input in c.
template <class T, class Grid>
struct Advance {
  SparseView<float, Grid> diagonal;
  SparseView<T, Grid> x;
  SparseView<T, Grid> r;
  SparseView<float, Grid> c;
  typename Scalars<Grid>::Number length;
  double mean;  // Of p, where that must not reach x.
  double per_unit;

  SPOROS_INLINE void operator()(int is_active, const typename Grid::Cell& cell, const StarOf<float, Grid>& p,
                                double& squares) const {
    const auto step = static_cast<double>(length);
    const auto left = blend<T>(is_active, static_cast<T>(r(cell) - step * exact_product<Grid>(diagonal(cell), p)), 0);
    x(cell) = blend<T>(is_active, static_cast<T>(x(cell) + step * (p(typename Grid::Coord()) - mean)), 0);
    r(cell) = left;
    const double scaled = per_unit * left;
    c(cell) = over(static_cast<float>(scaled), diagonal(cell));
    squares += scaled * scaled;
  }
};

// One V-cycle as an approximate inverse of the matrix.
template <class Grid>
class PoissonPreconditioner {
 public:
  using Floats = SparseView<float, Grid>;

  // It is floating if it has no Dirichlet face. Constants are then in the null space, and the cycle would amplify what
  // rounding leaves of them.
  PoissonPreconditioner(const FineMatrix<Grid>& matrix, bool is_floating)
      : diagonal(matrix.diagonal), cycle(matrix), floats(is_floating) {}

  template <class T>
  double floating_mean(const SparseView<T, Grid>& x) const {
    return floats ? sum(x) / static_cast<double>(x.grid().active_count()) : 0;
  }

  template <class T>
  void load(const SparseView<T, Grid>& r, double unit) const {
    assign_pointwise("sporos::poisson::load", cycle.input(),
                     Rescaled<float, T, Grid, true>{r, -floating_mean(r), 1 / unit, diagonal});
  }

  template <class T>
  void store(const SparseView<T, Grid>& out, const Floats& z, double unit) const {
    assign_pointwise("sporos::poisson::store", out, Rescaled<T, float, Grid>{z, -floating_mean(z), unit});
  }

  Floats diagonal;
  VCycle<Grid> cycle;
  bool floats;
};

template <class T, class Grid>
class PoissonSearch {
  using Field = SparseView<T, Grid>;
  using Number = typename Scalars<Grid>::Number;

 public:
  explicit PoissonSearch(const PoissonPreconditioner<Grid>& inverse)
      : scalars(inverse.diagonal.grid()), inverse_(inverse) {}

  void restart(const Field& r, double norm) {
    unit_ = unit_for(norm);
    inverse_.load(r, unit_);
  }

  Number precondition(const Field& /*r*/, double /*norm*/) {
    z_ = inverse_.cycle();
    if (inverse_.floats) inverse_.store(z_, z_, 1);
    return scalars.sum(SumOf::alignment, unit_ * unit_, [&](const Sum<double>& total) {
      add_up("sporos::poisson::align", cells(), AddAlignment<Grid>{inverse_.diagonal, inverse_.cycle.input(), z_},
             total);
    });
  }

  Number update_direction(const Field& /*r*/, const Number& beta) {
    scalars.extend(p_, z_, beta);
    return scalars.sum(SumOf::curvature, unit_ * unit_, [&](const Sum<double>& total) {
      add_up("sporos::poisson::curvature", around_p(), AddCurvature<Grid>{inverse_.diagonal}, total);
    });
  }

  double update_solution(const Number& alpha, const Field& x, const Field& r) {
    double squares = 0;
    add_up("sporos::poisson::advance", around_p(),
           Advance<T, Grid>{inverse_.diagonal, x, r, inverse_.cycle.input(), alpha * unit_, inverse_.floating_mean(p_),
                            1 / unit_},
           Sum<double>(squares));
    if (inverse_.floats) inverse_.load(r, unit_);
    return unit_ * __builtin_sqrt(squares);
  }

  Scalars<Grid> scalars;

 private:
  ActivePolicy<Grid> cells() const { return ActivePolicy(p_.grid()); }
  auto around_p() const { return cells().with(stencil<Star<1>>(p_)); }

  template <class Policy, class Functor>
  static void add_up(std::string_view label, const Policy& policy, const Functor& functor, const Sum<double>& total) {
    parallel_reduce(label, with_loop(policy, policy.template loop<Functor, CellsAs::padded_cells>(label)), functor,
                    total);
  }

  const PoissonPreconditioner<Grid>& inverse_;
  SparseView<float, Grid> p_ = work_view<float>("sporos::cg::p", inverse_.diagonal.grid());
  SparseView<float, Grid> z_;
  double unit_ = 1;
};

}  // namespace sporos::detail

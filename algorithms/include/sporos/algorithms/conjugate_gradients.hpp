// Matrix-free conjugate gradients, with one unknown in each active cell.
#pragma once

#include <sporos/algorithms/convergence.hpp>
#include <sporos/algorithms/vector_ops.hpp>

namespace sporos {
namespace detail {

struct NoPreconditioner {};

// The vector work of the iteration: the search direction p, and the steps along it. PoissonSearch is the other one.
template <class T, class Grid, class Operator, class Preconditioner>
class Search {
  using Field = SparseView<T, Grid>;
  static constexpr bool is_plain = std::same_as<Preconditioner, NoPreconditioner>;

 public:
  Search(const Grid& grid, const Operator& matrix, const Preconditioner& preconditioner)
      : apply_(matrix), precondition_(preconditioner), p_("sporos::cg::p", grid), q_("sporos::cg::q", grid) {}

  // The iteration starts, or starts again, from this residual.
  void restart(const Field& /*r*/, double /*norm*/) {}

  // Finds z = M r, for a residual with this norm, and returns r . z.
  double precondition(const Field& r, [[maybe_unused]] double norm) {
    if constexpr (is_plain) {
      return norm * norm;
    } else {
      precondition_(q_, r);
      return dot(r, q_);
    }
  }

  // Sets p = z + beta p, and returns p . A p.
  double turn(const Field& r, double beta) {
    const Field& z = is_plain ? r : q_;
    combine("sporos::cg::turn", p_, {1, z, static_cast<T>(beta), beta == 0 ? z : p_});
    apply_(q_, p_);
    return dot(p_, q_);
  }

  // Adds alpha p to x, updates its residual, and returns the norm of that.
  double advance(double alpha, const Field& x, const Field& r) {
    axpy(static_cast<T>(alpha), p_, x);
    axpy(static_cast<T>(-alpha), q_, r);
    return norm_2(r);
  }

 private:
  const Operator& apply_;
  const Preconditioner& precondition_;
  Field p_;
  Field q_;
};

// Works on a copy of x, so that a failure leaves the caller's alone.
template <class T, class Grid>
class ConjugateGradients {
  using Field = SparseView<T, Grid>;
  using Cause = SolverError::Cause;

 public:
  ConjugateGradients(const Field& x, const Field& b, const SolveOptions& options)
      : answer_(x), b_(b), tolerance_(tolerance_for<T>(options)), max_iterations_(options.max_iterations) {
    require_same_grid(x, b, "sporos::conjugate_gradients");
  }

  template <class Operator, class Steps>
  SolveReport solve(const Operator& apply, Steps search) {
    b_norm_ = finite(norm_2(b_), "the right side");
    if (b_norm_ == 0) {
      fill(answer_, 0);
      return {};
    }
    const bool starts_at_zero = finite(norm_2(answer_), "the first guess") == 0;
    const T scale = scale_for(b_norm_);
    b_norm_ *= scale;
    multiply(x_, scale, answer_);
    // Rounding takes the recurrence away from the true residual, so start again from that while it helps.
    for (double before = std::numeric_limits<double>::infinity();; before = true_residual_) {
      if (starts_at_zero && !has_restarted_) {
        multiply(r_, scale, b_);
      } else {
        apply(r_, x_);
        axpby(scale, b_, -1, r_);
      }
      true_residual_ = record(norm_2(r_));
      if (true_residual_ <= tolerance_) break;
      if (true_residual_ > 0.9 * before) stagnate();
      iterate(search);
      has_restarted_ = true;
      if (scale == 1) continue;
      // The residual must be that of what the caller gets, which may overflow or underflow.
      multiply(x_, 1 / scale, x_);
      multiply(x_, scale, x_);
    }
    multiply(answer_, 1 / scale, x_);
    return report_;
  }

 private:
  static constexpr double epsilon = std::numeric_limits<T>::epsilon();

  template <class Steps>
  void iterate(Steps& search) {
    const double target = max(tolerance_, 16 * epsilon * true_residual_);
    search.restart(r_, true_residual_ * b_norm_);
    double least = true_residual_;
    double first_gain = 0;
    for (double rz = 0; report_.residual > target;) {
      if (report_.iterations == max_iterations_) fail(Cause::iteration_limit, "no convergence within max_iterations");
      const double norm = report_.residual * b_norm_;
      const double rz_before = std::exchange(rz, finite(search.precondition(r_, norm), "the preconditioner's result"));
      const double gain = rz / (norm * norm);
      if (rz_before == 0) first_gain = gain;
      if (!(gain > epsilon * epsilon * max(first_gain, 0.0))) {
        break_down(Cause::indefinite, "the preconditioner is not positive definite");
      }
      const double curvature = finite(search.turn(r_, rz_before == 0 ? 0 : rz / rz_before), "the operator's result");
      if (curvature <= 0) {
        break_down(Cause::indefinite,
                   "the operator is not positive definite, or is singular with an inconsistent right side");
      }
      ++report_.iterations;
      least = min(least, record(search.advance(rz / curvature, x_, r_)));
      // A residual can grow by the root of the condition number at most.
      if (report_.residual * __builtin_sqrt(epsilon) > least) {
        report_.residual = least;
        break_down(Cause::inconsistent,
                   "the residual diverges: the right side is inconsistent, or the operator unsymmetric");
      }
    }
  }

  // A power of two that keeps products of an extreme right side in range.
  static T scale_for(double norm) {
    if (norm > 0x1p-30 && norm < 0x1p30) return 1;
    constexpr int limit = std::numeric_limits<T>::max_exponent - 2;
    return static_cast<T>(__builtin_ldexp(1, max(-limit, min(-__builtin_ilogb(norm), limit))));
  }

  static void multiply(const Field& to, T factor, const Field& from) {
    combine("sporos::cg::copy", to, {factor, from, 0, from});
  }

  double record(double norm) { return report_.residual = finite(norm, "the residual") / b_norm_; }

  double finite(double value, const char* what) const {
    if (!__builtin_isfinite(value)) fail(Cause::not_finite, std::string(what) + " has a NaN or an infinity");
    return value;
  }

  [[noreturn]] void stagnate() {
    report_.residual = true_residual_;
    fail(Cause::stagnation, "rounding keeps the residual above the tolerance");
  }

  // Once the recurrence has converged, the system is sound and only rounding errors are left to solve for.
  [[noreturn]] void break_down(Cause cause, const char* reason) {
    if (has_restarted_) stagnate();
    fail(cause, reason);
  }

  [[noreturn]] void fail(Cause cause, const std::string& reason) const {
    throw SolverError(cause, answer_.label(), reason, report_);
  }

  Field answer_;
  Field b_;
  double tolerance_;
  int max_iterations_;
  Field x_{"sporos::cg::x", b_.grid()};
  Field r_{"sporos::cg::r", b_.grid()};
  double b_norm_ = 0;
  double true_residual_ = 0;
  bool has_restarted_ = false;
  SolveReport report_{0, 1};
};

}  // namespace detail

// A host callable f(out, in) that sets `out` on every active cell.
template <class F, class Field>
concept LinearOperator = std::invocable<const F&, const Field&, const Field&>;

// Solves A x = b from the guess in x, or throws SolverError and leaves x as it was. Both operators must be symmetric
// and positive definite. The views that they get have a background of 0.
template <std::floating_point T, class Grid, LinearOperator<SparseView<T, Grid>> Operator,
          LinearOperator<SparseView<T, Grid>> Preconditioner>
SolveReport conjugate_gradients(const Operator& apply, const Preconditioner& precondition, const SparseView<T, Grid>& x,
                                const SparseView<T, Grid>& b, const SolveOptions& options = {}) {
  return detail::ConjugateGradients<T, Grid>(x, b, options)
      .solve(apply, detail::Search<T, Grid, Operator, Preconditioner>(b.grid(), apply, precondition));
}

template <std::floating_point T, class Grid, LinearOperator<SparseView<T, Grid>> Operator>
SolveReport conjugate_gradients(const Operator& apply, const SparseView<T, Grid>& x, const SparseView<T, Grid>& b,
                                const SolveOptions& options = {}) {
  constexpr detail::NoPreconditioner none;
  return detail::ConjugateGradients<T, Grid>(x, b, options)
      .solve(apply, detail::Search<T, Grid, Operator, detail::NoPreconditioner>(b.grid(), apply, none));
}

}  // namespace sporos

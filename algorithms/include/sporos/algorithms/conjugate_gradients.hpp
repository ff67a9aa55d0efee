// Matrix-free conjugate gradients, with one unknown in each active cell.
#pragma once

#include <sporos/algorithms/convergence.hpp>
#include <sporos/algorithms/vector_ops.hpp>

namespace sporos {
namespace detail {

struct NoPreconditioner {};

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

  template <class Operator, class Preconditioner>
  SolveReport solve(const Operator& apply, const Preconditioner& precondition) {
    b_norm_ = finite(norm_2(b_), "the right side");
    if (b_norm_ == 0) {
      fill(answer_, 0);
      return {};
    }
    finite(norm_2(answer_), "the first guess");
    const T scale = scale_for(b_norm_);
    b_norm_ *= scale;
    multiply(x_, scale, answer_);
    // Rounding takes the recurrence away from the true residual, so start again from that while it helps.
    for (double before = std::numeric_limits<double>::infinity();; before = true_residual_) {
      apply(r_, x_);
      axpby(scale, b_, -1, r_);
      true_residual_ = measure();
      if (true_residual_ <= tolerance_) break;
      if (true_residual_ > 0.9 * before) stagnate();
      iterate(apply, precondition);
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

  template <class Operator, class Preconditioner>
  void iterate(const Operator& apply, const Preconditioner& precondition) {
    constexpr bool is_plain = std::same_as<Preconditioner, NoPreconditioner>;
    const Field& z = is_plain ? r_ : q_;
    const double target = max(tolerance_, 16 * epsilon * true_residual_);
    double least = true_residual_;
    double first_gain = 0;
    for (double rz = 0; report_.residual > target;) {
      if (report_.iterations == max_iterations_) fail(Cause::iteration_limit, "no convergence within max_iterations");
      const double rr = report_.residual * b_norm_ * report_.residual * b_norm_;
      const double rz_before = std::exchange(rz, rr);
      if constexpr (!is_plain) {
        precondition(z, r_);
        rz = finite(dot(r_, z), "the preconditioner's result");
        if (rz_before == 0) first_gain = rz / rr;
        if (!(rz / rr > epsilon * epsilon * max(first_gain, 0.0))) {
          break_down(Cause::indefinite, "the preconditioner is not positive definite");
        }
      }
      if (rz_before == 0) {
        multiply(p_, 1, z);
      } else {
        axpby(1, z, static_cast<T>(rz / rz_before), p_);
      }
      apply(q_, p_);
      const double curvature = finite(dot(p_, q_), "the operator's result");
      if (curvature <= 0) {
        break_down(Cause::indefinite,
                   "the operator is not positive definite, or is singular with an inconsistent right side");
      }
      axpy(static_cast<T>(rz / curvature), p_, x_);
      axpy(static_cast<T>(-rz / curvature), q_, r_);
      ++report_.iterations;
      least = min(least, measure());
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

  double measure() { return report_.residual = finite(norm_2(r_), "the residual") / b_norm_; }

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
  Field p_{"sporos::cg::p", b_.grid()};
  Field q_{"sporos::cg::q", b_.grid()};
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
  return detail::ConjugateGradients<T, Grid>(x, b, options).solve(apply, precondition);
}

template <std::floating_point T, class Grid, LinearOperator<SparseView<T, Grid>> Operator>
SolveReport conjugate_gradients(const Operator& apply, const SparseView<T, Grid>& x, const SparseView<T, Grid>& b,
                                const SolveOptions& options = {}) {
  return detail::ConjugateGradients<T, Grid>(x, b, options).solve(apply, detail::NoPreconditioner{});
}

}  // namespace sporos

// The recurrence of conjugate gradients, with its restarts and its ways to fail.
#pragma once

#include <sporos/algorithms/solvers/convergence.hpp>
#include <sporos/algorithms/solvers/scalars.hpp>
#include <sporos/algorithms/solvers/work_view.hpp>

namespace sporos::detail {

struct NoPreconditioner {};

// The vector work of the iteration: the search direction p, and the steps along it. PoissonSearch is the other one.
template <class Field, class Operator, class Preconditioner>
class Search {
  using Grid = typename Field::grid_type;
  static constexpr bool is_plain = std::same_as<Preconditioner, NoPreconditioner>;
  using Number = typename Scalars<Grid>::Number;

 public:
  Search(const Grid& grid, const Operator& matrix, const Preconditioner& preconditioner)
      : scalars(grid),
        apply_(matrix),
        precondition_(preconditioner),
        p_("sporos::cg::p", grid),
        q_("sporos::cg::q", grid) {}

  // The iteration starts, or starts again, from this residual.
  void restart(const Field& /*r*/, double /*norm*/) {}

  // Finds z = M r, for a residual with this norm, and returns r . z.
  Number precondition(const Field& r, [[maybe_unused]] double norm) {
    if constexpr (is_plain) {
      return norm * norm;
    } else {
      precondition_(q_, r);
      return scalars.product(SumOf::alignment, r, q_);
    }
  }

  // Sets p = z + beta p, and returns p . A p.
  Number update_direction(const Field& r, const Number& beta) {
    scalars.extend(p_, is_plain ? r : q_, beta);
    apply_(q_, p_);
    return scalars.product(SumOf::curvature, p_, q_);
  }

  // Adds alpha p to x, updates its residual, and returns the norm of that.
  double update_solution(const Number& alpha, const Field& x, const Field& r) {
    scalars.advance(x, alpha, p_);
    scalars.advance(r, alpha * -1, q_);
    return norm_2(r);
  }

  Scalars<Grid> scalars;

 private:
  const Operator& apply_;
  const Preconditioner& precondition_;
  Field p_;
  Field q_;
};

// What the caller knows of the matrix.
enum class System : std::uint8_t {
  unknown,
  // It is positive definite on the vectors that it is given, so the answer does not depend on the guess, and only
  // rounding can break the iteration.
  definite
};

// A power of two that keeps products of an extreme vector in range.
template <class T>
T scale_for(double norm) {
  if (norm > 0x1p-30 && norm < 0x1p30) return 1;
  constexpr int limit = std::numeric_limits<T>::max_exponent - 2;
  return static_cast<T>(__builtin_ldexp(1, max(-limit, min(-__builtin_ilogb(norm), limit))));
}

// Works on a scaled copy of x, so that a failure leaves the caller's alone.
template <class Field, class Operator, class Steps>
class ConjugateGradients {
  using T = ScalarOf<Field>;
  using Cause = SolverError::Cause;
  static constexpr double epsilon = std::numeric_limits<T>::epsilon();

 public:
  ConjugateGradients(const Operator& apply, Steps& search, System system, const Field& x, const Field& b,
                     const SolveOptions& options)
      : apply_(apply), search_(search), system_(system), answer_(x), b_(b), options_(options) {
    require_same_grid(x, b, "sporos::conjugate_gradients");
    b_norm_ = finite(norm_2(b_), "the right side");
    guess_norm_ = finite(norm_2(answer_), "the first guess");
  }

  double b_norm() const { return b_norm_; }
  bool has_broken_down() const { return has_broken_down_; }

  // Whether the guess is so much larger than b that the two cannot share a scale.
  bool guess_swamps_b() const { return guess_norm_ * (sizeof(T) < sizeof(double) ? 0x1p-64 : 0x1p-200) > b_norm_; }

  // Iterates to the tolerance. A guess that swamps b is not used.
  SolveReport solve() {
    if (b_norm_ == 0) {
      fill(answer_, {});
      return {};
    }
    const bool uses_guess = guess_norm_ > 0 && !guess_swamps_b();
    start(b_norm_, uses_guess);
    reference_ = b_norm_ * scale_;
    const double goal = max(tolerance_ * reference_, min(options_.absolute_tolerance, b_norm_) * scale_);
    find_residual(!uses_guess);
    if (system_ == System::definite && residual_ > max(goal, 1024 * reference_)) {  // Zero is the better guess.
      fill(x_, {});
      find_residual(true);
    }
    // Rounding takes the recurrence away from the true residual, so start again from that while it helps.
    while (residual_ > goal) {
      const double before = residual_;
      iterate(max(goal, 16 * epsilon * before));
      round_as_answer();
      find_residual(false);
      if (residual_ > max(goal, 0.9 * before)) stagnate();
    }
    return finish();
  }

  // Solves for b = 0, which leaves the guess's part in the null space, and says whether there is any. No tolerance can
  // be relative to that b, so it goes on to the level of rounding, for which it needs the operator's norm.
  template <class NormOfOperator>
  bool settle(const NormOfOperator& norm_of_operator) {
    start(guess_norm_, guess_norm_ > 0);
    const double vanished = 16 * epsilon * guess_norm_ * scale_;
    for (double rounding = 0, size = norm_2(x_); size > vanished; size = norm_2(x_)) {
      const double before = pass_.first_residual;
      apply_(r_, x_);
      residual_ = finite(norm_2(r_), "the operator's result");
      if (residual_ == 0) return true;
      if (!has_restarted_) {
        reference_ = residual_;
        rounding = 4 * epsilon * norm_of_operator(r_);
      }
      if (residual_ <= rounding * size) return true;
      if (has_restarted_ && residual_ > 0.9 * before) stagnate();
      multiply(r_, -1, r_);
      iterate(rounding * size / 2);
    }
    fill(x_, {});
    residual_ = 0;
    return false;
  }

  SolveReport finish() const {
    multiply(answer_, 1 / scale_, x_);
    return report();
  }

  [[noreturn]] void stagnate() const { fail(Cause::stagnation, "rounding keeps the residual above the tolerance"); }

 private:
  void start(double norm, bool from_guess) {
    if (std::exchange(has_started_, true)) fill(x_, {});
    scale_ = norm > 0 ? scale_for<T>(norm) : 1;
    if (from_guess) axpy(scale_, answer_, x_);
    iterations_ = 0;
    has_restarted_ = false;
  }

  void find_residual(bool x_is_zero) {
    if (!x_is_zero) apply_(r_, x_);
    axpby(scale_, b_, x_is_zero ? 0 : -1, r_);
    residual_ = finite(norm_2(r_), "the residual");
  }

  // The residual must be that of what the caller gets, which may underflow.
  void round_as_answer() {
    if (scale_ == 1) return;
    if (scale_ < 1 && !is_within(norm_inf(x_), scale_ * std::numeric_limits<T>::max())) {
      fail(Cause::not_finite, "the solution is beyond the range of its type");
    }
    multiply(x_, 1 / scale_, x_);
    multiply(x_, scale_, x_);
  }

  // The recurrence, for the matrix A and the preconditioner M, from the residual r = b - A x.
  void iterate(double target) {
    pass_ = {.first_residual = residual_, .least_residual = residual_};
    search_.restart(r_, residual_);
    for (double rz_before = 0; residual_ > target;) {
      if (iterations_ == options_.max_iterations) fail(Cause::iteration_limit, "no convergence within max_iterations");

      // z = M r
      const auto rz = search_.precondition(r_, residual_);
      // p = z + beta p, where beta = (r . z) / (r . z) before, or 0 at the start
      const auto pap = search_.update_direction(r_, search_.scalars.quotient(rz, rz_before));
      // x = x + alpha p and r = r - alpha A p, where alpha = (r . z) / (p . A p)
      const double residual = search_.update_solution(search_.scalars.quotient(rz, pap), x_, r_);

      // Only now has a device given the host those sums.
      check_preconditioner(static_cast<double>(rz), rz_before == 0);
      check_operator(static_cast<double>(pap));
      ++iterations_;
      residual_ = finite(residual, "the residual");
      check_residual();
      rz_before = static_cast<double>(rz);
    }
    has_restarted_ = true;
  }

  void check_preconditioner(double rz, bool is_first) {
    const double gain = finite(rz, "the preconditioner's result") / residual_ / residual_;
    if (is_first) pass_.first_gain = gain;
    if (gain > epsilon * epsilon * max(pass_.first_gain, 0.0)) return;
    // One that leaves the null space out has nothing more to give once the residual lies in it.
    has_broken_down_ = pass_.first_gain > 0 && gain > -__builtin_sqrt(epsilon) * pass_.first_gain;
    break_down(Cause::indefinite, "the preconditioner is not positive definite");
  }

  void check_operator(double pap) {
    if (finite(pap, "the operator's result") > 0) return;
    has_broken_down_ = true;
    break_down(Cause::indefinite,
               "the operator is not positive definite, or is singular with an inconsistent right side");
  }

  // A residual can grow by the root of the condition number at most.
  void check_residual() {
    pass_.least_residual = min(pass_.least_residual, residual_);
    if (residual_ * __builtin_sqrt(epsilon) <= pass_.least_residual) return;
    residual_ = pass_.least_residual;
    has_broken_down_ = true;
    break_down(Cause::inconsistent,
               "the residual diverges: the right side is inconsistent, or the operator unsymmetric");
  }

  static void multiply(const Field& to, T factor, const Field& from) {
    combine("sporos::cg::copy", to, {factor, from, 0, from});
  }

  double finite(double value, const char* what) const {
    if (!is_finite(value)) fail(Cause::not_finite, std::string(what) + " has a NaN or an infinity");
    return value;
  }

  // Once the recurrence has converged, the system is sound and only rounding errors are left to solve for.
  [[noreturn]] void break_down(Cause cause, const char* reason) {
    if (!has_restarted_ && system_ == System::unknown) fail(cause, reason);
    residual_ = pass_.first_residual;
    stagnate();
  }

  [[noreturn]] void fail(Cause cause, const std::string& reason) const {
    throw SolverError(cause, answer_.label(), reason, report());
  }

  SolveReport report() const { return {iterations_, residual_ / reference_}; }

  const Operator& apply_;
  Steps& search_;
  System system_;
  Field answer_;
  Field b_;
  SolveOptions options_;
  double tolerance_ = tolerance_for<T>(options_);
  double b_norm_ = 0;
  double guess_norm_ = 0;

  // These are scale_ times what the caller would see.
  T scale_ = 1;
  Field x_ = work_view_like("sporos::cg::x", b_);
  Field r_ = work_view_like("sporos::cg::r", b_);
  double residual_ = 1;
  double reference_ = 1;  // What the reported residual is relative to.

  // Since the recurrence last started, from the true residual.
  struct {
    double first_residual = 1;
    double least_residual = 1;
    double first_gain = 0;  // (r . z) / (r . r)
  } pass_;

  int iterations_ = 0;
  bool has_started_ = false;
  bool has_restarted_ = false;
  bool has_broken_down_ = false;  // As it does for a singular matrix with an inconsistent right side.
};

}  // namespace sporos::detail

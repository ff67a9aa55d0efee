// Matrix-free conjugate gradients, with one unknown in each component of each active cell.
#pragma once

#include <sporos/algorithms/solvers/cg_iteration.hpp>
#include <sporos/algorithms/solvers/rounding_noise.hpp>

namespace sporos {
namespace detail {

template <class View>
concept RealView = FieldView<View> && std::floating_point<ScalarOf<View>>;

// How much an operator stretches a vector, and how much it stretches any.
struct Gains {
  double first = 0;
  double largest = 0;
  bool is_positive = true;
};

// By the power method. Even from a smooth vector, a dozen steps bring out the roughest mode in its rounding errors.
template <class Field, class Operator, class T = ScalarOf<Field>>
Gains gains_of(const Operator& apply, const Field& start) {
  const Field in("sporos::cg::in", start.grid());
  const Field out("sporos::cg::out", start.grid());
  axpy(1, start, out);
  Gains gains;
  double size = norm_2(out);
  for (int step = 0; step < 12 && size > 0; ++step) {
    const T scale = scale_for<T>(size);
    axpby(scale, out, 0, in);
    apply(out, in);
    const double before = std::exchange(size, norm_2(out)) * scale;
    if (!is_finite(size)) return {0, 0, false};
    if (step == 0) gains.first = size / before;
    gains.largest = max(gains.largest, size / before);
    gains.is_positive &= dot(in, out) > 0;
  }
  return gains;
}

// What noise_in asks of a right side, as far as norms can show it. It is tiny and has no smooth shape, and either is a
// number's last bits or has many cells whose signs cancel.
template <class Field, class Operator, class T = ScalarOf<Field>>
bool is_noise(const Operator& apply, const Field& b) {
  constexpr double epsilon = std::numeric_limits<T>::epsilon();
  const double largest = norm_inf(b);
  if (largest > tiny(epsilon)) return false;
  const double magnitudes = norm_1(b);
  const bool cancels =
      magnitudes >= __builtin_sqrt(least_noisy_cells) * norm_2(b) && __builtin_fabs(sum(b)) <= magnitudes / 4;
  if (!cancels && !is_last_bits(largest, epsilon)) return false;
  const Gains gains = gains_of(apply, b);
  return gains.is_positive && gains.first > gains.largest / 5;
}

// The caller's operator may be singular. Where b is 0, or is only rounding that it cannot match, the answer is the
// guess's part in its null space.
template <class Field, class Operator, class Preconditioner>
SolveReport solve_semidefinite(const Operator& apply, const Preconditioner& precondition, const Field& x,
                               const Field& b, const SolveOptions& options) {
  Search<Field, Operator, Preconditioner> search(b.grid(), apply, precondition);
  ConjugateGradients solver(apply, search, System::unknown, x, b, options);
  const auto settle = [&] { return solver.settle([&](const Field& r) { return gains_of(apply, r).largest; }); };
  const auto is_negligible = [&] { return solver.b_norm() <= options.absolute_tolerance || is_noise(apply, b); };
  const auto without_b = [&] {
    SolveReport report = solver.finish();
    report.imbalance = solver.b_norm() > 0 ? 1 : 0;
    return report;
  };

  if (solver.guess_swamps_b()) {
    try {
      if (settle()) {
        if (!is_negligible()) solver.stagnate();
        return without_b();
      }
    } catch (const SolverError& error) {
      if (solver.b_norm() > 0 || error.cause() == SolverError::Cause::not_finite) throw;
    }
    return solver.solve();
  }
  try {
    return solver.solve();
  } catch (const SolverError& error) {
    if (error.cause() == SolverError::Cause::not_finite || !is_negligible()) throw;
    // With no sign that the operator is singular, a small b is as real as a large one.
    const bool is_singular = solver.has_broken_down();
    if (!settle() && !is_singular) throw;
    return without_b();
  }
}

}  // namespace detail

// A host callable f(out, in) that sets `out` on every active cell.
template <class F, class Field>
concept LinearOperator = std::invocable<const F&, const Field&, const Field&>;

// Solves A x = b from the guess in x, or throws SolverError and leaves x as it was. Both operators must be symmetric
// and positive definite, or `apply` semidefinite. The views that they get have a background of 0.
template <detail::RealView Field, LinearOperator<Field> Operator, LinearOperator<Field> Preconditioner>
SolveReport conjugate_gradients(const Operator& apply, const Preconditioner& precondition, const Field& x,
                                const Field& b, const SolveOptions& options = {}) {
  return detail::solve_semidefinite(apply, precondition, x, b, options);
}

template <detail::RealView Field, LinearOperator<Field> Operator>
SolveReport conjugate_gradients(const Operator& apply, const Field& x, const Field& b,
                                const SolveOptions& options = {}) {
  return detail::solve_semidefinite(apply, detail::NoPreconditioner{}, x, b, options);
}

}  // namespace sporos

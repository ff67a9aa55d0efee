// What a solver is asked for, and how it answers.
#pragma once

#include <sporos/core/error.hpp>
#include <sporos/core/math/floating.hpp>

#include <optional>
#include <string>

namespace sporos {

struct SolveOptions {
  // For |b - A x| / |b|, in the 2-norm. Without it, 1e-6 for double and 1e-3 for float.
  std::optional<double> tolerance = {};
  int max_iterations = 1000;
  // A residual whose 2-norm is at most this is small enough too, and so is an inconsistent part of b.
  double absolute_tolerance = 0;
};

struct SolveReport {
  int iterations = 0;
  // |b - A x| / |b|. For a solution it is computed from x, and not by the recurrence. Where all of b was 0 or
  // rounding, it is relative to the guess's residual.
  double residual = 0;
  // The part of b that no x can match, over |b|. A solver that returns took it for rounding, and left it out.
  double imbalance = 0;
};

// There is no solution to return.
class SolverError : public Error {
 public:
  enum class Cause : std::uint8_t { iteration_limit, stagnation, not_finite, inconsistent, indefinite };

  SolverError(Cause cause, const std::string& unknown, const std::string& reason, const SolveReport& report)
      : Error("solving for '" + unknown + "': " + reason + progress(report)), cause_(cause), report_(report) {}

  Cause cause() const { return cause_; }
  // How far the solver got.
  const SolveReport& report() const { return report_; }

 private:
  static std::string progress(const SolveReport& report) {
    char text[80];
    std::snprintf(text, sizeof(text), " (relative residual %.3g after %d iterations)", report.residual,
                  report.iterations);
    return text;
  }

  Cause cause_;
  SolveReport report_;
};

namespace detail {

inline std::string brief(double number) {
  char text[32];
  std::snprintf(text, sizeof(text), "%.3g", number);
  return text;
}

template <class T>
double tolerance_for(const SolveOptions& options) {
  const double tolerance = options.tolerance.value_or(sizeof(T) < sizeof(double) ? 1e-3 : 1e-6);
  const auto is_size = [](double x) { return is_zero(x) || (is_finite(x) && !is_negative(x)); };
  if (!is_size(tolerance) || !is_size(options.absolute_tolerance) ||
      (is_zero(tolerance) && is_zero(options.absolute_tolerance)) || options.max_iterations < 0) {
    throw Error(
        "a solver needs a finite tolerance or absolute_tolerance above 0, and no negative option, but got "
        "tolerance " +
        brief(tolerance) + ", absolute_tolerance " + brief(options.absolute_tolerance) + " and max_iterations " +
        std::to_string(options.max_iterations));
  }
  return tolerance;
}

}  // namespace detail
}  // namespace sporos

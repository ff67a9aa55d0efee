// What a solver is asked for, and how it answers.
#pragma once

#include <sporos/core/error.hpp>

#include <optional>
#include <string>

namespace sporos {

struct SolveOptions {
  // For |b - A x| / |b|, in the 2-norm. Without it, 1e-6 for double and 1e-3 for float.
  std::optional<double> tolerance = {};
  int max_iterations = 1000;
};

struct SolveReport {
  int iterations = 0;
  // |b - A x| / |b|. For a solution it is computed from x, and not by the recurrence.
  double residual = 0;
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

template <class T>
double tolerance_for(const SolveOptions& options) {
  const double tolerance = options.tolerance.value_or(sizeof(T) < sizeof(double) ? 1e-3 : 1e-6);
  if (!(tolerance > 0) || options.max_iterations < 0) {
    throw Error("a solver needs a tolerance above 0 and max_iterations of at least 0, but got " +
                std::to_string(tolerance) + " and " + std::to_string(options.max_iterations));
  }
  return tolerance;
}

}  // namespace detail
}  // namespace sporos

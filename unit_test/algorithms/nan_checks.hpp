// Uses each of the library's checks for NaN. Two files compile it, one of them with -ffast-math.
#pragma once

#include <sporos/solvers.hpp>
#include <sporos/sporos.hpp>

#include <string>
#include <vector>

namespace test {

// The names of the checks that failed. The numbers come from a file that is built as usual.
using Failures = std::vector<std::string>;
Failures check_with_fast_math(const double& nan, const double& infinity);

// Each file has its own copy of this, and they share the library's templates. Under -ffast-math it cannot trust a
// comparison, and so looks at bytes.
static Failures check_here(const double& nan, const double& infinity) {
  namespace sp = sporos;
  using Grid = sp::SparseGrid<sp::Tree<sp::Hash<>, sp::Bitmasked<4, 8>>, sp::Serial>;
  using Field = sp::SparseView<double, Grid>;
  Failures failures;
  const auto expect = [&](const char* name, bool holds) {
    if (!holds) failures.emplace_back(name);
  };
  const auto is = [](const double& number, const char* text) { return std::to_string(number).ends_with(text); };
  const auto expect_error = [&](const char* name, const char* words, const auto& call) {
    try {
      call();
      expect(name, false);
    } catch (const sp::Error& error) {
      expect(name, std::string(error.what()).find(words) != std::string::npos);
    }
  };

  const Grid grid("grid");
  sp::activate(grid, {{0, 0}, {9, 11}});
  const Field x("x", grid), b("b", grid), bad("bad", grid), far("far", grid, infinity), unset("unset", grid, nan);
  for (const Field& field : {b, bad, far, unset}) sp::fill(field, 1);
  const sp::Poisson<double, Grid> open(grid), closed(grid, sp::Boundary::neumann());
  const auto apply = [&](const Field& out, const Field& in) { open.apply(out, in); };
  const char* not_finite = "a NaN or an infinity";
  for (const double& value : {infinity, nan}) {
    bad(grid.activate(3, 4)) = value;
    expect_error("right side", not_finite, [&] { open.solve(x, bad); });
    expect_error("sealed right side", not_finite, [&] { closed.solve(x, bad); });
    expect_error("guess", not_finite, [&] { open.solve(bad, b); });
    expect_error("plain right side", not_finite, [&] { sp::conjugate_gradients(apply, x, bad); });
    expect_error("boundary", not_finite, [&] { sp::solve_poisson(x, b, sp::Boundary::dirichlet(value)); });
    expect_error("tolerance", "tolerance", [&] { open.solve(x, b, {.tolerance = value}); });
    expect_error("absolute tolerance", "tolerance", [&] { open.solve(x, b, {.absolute_tolerance = value}); });
    expect_error("spacing", "spacing", [&] { sp::solve_poisson(x, b, sp::Boundary(), value); });
  }
  expect_error("background", "background", [&] { open.apply(x, unset); });
  expect("solution", open.solve(x, unset).residual < 1e-6);
  expect("norms", is(sp::norm_1(bad), "nan") && is(sp::norm_2(bad), "nan") && is(sp::norm_inf(bad), "nan"));
  expect("extremes", is(sp::min_value(bad), "nan") && is(sp::max_value(bad), "nan"));
  expect("extremes beside NaN", is(sp::min_value(unset), "1.000000") && is(sp::max_value(unset), "1.000000"));
  sp::fill(x, 1e200);
  expect("huge norm", is(sp::norm_2(x) / 1e200, "9.949874"));

  using Position = sp::Vec<double, 2>;
  const auto accessor = grid.accessor();
  expect("nearest", is(sp::sample_nearest(accessor, b, Position{nan, 1}), "0.000000"));
  expect("linear", is(sp::sample_linear(accessor, b, Position{1, nan}), "0.000000"));
  expect("beside NaN", is(sp::sample_linear(accessor, unset, Position{8, 10}), "1.000000"));
  expect("beside infinity", is(sp::sample_linear(accessor, far, Position{8, 10}), "1.000000"));
  expect("clamp", is(clamp(Position{nan, 1}, 2, 3)[0], "2.000000"));
  expect("clamp of three", is(clamp(sp::Vec<double, 3>{nan, 1, 1}, 2, 3)[0], "2.000000"));

  const sp::RayTracer tracer(grid);
  const auto cells_on = [&](const sp::Ray<double, 2>& ray) {
    int count = 0;
    tracer.trace(ray, [&](Grid::Cell /*cell*/, double /*enter*/, double /*exit*/) { return ++count > 99; });
    return count;
  };
  expect("ray", cells_on({{0, 0}, {1, 0}}) == 9 && cells_on({{0, 0}, {0, 0}}) == 1);
  expect("ray's origin", cells_on({{0, nan}, {1, 0}}) == 0);
  expect("ray's direction", cells_on({{0, 0}, {1, nan}}) == 0 && cells_on({{0, 0}, {infinity, 0}}) == 0);
  expect("ray's range", cells_on({{0, 0}, {1, 0}, nan}) == 0 && cells_on({{0, 0}, {1, 0}, 0, nan}) == 0);
  return failures;
}

}  // namespace test

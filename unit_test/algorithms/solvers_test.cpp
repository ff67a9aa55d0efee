// Vector operations, conjugate gradients and Poisson's equation, against sums and residuals computed on the host.
#include "support/grids.hpp"
#include "support/quiet.hpp"

#include <cmath>
#include <map>

namespace test {

using Cause = sp::SolverError::Cause;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
// A device's threads are slow where they are simulated.
constexpr bool is_fast = !is_stand_in;

template <class Space>
using Sheet = GridOf<Space, P<>, B<4, 8>>;
using Plane = Sheet<MainSpace>;
using Volume = GridOf<MainSpace, sp::Hash<>, sp::ColumnMajor<B<4, 3, 5>>>;

template <class T, class Grid>
void write(const sp::SparseView<T, Grid>& view, const Coords<Grid>& cells, const std::vector<T>& values) {
  const Grid grid = view.grid();
  const auto at = to_view<typename Grid::execution_space>(cells);
  const auto from = to_view<typename Grid::execution_space>(values);
  sp::parallel_activate(
      "write", grid, range(grid, cells.size()), SPOROS_LAMBDA(int i) { view(grid.activate(at(i))) = from(i); });
}

// Full blocks and partial rows.
std::vector<sp::Coord<2>> ragged() {
  auto cells = cells_of<2>({{-5, -8}, {7, 11}});
  std::erase_if(cells, [](const auto& c) { return c[0] >= 0 && mark(c) % 3 == 0; });
  return cells;
}

SPACE_SUITE(VectorOps);

template <class T, class Space>
void expect_exact_results(T background) {
  const Quiet quiet;
  const Sheet<Space> grid("grid", {-5, -8}, {7, 11});
  const sp::SparseView<T, Sheet<Space>> x("x", grid, background), y("y", grid, 77);
  const auto cells = ragged();
  std::vector<T> xs, ys, combined;
  int64_t sum = 0, dot = 0, magnitudes = 0, squares = 0;
  for (const auto& c : cells) {
    const int64_t u = mark(c) % 41 - 30, v = mark(c) % 7 + 1;
    xs.push_back(static_cast<T>(u));
    ys.push_back(static_cast<T>(v));
    combined.push_back(static_cast<T>(-3 * (2 * u + v) + u));
    sum += u;
    dot += u * v;
    magnitudes += std::abs(u);
    squares += u * u;
  }
  write(x, cells, xs);
  write(y, cells, ys);
  EXPECT_EQ(sp::sum(x), sum);
  EXPECT_EQ(sp::dot(x, y), dot);
  EXPECT_EQ(sp::norm_1(x), magnitudes);
  EXPECT_EQ(sp::norm_2(x), std::sqrt(squares));
  EXPECT_EQ(sp::norm_inf(x), 30U);
  EXPECT_EQ(sp::min_value(y), 1);
  EXPECT_EQ(sp::max_value(y), 7);
  sp::axpy(2, x, y);
  sp::axpby(1, x, -3, y);
  EXPECT_EQ(read(y, cells), combined);
  const auto all = read(y, cells_of(grid.domain()));
  EXPECT_EQ(std::count(all.begin(), all.end(), 77) - std::count(combined.begin(), combined.end(), 77),
            std::ssize(all) - std::ssize(cells));
}

SPACE_TEST(VectorOps, IgnoreTheBackground) {
  expect_exact_results<float, Space>(static_cast<float>(not_a_number));
  if constexpr (std::same_as<Space, MainSpace>) expect_exact_results<int, Space>(INT32_MIN);
}

template <class T, class Space>
void expect_quiet_beside_any_background() {
  using Limits = std::numeric_limits<T>;
  const auto cells = ragged();
  for (const T background : {Limits::infinity(), Limits::max(), Limits::quiet_NaN(), Limits::signaling_NaN()}) {
    const Sheet<Space> grid("grid", {-5, -8}, {7, 11});
    const sp::SparseView<T, Sheet<Space>> x("x", grid, background), y("y", grid, background), zero("zero", grid);
    write(x, cells, std::vector<T>(cells.size(), 2));
    sp::fill(y, -1);
    const double count = std::ssize(cells);
    const Quiet quiet;
    sp::axpy(-1, x, y);
    sp::axpby(8, x, 5, y);
    EXPECT_EQ(sp::dot(x, y), 2 * count);
    EXPECT_EQ(sp::dot(x, zero), 0);
    EXPECT_EQ(sp::sum(x) + sp::norm_1(y), 3 * count);
    EXPECT_EQ(sp::norm_2(y), std::sqrt(count));
    EXPECT_EQ(sp::norm_inf(x) + sp::min_value(x) + sp::max_value(y), 5);
    sp::axpby(Limits::infinity(), x, 0, zero);
    EXPECT_EQ(sp::norm_2(zero), Limits::infinity());
    EXPECT_EQ(sp::min_value(zero), Limits::infinity());
    sp::fill(x, -Limits::max() / 1024);
    EXPECT_NEAR(sp::norm_2(x) / Limits::max(), std::sqrt(count) / 1024, 1e-12);
    EXPECT_EQ(sp::max_value(x), -Limits::max() / 1024);
  }
}

SPACE_TEST(VectorOps, RaiseNoExceptionOfTheirOwn) {
  expect_quiet_beside_any_background<float, Space>();
  if constexpr (std::same_as<Space, MainSpace>) expect_quiet_beside_any_background<double, Space>();
}

SPACE_TEST(VectorOps, KeepANaN) {
  const Sheet<Space> grid("grid", {-5, -8}, {7, 11});
  const sp::SparseView<float, Sheet<Space>> x("x", grid);
  const auto cells = ragged();
  for (const size_t at : {size_t{0}, cells.size() / 3, cells.size() - 1}) {
    std::vector<float> values(cells.size(), 1);
    values[at] = static_cast<float>(not_a_number);
    write(x, cells, values);
    const Quiet quiet;
    for (const double result :
         {sp::norm_1(x), sp::norm_2(x), sp::norm_inf(x), double{sp::min_value(x)}, double{sp::max_value(x)}}) {
      EXPECT_TRUE(std::isnan(result)) << "at " << cells[at];
    }
  }
}

SPACE_TEST(VectorOps, TakeAnEmptyGridButNotTwoGrids) {
  const sp::SparseView<float, Sheet<Space>> x("x", Sheet<Space>("one", {8, 8}), 5), y("y", Sheet<Space>("two", {8, 8}));
  EXPECT_EQ(sp::norm_inf(x), 0);
  EXPECT_EQ(sp::min_value(x), std::numeric_limits<float>::infinity());
  EXPECT_TRUE(throws<sp::Error>([&] { sp::dot(x, y); }, {"dot", "'one'", "'two'"}));
  EXPECT_TRUE(throws<sp::Error>([&] { sp::axpy(1, x, y); }, {"axpy", "'one'", "'two'"}));
}

// Neumann faces, but Dirichlet ones towards cells whose first coordinate is below the limit.
template <int R>
struct Walls {
  int limit;
  double value = 0;
  double slope = 0;

  SPOROS_FUNCTION sp::Boundary operator()(const sp::Coord<R>& /*inside*/, const sp::Coord<R>& outside) const {
    return outside[0] < limit ? sp::Boundary::dirichlet(value) : sp::Boundary::neumann(slope);
  }
};
constexpr int everywhere = INT32_MAX;
constexpr int nowhere = INT32_MIN;

// A right side that is made from a known x, and so is consistent.
template <class T, class Grid>
struct Problem {
  static constexpr int rank = Grid::rank;
  static constexpr double spacing = 0.25;

  Grid grid;
  Coords<Grid> cells;
  Walls<rank> walls;
  sp::SparseView<T, Grid> x{"x", grid, static_cast<T>(not_a_number)};
  sp::SparseView<T, Grid> b{"b", grid, static_cast<T>(not_a_number)};
  std::vector<T> right;

  Problem(const Grid& on, const Coords<Grid>& region, const Walls<rank>& around)
      : grid(on), cells(region), walls(around) {
    std::vector<T> known;
    for (const auto& c : cells) known.push_back(static_cast<T>(std::sin(0.1 * c[0] + 0.2 * c[1]) + mark(c) * 1e-5));
    for (const double value : negative_laplacian(known)) right.push_back(static_cast<T>(value));
    write(b, cells, right);
    sp::fill(x, 0);
  }

  std::vector<double> negative_laplacian(const std::vector<T>& values) const {
    std::map<sp::Coord<rank>, double> at;
    for (size_t n = 0; n < cells.size(); ++n) at[cells[n]] = values[n];
    std::vector<double> result;
    for (const auto& [c, centre] : at) {
      double total = 0;
      for (int face = 0; face < 2 * rank; ++face) {
        auto other = c;
        other[face % rank] += face < rank ? 1 : -1;
        const sp::Boundary wall = walls(c, other);
        const double ghost = wall.is_dirichlet ? wall.value : centre + spacing * wall.value;
        total += centre - (at.contains(other) ? at.at(other) : ghost);
      }
      result.push_back(total / (spacing * spacing));
    }
    return result;
  }

  sp::Poisson<T, Grid> poisson() const { return sp::Poisson<T, Grid>(grid, walls, spacing); }

  void expect_solved(double tolerance, int most_iterations) const {
    const auto report = sp::solve_poisson(x, b, walls, spacing, {.tolerance = tolerance});
    const auto found = negative_laplacian(read(x, cells));
    const auto from_walls = negative_laplacian(std::vector<T>(cells.size()));
    double error = 0, size = 0;
    for (size_t n = 0; n < cells.size(); ++n) {
      error += std::pow(right[n] - found[n], 2);
      size += std::pow(right[n] - from_walls[n], 2);
    }
    EXPECT_LE(report.residual, tolerance);
    EXPECT_NEAR(report.residual, std::sqrt(error / size), tolerance / 20);
    EXPECT_LE(report.iterations, most_iterations);
  }

  template <class Call>
  void expect_failure(Cause cause, const Call& call) const {
    sp::fill(x, 3);
    try {
      call();
      ADD_FAILURE() << "nothing was thrown";
    } catch (const sp::SolverError& error) {
      EXPECT_EQ(error.cause(), cause) << error.what();
    }
    EXPECT_EQ(read(x, cells), std::vector<T>(cells.size(), 3));
  }
};

using Flat = Problem<float, Plane>;
using Solid = Problem<double, Volume>;

// Two halves with a gap between them, and a lone cell.
Flat islands(int limit) {
  auto cells = cells_of<2>({{-5, -3}, {4, 4}});
  std::erase_if(cells, [](const auto& c) { return c[0] == 0 || mark(c) % 11 == 0; });
  cells.push_back({6, 0});
  return {Plane("islands", {-5, -8}, {7, 11}), cells, {limit, 2, 0.5}};
}

class Solvers : public OnSpace<MainSpace> {
  Quiet quiet_;
};

TEST_F(Solvers, SolveIslandsWithEveryBoundary) {
  for (const int limit : {everywhere, -5, nowhere}) islands(limit).expect_solved(1e-4, 10);
}

TEST_F(Solvers, SolveThinAndIrregularVolumes) {
  const int r = is_fast ? 13 : 3;
  const sp::Coord<3> centre(-1000001, 0, 77);
  auto shell = cells_of<3>({centre - sp::Coord(r, r, r), centre + sp::Coord(r, r, r)});
  std::erase_if(shell, [&](const auto& c) {
    const auto [i, j, k] = c - centre;
    return std::abs(std::hypot(i, j, k) - (r - 1)) > 1;
  });
  Solid(Volume("shell"), shell, {centre[0], -1, 3}).expect_solved(1e-6, 10);
  if (!is_fast) return;
  Solid(Volume("closed shell"), shell, {nowhere}).expect_solved(1e-11, 18);
  Solid(Volume("wire"), cells_of<3>({{-301, 5, 5}, {200, 6, 6}}), {-301}).expect_solved(1e-6, 10);
  Solid(Volume("box"), cells_of<3>({{-9, -8, 0}, {24, 9, 19}}), {everywhere}).expect_solved(1e-6, 10);
  const Coords<Volume> corners{{-(1 << 30), 0, 0}, {(1 << 30) - 2, 0, 0}, {(1 << 30) - 1, 0, 0}};
  Solid(Volume("far apart"), corners, {everywhere}).expect_solved(1e-6, 3);
}

// One more than a power of two leaves a sliver at the far side of every level.
TEST_F(Solvers, SliversCostNoIterations) {
  const Volume grid("box");
  sp::activate(grid, {{}, sp::Coord<3>::all(is_fast ? 65 : 5)});
  const sp::SparseView<double, Volume> x("x", grid), b("b", grid);
  sp::fill(b, 1);
  EXPECT_LE(sp::solve_poisson(x, b, Walls<3>{everywhere}).iterations, 8);
}

// The cycle is in float, which must not show in a double's answer.
TEST_F(Solvers, KeepThePrecisionAndRangeOfADouble) {
  const Solid wire(Volume("wire"), cells_of<3>({{}, {is_fast ? 20000 : 9, 1, 1}}), {0});
  sp::fill(wire.b, 1);
  EXPECT_LE(wire.poisson().solve(wire.x, wire.b).iterations, 15);

  const Solid closed(Volume("closed"), cells_of<3>({{}, {5, 3, 4}}), {nowhere});
  const auto poisson = closed.poisson();
  sp::fill(closed.x, 3);
  poisson.solve(closed.x, closed.b, {.tolerance = 1e-12});
  EXPECT_NEAR(sp::sum(closed.x) / 60, 3, 1e-13);

  poisson.precondition(closed.x, closed.b);
  sp::axpby(0, closed.b, 0x1p600, closed.b);
  poisson.precondition(closed.b, closed.b);
  EXPECT_GT(sp::norm_inf(closed.x), 0);
  EXPECT_EQ(sp::norm_inf(closed.b), 0x1p600 * sp::norm_inf(closed.x));
}

TEST_F(Solvers, SolveRightSidesOfAnySize) {
  const Solid cell(Volume("pair"), {{0, 0, 0}, {0, 0, 1}}, {everywhere});
  for (const double size : {1e-200, 1e200}) {
    sp::fill(cell.b, 80 * size);
    sp::fill(cell.x, 0);
    EXPECT_NEAR(sp::norm_2(cell.b) / size, 80 * std::sqrt(2), 1e-12);
    cell.poisson().solve(cell.x, cell.b);
    EXPECT_NEAR(sp::max_value(cell.x) / size, 1, 1e-6);
  }
  if (is_fast) {
    // A guess that is out of all proportion, and a solution that a double cannot hold.
    sp::fill(cell.b, 80e-200);
    cell.poisson().solve(cell.x, cell.b);
    EXPECT_NEAR(sp::max_value(cell.x) * 1e200, 1, 1e-6);
    const Solid wire(Volume("wire"), cells_of<3>({{}, {9, 1, 1}}), {0});
    sp::fill(wire.b, 1e307);
    wire.expect_failure(Cause::not_finite, [&] { sp::solve_poisson(wire.x, wire.b, wire.walls); });
  }

  sp::fill(cell.b, 0);
  cell.poisson().precondition(cell.b, cell.b);
  EXPECT_EQ(cell.poisson().solve(cell.x, cell.b).iterations, 0);
  EXPECT_EQ(sp::norm_inf(cell.x), 0);
  const Solid empty(Volume("empty"), {}, {nowhere});
  EXPECT_EQ(empty.poisson().levels(), 1);
  EXPECT_EQ(empty.poisson().solve(empty.x, empty.b).iterations, 0);
}

TEST_F(Solvers, ThePreconditionerIsSymmetricAndPositive) {
  const Flat flat = islands(-5);
  const sp::SparseView<float, Plane> of_x("of x", flat.grid), of_b("of b", flat.grid);
  write_marks(flat.x, flat.cells, -5000);
  const auto poisson = flat.poisson();
  poisson.precondition(of_x, flat.x);
  poisson.precondition(of_b, flat.b);
  EXPECT_NEAR(sp::dot(of_x, flat.b), sp::dot(flat.x, of_b), 1e-6 * sp::norm_2(of_x) * sp::norm_2(flat.b));
  EXPECT_GT(sp::dot(of_x, flat.x), 0);
}

TEST_F(Solvers, FailuresNameTheirCauseAndKeepX) {
  for (const int limit : {-5, nowhere}) {
    const Flat flat = islands(limit);
    sp::fill(flat.b, 1);
    flat.expect_failure(Cause::inconsistent, [&] { flat.poisson().solve(flat.x, flat.b); });
  }
  const Flat flat = islands(everywhere);
  const auto poisson = flat.poisson();
  flat.expect_failure(Cause::iteration_limit, [&] { poisson.solve(flat.x, flat.b, {.max_iterations = 1}); });
  if (is_fast) {
    for (const int limit : {everywhere, -5}) {
      const Flat tight = islands(limit);
      tight.expect_failure(Cause::stagnation, [&] { tight.poisson().solve(tight.x, tight.b, {.tolerance = 1e-12}); });
    }
  }
  write(flat.b, {flat.cells[9]}, {static_cast<float>(not_a_number)});
  flat.expect_failure(Cause::not_finite, [&] { poisson.solve(flat.x, flat.b); });
}

TEST_F(Solvers, RefuseWrongArguments) {
  const Flat flat = islands(everywhere);
  const auto poisson = flat.poisson();
  EXPECT_TRUE(throws<sp::Error>([&] { poisson.solve(flat.x, flat.b, {.tolerance = 0}); }, {"tolerance"}));
  EXPECT_TRUE(throws<sp::Error>([&] { poisson.solve(flat.x, {"b", Plane("other", {8, 8})}); }, {"'other'"}));
  EXPECT_TRUE(throws<sp::Error>([&] { poisson.apply(flat.x, flat.b); }, {"'b'", "background"}));
  for (const double spacing : {0.0, -1.0, 1e30, 1e300, not_a_number}) {
    EXPECT_TRUE(throws<sp::DomainError>([&] { sp::solve_poisson(flat.x, flat.b, flat.walls, spacing); }, {"spacing"}));
  }
  remove(flat.grid, {{-5, -8}, {-4, 11}});
  EXPECT_TRUE(throws<sp::Error>([&] { poisson.solve(flat.x, flat.b); }, {"'islands'", "changed"}));
  // Moving the blocks is a change too: the levels refer to places in storage.
  const auto before_shrinking = flat.poisson();
  flat.grid.shrink_to_fit();
  EXPECT_TRUE(throws<sp::Error>([&] { before_shrinking.solve(flat.x, flat.b); }, {"changed"}));
  // A dense grid keeps its cells when it is cleared, but not the matrix that lies in them.
  using Full = sp::SparseGrid<sp::Tree<sp::Dense<>, sp::Dense<4, 4>>, MainSpace>;
  const Full full("full", {8, 8});
  const sp::SparseView<float, Full> x("x", full), b("b", full);
  const sp::Poisson<float, Full> before_clearing(full);
  full.clear();
  EXPECT_TRUE(throws<sp::Error>([&] { before_clearing.solve(x, b); }, {"changed"}));
}

TEST_F(Solvers, ConjugateGradientsTakeAnyOperator) {
  using Field = sp::SparseView<float, Plane>;
  const Flat flat = islands(everywhere);
  const auto poisson = flat.poisson();
  const auto shifted_by = [&](float shift) {
    return [&poisson, shift](const Field& out, const Field& in) {
      poisson.apply(out, in);
      sp::axpy(shift, in, out);
    };
  };
  const auto report = sp::conjugate_gradients(shifted_by(2), flat.x, flat.b, {.tolerance = 1e-5});
  const Field x("copy", flat.grid), r("r", flat.grid);
  sp::axpy(1, flat.x, x);
  shifted_by(2)(r, x);
  sp::axpy(-1, flat.b, r);
  EXPECT_LE(report.residual, 1e-5);
  EXPECT_EQ(report.residual, sp::norm_2(r) / sp::norm_2(flat.b));
  EXPECT_EQ(sp::conjugate_gradients(shifted_by(2), flat.x, flat.b).iterations, 0);

  flat.expect_failure(Cause::indefinite, [&] { sp::conjugate_gradients(shifted_by(-9), flat.x, flat.b); });
  flat.expect_failure(Cause::indefinite,
                      [&] { sp::conjugate_gradients(shifted_by(0), shifted_by(-9), flat.x, flat.b); });
  flat.expect_failure(Cause::not_finite,
                      [&] { sp::conjugate_gradients(shifted_by(static_cast<float>(not_a_number)), flat.x, flat.b); });
}

}  // namespace test

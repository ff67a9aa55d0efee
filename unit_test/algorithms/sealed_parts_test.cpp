// Singular systems: regions with walls all round, whose right side must balance and whose mean is the guess's.
#include "support/grids.hpp"
#include "support/quiet.hpp"

#include <cmath>
#include <numbers>

namespace test::sealed {

using Grid = GridOf<MainSpace, sp::Hash<>, B<4, 4, 8>>;
using Point = Grid::Coord;
using Box = Grid::Box;

// A device's threads are slow where they are simulated.
constexpr bool is_fast = sp::HostExecutionSpace<MainSpace>;
constexpr int side = is_fast ? 21 : 9;
constexpr Box tank{{0, 0, 0}, {side, side, is_fast ? side : 2}};

// Walls, but for a lid that is open above the tank.
struct Lid {
  bool is_open;
  int height = tank.hi[2];

  SPOROS_FUNCTION sp::Boundary operator()(const Point& outside) const {
    return is_open && outside[0] >= 0 && outside[2] >= height ? sp::Boundary::dirichlet() : sp::Boundary::neumann();
  }
};

enum class Flow : std::uint8_t { sines, stream_function, gaussian };

// The divergence of a vortex on the faces of a box, computed in T. In exact arithmetic it is 0.
template <class T>
T divergence(Flow flow, const Box& box, const Point& cell) {
  constexpr T pi = std::numbers::pi_v<T>;
  const T h = T{1} / (box.hi[0] - box.lo[0]);
  const T depth = flow == Flow::sines ? 1 : 1 + T{0.1f} * cell[2];
  const auto psi = [&](int i, int j) {
    const T x = i * h, y = j * h;
    const T fading =
        flow == Flow::gaussian ? std::exp(-40 * ((x - T{0.4f}) * (x - T{0.4f}) + (y - T{0.5}) * (y - T{0.5}))) : 1;
    return depth * fading * std::sin(pi * x) * std::sin(pi * y);
  };
  // Stored, as a simulation's velocities are.
  const auto along = [&](int axis, int i, int j) {
    const volatile T u = flow != Flow::sines ? (axis == 0 ? psi(i, j + 1) - psi(i, j) : psi(i, j) - psi(i + 1, j)) / h
                         : axis == 0         ? std::sin(pi * i * h) * std::cos(pi * (j + T{0.5}) * h)
                                             : -std::cos(pi * (i + T{0.5}) * h) * std::sin(pi * j * h);
    return T{u};
  };
  const int i = cell[0] - box.lo[0], j = cell[1] - box.lo[1];
  return (along(0, i + 1, j) - along(0, i, j) + along(1, i, j + 1) - along(1, i, j)) / h;
}

template <class T>
struct Tanks {
  using Field = sp::SparseView<T, Grid>;
  static constexpr double epsilon = std::numeric_limits<T>::epsilon();

  Grid grid{"tanks"};
  Field x{"pressure", grid, std::numeric_limits<T>::infinity()};
  Field b{"b", grid, -std::numeric_limits<T>::infinity()};
  std::vector<Box> boxes;
  sp::Poisson<T, Grid> poisson;

  Tanks(const std::vector<Box>& parts, bool is_open) : boxes(parts), poisson(filled(), Lid{is_open}) {}

  const Grid& filled() const {
    for (const Box& box : boxes) sp::activate(grid, box);
    sp::fill(x, 0);
    sp::fill(b, 0);
    return grid;
  }

  // To f(the box's number, the cell).
  template <class F>
  void set(const Field& field, const F& f) const {
    std::vector<T> values;
    for (const Point& cell : to_vector(sp::active_coords(grid))) {
      const auto box = std::ranges::find_if(boxes, [&](const Box& any) { return any.contains(cell); });
      values.push_back(static_cast<T>(f(box - boxes.begin(), cell)));
    }
    sp::unpack(field, to_view<MainSpace>(values));
  }

  void stir(Flow flow, double scale = 1) const {
    set(b, [&](size_t n, const Point& c) { return static_cast<T>(scale) * divergence<T>(flow, boxes[n], c); });
  }

  void expect_level(size_t box, double level, double within) const {
    const auto [least, most] = std::ranges::minmax(read(x, cells_of(boxes[box])));
    EXPECT_NEAR(least, level, within) << "in box " << box;
    EXPECT_NEAR(most, level, within) << "in box " << box;
  }

  sp::SolveReport solve(bool is_plain, const sp::SolveOptions& options = {}) const {
    const auto apply = [this](const Field& out, const Field& in) { poisson.apply(out, in); };
    return is_plain ? sp::conjugate_gradients(apply, x, b, options) : poisson.solve(x, b, options);
  }

  testing::AssertionResult is_refused(bool is_plain, const std::vector<std::string>& words = {"inconsistent"}) const {
    sp::fill(x, 0);
    return throws<sp::SolverError>([&] { solve(is_plain); }, words);
  }
};

template <class T>
class SealedParts : public OnSpace<MainSpace> {
  Quiet quiet_;
};
using Reals = std::conditional_t<is_fast, testing::Types<float, double>, testing::Types<double>>;
struct RealName {
  template <class T>
  static std::string GetName(int /*index*/) {
    return sizeof(T) == 4 ? "float" : "double";
  }
};
TYPED_TEST_SUITE(SealedParts, Reals, RealName);

const auto hydrostatic = [](size_t /*box*/, const Point& c) { return 1000 + 9.81 * (c[1] - (side - 1) / 2.0); };

TYPED_TEST(SealedParts, AVortexNeedsNoPressure) {
  const Tanks<TypeParam> closed({tank}, false);
  for (const Flow flow : {Flow::sines, Flow::stream_function, Flow::gaussian}) {
    for (const double scale : {1.0, 1e-20, 9.7e5, 1.3e25}) {
      if (!is_fast && (flow != Flow::stream_function || scale != 1)) continue;
      SCOPED_TRACE(testing::Message() << "flow " << static_cast<int>(flow) << " times " << scale);
      closed.stir(flow, scale);
      ASSERT_GT(sp::norm_inf(closed.b), 0);
      const double noise = side * side * sp::norm_inf(closed.b);
      sp::fill(closed.x, 0);
      EXPECT_NO_THROW(closed.solve(false));
      closed.expect_level(0, 0, noise);
      closed.set(closed.x, hydrostatic);
      EXPECT_NO_THROW(closed.solve(false));
      closed.expect_level(0, 1000, noise + 4000 * closed.epsilon);
    }
  }
}

TYPED_TEST(SealedParts, NorDoesItWithTheCallersOperator) {
  if (!is_fast) GTEST_SKIP() << "it takes hundreds of iterations";
  const Tanks<TypeParam> closed({tank}, false);
  for (const Flow flow : {Flow::sines, Flow::stream_function, Flow::gaussian}) {
    SCOPED_TRACE(static_cast<int>(flow));
    closed.stir(flow);
    const double noise = side * side * sp::norm_inf(closed.b);
    sp::fill(closed.x, 0);
    EXPECT_NO_THROW(closed.solve(true));
    closed.expect_level(0, 0, noise);
    closed.set(closed.x, hydrostatic);
    EXPECT_NO_THROW(closed.solve(true));
    closed.expect_level(0, 1000, noise + 1e6 * closed.epsilon);

    const auto apply = [&](const auto& out, const auto& in) { closed.poisson.apply(out, in); };
    const auto cycle = [&](const auto& out, const auto& in) { closed.poisson.precondition(out, in); };
    sp::fill(closed.x, 0);
    EXPECT_NO_THROW(sp::conjugate_gradients(apply, cycle, closed.x, closed.b));
    closed.expect_level(0, 0, noise);
  }
}

// With a spacing that is a power of two, nearly all of the differences are exact.
TYPED_TEST(SealedParts, NorWhereOnlyAFewCellsAreRounded) {
  if (!is_fast) GTEST_SKIP() << "only the host's work differs from the test above";
  const Tanks<TypeParam> closed({{{}, {16, 16, 1}}}, false);
  closed.stir(Flow::stream_function);
  ASSERT_GT(sp::norm_inf(closed.b), 0);
  for (const bool is_plain : {false, true}) {
    sp::fill(closed.x, 2);
    EXPECT_NO_THROW(closed.solve(is_plain));
    closed.expect_level(0, 2, 1000 * closed.epsilon);
  }
}

// Each projection leaves less divergence, until only rounding is left.
TYPED_TEST(SealedParts, AFlowCanBeProjectedAgainAndAgain) {
  if (!is_fast) GTEST_SKIP() << "it takes many solves";
  using T = TypeParam;
  const Tanks<T> closed({tank}, false);
  const auto cells = cells_of(tank);
  const auto row = [](const Point& c) { return (c[0] * side + c[1]) * side + c[2]; };
  const auto above = [](Point c, int axis) { return ++c[axis], c; };
  for (const double tolerance : {1e-2, 1e-3, sizeof(T) == 4 ? 1e-4 : 1e-6}) {
    std::vector<std::array<T, 3>> u(cells.size());  // On each cell's lower faces.
    for (const Point& c : cells) {
      for (int axis = 0; axis < 3; ++axis) {
        u[row(c)][axis] = c[axis] == 0 ? 0 : static_cast<T>(std::sin(0.2 * c[0] + 0.1 * axis * c[1] + 0.3 * c[2]));
      }
    }
    for (int pass = 0; pass < 9; ++pass) {
      closed.set(closed.b, [&](size_t /*box*/, const Point& c) {
        T inflow = 0;
        for (int a = 0; a < 3; ++a) inflow += u[row(c)][a] - (c[a] + 1 < side ? u[row(above(c, a))][a] : 0);
        return inflow * 1000 / T{0.03f};
      });
      sp::fill(closed.x, 0);
      ASSERT_NO_THROW(closed.solve(false, {.tolerance = tolerance})) << "pass " << pass << " to " << tolerance;
      const auto p = read(closed.x, cells);
      for (const Point& c : cells) {
        for (int a = 0; a < 3; ++a) {
          if (c[a] + 1 < side) u[row(above(c, a))][a] -= (p[row(above(c, a))] - p[row(c)]) * T{0.03f} / 1000;
        }
      }
    }
  }
}

TYPED_TEST(SealedParts, WithNoSourcesTheGuessKeepsItsMean) {
  const Box box = is_fast ? tank : Box{{0, 3, 0}, {2, 6, 1}};
  const Tanks<TypeParam> closed({box}, false);
  const Tanks<TypeParam> open({{{0, 0, tank.hi[2] - 2}, {2, 3, tank.hi[2]}}}, true);
  for (const bool is_plain : {false, true}) {
    for (const double level : {5.0, 0x1p-100, -0x1p100}) {
      if (!is_fast && level != 5) continue;
      sp::fill(closed.x, static_cast<TypeParam>(level));
      EXPECT_EQ(closed.solve(is_plain).iterations, 0);
      closed.expect_level(0, level, 0);
    }
    if (!is_fast && is_plain) continue;
    closed.set(closed.x, hydrostatic);
    closed.solve(is_plain);
    closed.expect_level(0, 1000, 1e6 * closed.epsilon);
    sp::fill(open.x, 5);
    open.solve(is_plain);
    open.expect_level(0, 0, 0);
  }
}

// An open tank, two pockets and a lone cell.
std::vector<Box> with_pockets() {
  return {tank, {{-9, 0, 0}, {-2, 7, is_fast ? 7 : 1}}, {{-5, -4, 0}, {-3, -2, 2}}, {{-1, -1, 0}, {0, 0, 1}}};
}

TYPED_TEST(SealedParts, EachPocketKeepsItsOwnMean) {
  for (const bool is_open : {true, false}) {
    if (!is_fast && !is_open) continue;
    const Tanks<TypeParam> tanks(with_pockets(), is_open);
    for (const double scale : {0.0, 1.0}) {
      if (!is_fast && scale != 0) continue;
      tanks.stir(Flow::stream_function, scale);
      tanks.set(tanks.x, [](size_t box, const Point& c) { return 10.0 * (box + 1) + (box == 1 ? c[1] - 3 : 0); });
      tanks.solve(false);
      const double within = side * side * sp::norm_inf(tanks.b) + 100 * tanks.epsilon;
      for (size_t box = 0; box < 4; ++box) tanks.expect_level(box, is_open && box == 0 ? 0 : 10.0 * (box + 1), within);
    }
  }
}

TYPED_TEST(SealedParts, TheErrorSaysWhereTheSourceIs) {
  const Tanks<TypeParam> tanks(with_pockets(), true);
  tanks.set(tanks.b, [&](size_t box, const Point& c) {
    return c == Point(-4, -3, 1) ? 2.25 : box == 2 ? 0.25 : divergence<TypeParam>(Flow::sines, tanks.boxes[box], c);
  });
  EXPECT_TRUE(tanks.is_refused(
      false, {"'pressure'", "sums to 4 ", "8 cells", "from (-5, -4, 0) to (-3, -2, 2)", "largest at (-4, -3, 1)"}));
  if (!is_fast) return;
  const auto spaced = [&] { sp::solve_poisson(tanks.x, tanks.b, Lid{true}, 0.5); };
  EXPECT_TRUE(throws<sp::SolverError>(spaced, {"sums to 4 ", "absolute_tolerance above 1.41"}));

  EXPECT_GT(sp::solve_poisson(tanks.x, tanks.b, Lid{true}, 0.5, {.absolute_tolerance = 1.5}).imbalance, 0.5);
  tanks.set(tanks.b, [](size_t box, const Point& /*cell*/) { return box == 3 ? -7 : 1; });
  EXPECT_TRUE(tanks.is_refused(false, {"3 parts"}));
}

TYPED_TEST(SealedParts, RealSourcesAreRefusedAtAnyScale) {
  const Tanks<TypeParam> closed({tank}, false);
  std::mt19937 random(3);
  for (const double scale : {1.0, 1e-15, 1e-25, 1e20}) {
    if (!is_fast && scale != 1e-15) continue;
    SCOPED_TRACE(scale);
    const auto expect_refused = [&](const char* what, const auto& f) {
      closed.set(closed.b, [&](size_t /*box*/, const Point& c) { return scale * f(c); });
      EXPECT_TRUE(closed.is_refused(false)) << what;
      EXPECT_TRUE(!is_fast || closed.is_refused(true, {})) << what;
    };
    expect_refused("constant", [](const Point& /*c*/) { return 1; });
    expect_refused("point", [](const Point& c) { return c == Point(1, 2, 1) ? 1 : 0; });
    expect_refused("dipole", [](const Point& c) { return c == Point(1, 2, 1) ? 1 : c == Point(1, 3, 1) ? -0.5 : 0; });
    expect_refused("wave", [](const Point& c) { return std::cos(std::numbers::pi * (c[0] + 0.5) / side) + 0.01; });
    expect_refused("ramp", [](const Point& c) { return c[0] - (side - 1.125) / 2; });
    expect_refused("biased noise",
                   [&](const Point& /*c*/) { return std::uniform_real_distribution(-0.2, 1.0)(random); });
    if (scale < 1) continue;
    expect_refused("noise",
                   [&](const Point& /*c*/) { return std::uniform_real_distribution(-1.0, 1.0)(random) + 0.01; });
    if (scale == 1) expect_refused("charges", [](const Point& c) { return mark(c) % 41 - 20 + (c[0] == 0 ? 3 : 0); });
  }
}

}  // namespace test::sealed

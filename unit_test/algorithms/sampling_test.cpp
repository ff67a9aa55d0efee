// Samples against formulas, and rays against a test of every cell.
#include "support/grids.hpp"
#include "support/quiet.hpp"

#include <cmath>

namespace test::sampling {

SPACE_SUITE(Sampling);
using Rays = OnSpace<MainSpace>;

constexpr double inf = INFINITY;

template <class T, class Smooth, int R>
struct Samples {
  T nearest;
  Smooth linear;
  sp::Sample<Smooth, R> full;
};

template <class Smooth, class T, class Grid, class Position>
std::vector<Samples<T, Smooth, Grid::rank>> sample(const sp::SparseView<T, Grid>& view,
                                                   const std::vector<Position>& positions) {
  const Quiet quiet;
  const Grid grid = view.grid();
  const auto list = to_view<typename Grid::execution_space>(positions);
  const sp::View<Samples<T, Smooth, Grid::rank>*, typename Grid::execution_space> out("out", positions.size());
  sp::parallel_for(
      range(grid, positions.size()), SPOROS_LAMBDA(int i) {
        const auto accessor = grid.accessor();
        out(i) = {sp::sample_nearest(accessor, view, list(i)), sp::sample_linear(accessor, view, list(i)),
                  sp::sample_with_gradient(accessor, view, list(i))};
      });
  return to_vector(out);
}

using Pair = sp::Vec<double, 2>;
SPOROS_FUNCTION inline Pair trilinear(double x, double y, double z) { return {x * y * z + 2 * x - y, 3 * z + 1}; }

SPACE_TEST(Sampling, TakesEachStaggeredComponentFromItsOwnFaces) {
  using Grid = GridOf<Space, P<>, B<4, 4>>;
  const Grid grid("grid", {8, 8});
  const sp::SparseView<Pair, Grid> u("u", grid);
  sp::activate(grid, grid.domain());
  const auto flow = SPOROS_LAMBDA(double x, double y) { return Pair{x + 2 * y, 3 * x - y}; };
  sp::parallel_for(
      sp::ActivePolicy(grid), SPOROS_LAMBDA(typename Grid::Cell c) {
        u(c) = {flow(c.coord()[0] - 0.5, c.coord()[1])[0], flow(c.coord()[0], c.coord()[1] - 0.5)[1]};
      });
  const sp::View<Pair*, Space> found("found", 5);
  sp::parallel_for(
      range(grid, 1), SPOROS_LAMBDA(int) {
        const Pair p{3.25, 3.75};
        const auto full = sp::sample_with_gradient(grid.accessor(), sp::staggered(u), p);
        found(0) = sp::sample_linear(grid.accessor(), sp::staggered(u), p);
        found(1) = full.value, found(2) = full.gradient[0], found(3) = full.gradient[1];
        found(4) = sp::sample_nearest(grid.accessor(), sp::staggered(u), p);
      });
  const Pair nearest{flow(3.5, 4)[0], flow(3, 3.5)[1]};
  EXPECT_TRUE(to_vector(found) == (std::vector<Pair>{flow(3.25, 3.75), flow(3.25, 3.75), {1, 3}, {2, -1}, nearest}));
}

SPACE_TEST(Sampling, ReproducesAMultilinearField) {
  using Grid = GridOf<Space, P<>, sp::ColumnMajor<B<4, 3, 8>>>;
  const Grid grid("grid", {-6, -6, -6}, {7, 7, 7});
  const sp::SparseView<Pair, Grid> field("field", grid);
  test::activate(grid, cells_of(grid.domain()));
  sp::parallel_for(
      sp::ActivePolicy(grid),
      SPOROS_LAMBDA(typename Grid::Cell c) { field(c) = trilinear(c.coord()[0], c.coord()[1], c.coord()[2]); });
  std::mt19937 random(1);
  std::uniform_real_distribution<double> any(-6, 6);
  std::vector<sp::Vec<double, 3>> positions{{-1, 0, 2}, {-0.5, 0.5, -1.5}};
  while (positions.size() < 300) positions.push_back({any(random), any(random), any(random)});
  const auto samples = sample<Pair>(field, positions);
  const auto expect_near = [](const Pair& a, const Pair& b) { EXPECT_LT(dot(a - b, a - b), 1e-20); };
  for (size_t n = 0; n < positions.size(); ++n) {
    const auto [x, y, z] = positions[n].values;
    EXPECT_EQ(samples[n].nearest, trilinear(std::floor(x + 0.5), std::floor(y + 0.5), std::floor(z + 0.5)));
    expect_near(samples[n].linear, trilinear(x, y, z));
    expect_near(samples[n].full.value, trilinear(x, y, z));
    expect_near(samples[n].full.gradient[0], {y * z + 2, 0});
    expect_near(samples[n].full.gradient[1], {x * z - 1, 0});
    expect_near(samples[n].full.gradient[2], {x * y, 3});
  }
}

SPACE_TEST(Sampling, ReadsTheBackgroundOffTheCells) {
  using Grid = GridOf<Space, sp::Hash<>, B<4>>;
  using Position = sp::Vec<float, 1>;
  const Grid grid("grid");
  const sp::SparseView<int, Grid> whole("whole", grid, 10);
  const sp::SparseView<float, Grid> distance("distance", grid, INFINITY);
  test::activate(grid, {{0}, {-(1 << 30)}, {(1 << 30) - 1}});
  sp::fill(whole, 1);
  sp::fill(distance, 1);

  const std::vector<Position> far{{NAN}, {INFINITY}, {-INFINITY}, {3e9f}, {-1e30f}, {4294967296.f}, {7.3f}};
  for (const auto& s : sample<float>(whole, far)) {
    EXPECT_EQ((std::vector<float>{static_cast<float>(s.nearest), s.linear, s.full.gradient[0]}),
              (std::vector<float>{10, 10, 0}));
  }
  const auto edge = sample<float>(whole, std::vector<Position>{{-0.25f}, {0.49999997f}});
  EXPECT_EQ(edge[0].linear, 3.25f);
  EXPECT_EQ(edge[0].full.gradient[0], -9);
  EXPECT_EQ(edge[1].nearest, 1);

  const auto beside = sample<float>(distance, std::vector<Position>{{0}, {0.5f}, {7.5f}});
  EXPECT_EQ(beside[0].linear, 1);
  EXPECT_EQ(beside[1].linear, INFINITY);
  EXPECT_EQ(beside[2].linear, INFINITY);
  EXPECT_EQ(beside[2].full.gradient[0], 0);
}

SPACE_TEST(Sampling, IsExactAndQuietBesideAnyBackground) {
  using Grid = GridOf<Space, sp::Hash<>, B<4, 4>>;
  using Position = sp::Vec<float, 2>;
  constexpr float largest = std::numeric_limits<float>::max();
  std::vector<Position> positions{{0, 0}, {-1e-20f, -1e-20f}, {1, 1}};
  for (const auto& c : cells_of<2>({{-8, -8}, {16, 16}})) positions.push_back({c[0] / 7.f, c[1] / 7.f});
  for (const float background : {INFINITY, -INFINITY, NAN, largest, -largest}) {
    const Grid grid("grid");
    const sp::SparseView<float, Grid> x("x", grid, background);
    test::activate(grid, {{0, 0}, {1, 1}});
    sp::fill(x, 2);
    const auto samples = sample<float>(x, positions);
    for (int n = 0; n < 3; ++n) EXPECT_EQ(samples[n].linear, 2) << background;
    for (const auto& s : samples) EXPECT_TRUE(std::isnan(background) || !std::isnan(s.linear)) << background;
  }
}

TEST(Clamp, TakesANaNToTheLowerBound) {
  const volatile float unknown = NAN;
  const Quiet quiet;
  EXPECT_EQ(clamp(sp::Vec<float, 4>{unknown, -inf, 0.5, inf}, 0, 1), (sp::Vec<float, 4>{0, 0, 0.5, 1}));
  EXPECT_EQ(clamp(sp::Vec<double, 3>{7, unknown, -7}, -1, 1), (sp::Vec<double, 3>{1, -1, -1}));
  EXPECT_EQ(clamp(sp::Vec<int, 4>{7, 0, -7, 1}, -1, 1), (sp::Vec<int, 4>{1, 0, -1, 1}));
}

template <int R>
struct Crossing {
  sp::Coord<R> cell;
  double enter;
  double exit;

  bool operator==(const Crossing&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const Crossing& c) {
    return out << c.cell << " from " << c.enter << " to " << c.exit;
  }
};

// Each ray stops at its `most`th cell.
template <class Grid, class Ray>
std::vector<std::vector<Crossing<Grid::rank>>> trace(const Grid& grid, const std::vector<Ray>& rays, int most) {
  const Quiet quiet;
  using Space = typename Grid::execution_space;
  const sp::RayTracer tracer(grid);
  const auto list = to_view<Space>(rays);
  const sp::View<Crossing<Grid::rank>*, Space> seen("seen", rays.size() * most);
  const sp::View<int*, Space> counts("counts", rays.size());
  sp::parallel_for(
      range(grid, rays.size()), SPOROS_LAMBDA(int i) {
        const bool stopped = tracer.trace(list(i), [&](typename Grid::Cell c, double enter, double exit) {
          seen(i * most + counts(i)) = {c.coord(), enter, exit};
          return ++counts(i) == most;
        });
        if (stopped != (counts(i) == most)) counts(i) = 0;
      });
  const auto all = to_vector(seen);
  std::vector<std::vector<Crossing<Grid::rank>>> crossings;
  for (const int count : to_vector(counts)) {
    const auto first = all.begin() + std::ssize(crossings) * most;
    crossings.emplace_back(first, first + count);
  }
  return crossings;
}

template <int R>
std::vector<Crossing<R>> brute_force(const std::vector<sp::Coord<R>>& cells, const sp::Ray<double, R>& ray) {
  std::vector<Crossing<R>> crossings;
  for (const auto& c : cells) {
    Crossing<R> crossing{c, ray.t_min, ray.t_max};
    for (int axis = 0; axis < R; ++axis) {
      const double below = c[axis] - (ray.origin[axis] + 0.5);
      const double above = c[axis] + 1 - (ray.origin[axis] + 0.5);
      if (ray.direction[axis] == 0) {
        if (below > 0 || above <= 0) crossing.exit = -inf;
        continue;
      }
      const double slowness = 1 / ray.direction[axis];
      crossing.enter = std::max(crossing.enter, std::min(below * slowness, above * slowness));
      crossing.exit = std::min(crossing.exit, std::max(below * slowness, above * slowness));
    }
    if (crossing.enter < crossing.exit) crossings.push_back(crossing);
  }
  std::sort(crossings.begin(), crossings.end(), [](const auto& a, const auto& b) { return a.enter < b.enter; });
  return crossings;
}

template <class Grid>
void expect_rays_match_brute_force(int reach) {
  constexpr int rank = Grid::rank;
  using Point = sp::Coord<rank>;
  std::mt19937 random(2);
  const Grid grid("grid", Point::all(-reach), Point::all(reach));
  for (const Point& centre : random_cells(random, grid.domain(), 6)) {
    test::activate(
        grid, random_cells(random, intersection(grid.domain(), {centre - Point::all(5), centre + Point::all(5)}), 60));
  }
  remove(grid, {Point::all(0), Point::all(reach / 2)});
  const auto cells = sorted(visits(grid));

  // Each passes an active cell. Half are on a lattice of half cells, so they meet faces, edges and corners exactly.
  std::vector<sp::Ray<double, rank>> rays(400);
  std::uniform_real_distribution<double> any(-1, 1);
  for (size_t n = 0; n < rays.size(); ++n) {
    const Point target = cells[random() % cells.size()];
    const auto pick = [&] { return n % 2 == 0 ? any(random) : std::round(2.4 * any(random)) / 2; };
    const double distance = std::round(2 * reach * any(random));
    for (int axis = 0; axis < rank; ++axis) {
      rays[n].direction[axis] = pick();
      rays[n].origin[axis] = target[axis] + pick() - distance * rays[n].direction[axis];
    }
    if (n % 3 != 0) rays[n].t_min = -inf;
    if (n % 5 == 0) rays[n].t_max = distance + 1;
  }
  const auto traced = trace(grid, rays, 100);
  const auto stopped = trace(grid, rays, 2);
  size_t total = 0;
  for (size_t n = 0; n < rays.size(); ++n) {
    auto expected = brute_force(cells, rays[n]);
    total += expected.size();
    ASSERT_EQ(traced[n], expected) << "ray " << n;
    expected.resize(std::min<size_t>(expected.size(), 2));
    ASSERT_EQ(stopped[n], expected) << "ray " << n;
  }
  EXPECT_GT(total, rays.size() / 4);
}

using Hashed = GridOf<MainSpace, sp::Hash<>, D<2, 2>, B<3, 4>>;

TEST_F(Rays, MatchBruteForce) {
  expect_rays_match_brute_force<GridOf<MainSpace, P<>, P<4, 2, 3>, B<4, 4, 4>>>(40);
  expect_rays_match_brute_force<GridOf<MainSpace, B<>, P<2, 2>, B<2, 3>, sp::ColumnMajor<D<3, 2>>>>(50);
  expect_rays_match_brute_force<Hashed>(30);
  expect_rays_match_brute_force<Hashed>(100000);
}

TEST_F(Rays, CrossAllCoordinatesAndSurviveBadInput) {
  using Ray = sp::Ray<double, 2>;
  using Crossings = std::vector<Crossing<2>>;
  constexpr int limit = 1 << 30;
  const Hashed grid("grid");
  EXPECT_EQ(trace(grid, std::vector<Ray>{{{0, 0}, {1, 0}}}, 9)[0], Crossings{});
  test::activate(grid, {{-limit, 0}, {0, 0}, {limit - 1, 0}, {5, limit - 1}});
  const auto good = trace(grid, std::vector<Ray>{{{0, 0}, {-1, -0.0}, -inf, inf}, {{0, 0}, {0, 0}, -inf, inf}}, 9);
  EXPECT_EQ(good[0], (Crossings{{{limit - 1, 0}, 0.5 - limit, 1.5 - limit},
                                {{0, 0}, -0.5, 0.5},
                                {{-limit, 0}, limit - 0.5, limit + 0.5}}));
  EXPECT_EQ(good[1], (Crossings{{{0, 0}, -inf, inf}}));

  for (const double speed : {0x1p-1000, 0x1p1000}) {
    const auto crossings = trace(grid, std::vector<Ray>{{{-1, 0}, {speed, 1e-320}}}, 1)[0];
    EXPECT_EQ(crossings, (Crossings{{{0, 0}, 0.5 / speed, 1.5 / speed}}));
  }
  const auto slowest = trace(grid, std::vector<sp::Ray<float, 2>>{{{0, 0}, {1e-44f, 0}}}, 1)[0];
  EXPECT_EQ(slowest, (Crossings{{{0, 0}, 0, inf}}));

  const std::vector<Ray> bad{{{NAN, 0}, {1, 0}},      {{0, 0}, {NAN, 1}},    {{-inf, 0}, {1, 0}},
                             {{0, 0}, {inf, 0}},      {{0, 0}, {1, 0}, NAN}, {{0, 0}, {1, 0}, 0, NAN},
                             {{0, 0}, {1, 0}, 1, -1}, {{-1e300, 7}, {1, 0}}, {{1, 1}, {1e-320, 1e-300}}};
  for (const Crossings& crossings : trace(grid, bad, 9)) EXPECT_EQ(crossings, Crossings{});
}

TEST(HostRays, ATracerThatWouldMissNewCellsThrows) {
  using Line = GridOf<sp::Serial, sp::Hash<>, B<4>>;
  const Line grid("grid");
  grid.activate(1);
  const sp::RayTracer tracer(grid);
  const auto reaches = [&](int i) {
    return tracer.trace(sp::Ray<float, 1>{{0}, {1}}, [i](Line::Cell c, float, float) { return c.coord()[0] == i; });
  };
  grid.activate(1);
  EXPECT_TRUE(reaches(1));
  grid.activate(100);
  EXPECT_TRUE(throws<sp::Error>([&] { reaches(100); }, {"RayTracer"}));
  grid.sync();
  EXPECT_TRUE(throws<sp::Error>([&] { reaches(100); }, {"RayTracer"}));
}

}  // namespace test::sampling

// Every algorithm on periodic grids, against sets and maps of wrapped coordinates.
#include "support/grids.hpp"

#include <cmath>
#include <map>
#include <set>

namespace test {
namespace {

using Grid = GridOf<MainSpace, P<>, B<4, 4>>;
using Coord = Grid::Coord;
using Cells = std::set<Coord>;
using Field = sp::SparseView<double, Grid>;
using Vec = sp::Vec<double, 2>;

// Seams between bricks, through bricks, and around less than a brick or a stencil.
std::vector<Grid> periodic_grids() {
  return {Grid("aligned", {16, 12}, sp::periodic(true, true)),
          Grid("ragged", {-5, 3}, {9, 14}, sp::periodic(true, true)),
          Grid("one axis", {-40, -6}, {40, 7}, sp::periodic(false, true)),
          Grid("short", {3, -4}, {5, 8}, sp::periodic(true, true)), Grid("flat", {13, 1}, sp::periodic(true, true))};
}

Coord wrap(const Grid& grid, Coord c) {
  for (int axis = 0; axis < 2; ++axis) {
    const int lo = grid.domain().lo[axis], length = grid.domain().hi[axis] - lo;
    if (grid.periodic()[axis]) c[axis] = lo + ((c[axis] - lo) % length + length) % length;
  }
  return c;
}

Cells cells_in(const Grid& grid) {
  const auto listed = visits(grid);
  return {listed.begin(), listed.end()};
}

// Leaves only cells that were named by their images.
Cells sprinkle(const Grid& grid, int count, unsigned seed = 1) {
  std::mt19937 random(seed);
  const auto images = random_cells<2>(random, {{-30, -30}, {30, 30}}, count);
  grid.clear();
  activate(grid, images);
  Cells cells;
  for (const Coord& c : images) cells.insert(wrap(grid, c));
  return cells;
}

void set_marks(const Field& x) {
  sp::transform(sp::ActivePolicy(x.grid()), x, SPOROS_LAMBDA(Grid::Cell c) { return 1.0 * mark(c.coord()); });
}

template <class Shape>
void expect_morphology_wraps(const Grid& grid) {
  const Cells before = sprinkle(grid, 6);
  Cells grown;
  for (const Coord& c : before) {
    for (const Coord& offset : offsets_of<Shape, 2>()) {
      if (grid.domain().contains(wrap(grid, c + offset))) grown.insert(wrap(grid, c + offset));
    }
  }
  sp::dilate(grid, Shape{});
  ASSERT_EQ(cells_in(grid), grown) << grid.label();
  Cells kept = grown;
  std::erase_if(kept, [&](const Coord& c) {
    return std::ranges::any_of(offsets_of<Shape, 2>(),
                               [&](const Coord& o) { return !grown.contains(wrap(grid, c + o)); });
  });
  sp::erode(grid, Shape{});
  ASSERT_EQ(cells_in(grid), kept) << grid.label();
}

struct Grain {
  Vec x;
  double read;
};

using Knight = sp::Offsets<sp::Offset<1, 2>, sp::Offset<-5, 0>, sp::Offset<0, -1>>;

void expect_transfers_wrap(const Grid& grid) {
  std::mt19937 random(2);
  std::vector<Grain> given;
  for (const Coord& c : random_cells<2>(random, {{-240, -240}, {240, 240}}, 40))
    given.push_back({Vec{c[0], c[1]} / 8.0, 0});
  const auto for_each_node = [&](const Vec& x, const auto& f) {
    const Coord first = sp::floor_coord(x - Vec::all(0.5));
    for (const Coord& o : cells_of<2>({{0, 0}, {3, 3}})) {
      f(wrap(grid, first + o),
        sp::Quadratic::weights(x[0] - first[0] - 1)[o[0]] * sp::Quadratic::weights(x[1] - first[1] - 1)[o[1]]);
    }
  };
  std::map<Coord, double> sums;
  for (const Grain& g : given) for_each_node(g.x, [&](const Coord& node, double weight) { sums[node] += weight; });

  const Field mass("mass", grid);
  const sp::Particles<Grain, Grid> grains("grains", grid, 1);
  const auto listed = to_view<MainSpace>(given);
  grains.append(40, SPOROS_LAMBDA(int n) { return listed(n); });
  sp::to_grid<sp::Quadratic>("out", grains, mass, SPOROS_LAMBDA(const Grain&) { return 1.0; });
  ASSERT_EQ(grid.active_count(), std::ssize(sums));
  for (const auto& [node, sum] : sums) ASSERT_NEAR(read(mass, {node})[0], sum, 1e-12) << node;
  sp::from_grid<sp::Quadratic>("back", grains, mass, SPOROS_LAMBDA(Grain & g, double m) { g.read = m; });
  for (const Grain& g : to_vector(sp::pack(grains))) {
    double expected = 0;
    for_each_node(g.x, [&](const Coord& node, double weight) { expected += weight * sums[node]; });
    ASSERT_NEAR(g.read, expected, 1e-12);
  }

  grid.clear();
  sums.clear();
  for (const Grain& g : given) {
    for (const Coord& o : offsets_of<Knight, 2>()) sums[wrap(grid, sp::floor_coord(g.x) + o)] += 10 + o[0];
  }
  const sp::Bins<Grid, Knight> bins("bins", grid);
  bins.assign(40, SPOROS_LAMBDA(int n) { return sp::floor_coord(listed(n).x); });
  sp::scatter(
      "scatter", bins, mass, SPOROS_LAMBDA(int, sp::Tile<Field, Knight> tile) {
        tile(0, 0) += 10, tile(1, 2) += 11, tile(-5, 0) += 5, tile(0, -1) += 10;
      });
  ASSERT_EQ(grid.active_count(), std::ssize(sums));
  sp::gather("gather", bins, mass, SPOROS_LAMBDA(int n, sp::Stencil<Field, Knight> u) { listed(n).read = u(-5, 0); });
  for (const Grain& g : to_vector(listed)) ASSERT_EQ(g.read, sums[wrap(grid, sp::floor_coord(g.x) - Coord(5, 0))]);
}

void expect_samples_and_rays_wrap(const Grid& grid) {
  const Cells cells = sprinkle(grid, 60);
  const Field x("x", grid, -1);
  set_marks(x);
  const auto value = [&](const Coord& c) { return cells.contains(wrap(grid, c)) ? mark(wrap(grid, c)) : -1.0; };
  const auto corners = cells_of<2>({{-20, -20}, {20, 20}});
  const auto listed = to_view<MainSpace>(corners);
  const sp::View<double*, MainSpace> samples("samples", corners.size());
  sp::parallel_for(
      range(grid, corners.size()), SPOROS_LAMBDA(int n) {
        samples(n) = sp::sample_linear(grid.accessor(), x, Vec{listed(n)[0] + 0.5, listed(n)[1] + 0.5});
      });
  const auto found = to_vector(samples);
  for (size_t n = 0; n < corners.size(); ++n) {
    const Coord c = corners[n];
    ASSERT_EQ(4 * found[n], value(c) + value(c + Coord(0, 1)) + value(c + Coord(1, 0)) + value(c + Coord(1, 1))) << c;
  }

  // The integral of the marks along a ray, against steps that cross no face.
  const sp::RayTracer tracer(grid);
  const sp::Ray<double, 2> ray{{-20.25, 30.125}, {0.5, -1}, 0, 70};
  double integral = 0, expected = 0;
  sp::parallel_reduce(
      range(grid, 1),
      SPOROS_LAMBDA(int, double& sum) {
        tracer.trace(ray, [&](Grid::Cell c, double enter, double exit) { sum += (exit - enter) * x(c); });
      },
      integral);
  for (int n = 0; n < 70 * 8; ++n)
    expected += std::max(value(sp::floor_coord(ray.at((n + 0.5) / 8) + Vec::all(0.5))), 0.0) / 8;
  EXPECT_GT(expected, 0);
  EXPECT_NEAR(integral, expected, 1e-7);

  const sp::View<double**, MainSpace> dense("dense", 40, 40);
  sp::deep_copy(dense, x, {-20, -20});
  const auto copy = sp::create_mirror_view_and_copy(dense);
  for (const Coord& c : corners) ASSERT_EQ(copy(c[0] + 20, c[1] + 20), value(c)) << c;
  EXPECT_EQ(sp::create_mirror_view_and_copy(x).grid().periodic(), grid.periodic());
}

// A wave that fits the domain is an eigenvector.
void expect_wave_is_solved(const Coord& extents) {
  const Grid grid("box", {-3, 2}, Coord(-3, 2) + extents, sp::periodic(true, true));
  sp::activate(grid, grid.domain());
  const Field x("x", grid), b("b", grid);
  const Vec k{2 * M_PI / extents[0], 2 * M_PI / extents[1]};
  sp::transform(
      sp::ActivePolicy(grid), b,
      SPOROS_LAMBDA(Grid::Cell c) { return sin(k[0] * c.coord()[0] + k[1] * c.coord()[1]); });
  EXPECT_LE(sp::solve_poisson(x, b, {}, 1, {.tolerance = 1e-8}).iterations, 14) << extents;
  sp::axpy(-1 / (4 - 2 * std::cos(k[0]) - 2 * std::cos(k[1])), b, x);
  EXPECT_LT(sp::norm_inf(x), 1e-5) << extents;
  sp::fill(b, 1);
  EXPECT_THROW(sp::solve_poisson(x, b), sp::SolverError) << extents;
}

}  // namespace

using PeriodicAxes = OnSpace<MainSpace>;

TEST_F(PeriodicAxes, WrapActivation) {
  for (const Grid& grid : periodic_grids()) {
    SCOPED_TRACE(grid.label());
    Cells cells = sprinkle(grid, 5);
    ASSERT_EQ(cells_in(grid), cells);
    const Grid::Box box{{-7, -2}, {-2, 1}};
    const auto row = cells_of<2>({{20, -9}, {21, -2}});
    sp::activate(grid, box);
    sp::activate(grid, to_view<MainSpace>(row));
    for (const auto& added : {cells_of(box), row}) {
      for (const Coord& c : added) cells.insert(wrap(grid, c));
    }
    ASSERT_EQ(cells_in(grid), cells);

    const Grid open("open", {-30, -30}, {30, 30});
    const Cells others = sprinkle(open, 7, 3);
    sp::activate(grid, open);
    sp::coarsen(grid, open, 2);
    for (const Coord& c : others) cells.insert({wrap(grid, c), wrap(grid, sp::floor_div(c, 2))});
    ASSERT_EQ(cells_in(grid), cells);
    sp::activate(open, open.domain());
    sp::intersect(open, grid);
    ASSERT_EQ(open.active_count(),
              std::ranges::count_if(cells_of(open.domain()), [&](Coord c) { return cells.contains(wrap(grid, c)); }));

    sp::activate(grid, {{-30, -1'000'000'000}, {30, 1'000'000'000}});
    EXPECT_EQ(grid.bounding_box().hi[1], grid.domain().hi[1]);
  }
}

TEST_F(PeriodicAxes, LeaveOtherAxesAndNaNOutside) {
  const Grid grid("channel", {8, 8}, sp::periodic(true, false));
  EXPECT_TRUE(throws<sp::DomainError>([&] { activate(grid, {{9, 8}}); }, {"(9, 8)"}));
  EXPECT_TRUE(throws<sp::DomainError>([&] { activate(grid, {sp::floor_coord(Vec{NAN, 1})}); }, {"NaN"}));
  activate(grid, {{-1, 0}, {8, 0}});
  EXPECT_EQ(visits(sp::ActivePolicy(grid).within({{-9, 0}, {-8, 1}})), std::vector{Coord(7, 0)});
  EXPECT_EQ(visits(sp::ActivePolicy(grid).within({{-9, 0}, {-1, 1}})).size(), 2U);
  EXPECT_TRUE(
      throws<sp::DomainError>([&] { visits(sp::ActivePolicy(grid).within({{-1, 0}, {1, 1}})); }, {"seam", "axis 0"}));
}

TEST_F(PeriodicAxes, WrapMorphology) {
  for (const Grid& grid : periodic_grids()) {
    expect_morphology_wraps<sp::Star<2>>(grid);
    expect_morphology_wraps<sp::Cube<1>>(grid);
    expect_morphology_wraps<sp::Ball<5>>(grid);
    expect_morphology_wraps<Knight>(grid);
  }
}

TEST_F(PeriodicAxes, WrapParticles) {
  for (const Grid& grid : periodic_grids()) {
    SCOPED_TRACE(grid.label());
    expect_transfers_wrap(grid);
  }
}

TEST_F(PeriodicAxes, WrapSamplesRaysAndCopies) {
  for (const Grid& grid : periodic_grids()) {
    SCOPED_TRACE(grid.label());
    expect_samples_and_rays_wrap(grid);
  }
}

TEST_F(PeriodicAxes, WrapPoisson) {
  for (const Coord& extents : {Coord(32, 32), Coord(37, 21), Coord(50, 1), Coord(2, 19), Coord(3, 3)})
    expect_wave_is_solved(extents);
}

}  // namespace test

// to_grid and from_grid against their definitions, summed in double over a std::map.
#include "support/grids.hpp"

#include <cmath>
#include <cstring>
#include <map>

namespace test {

SPACE_SUITE(ParticleTransfers);

template <class T, int R>
struct Parcel {
  using Vec = sp::Vec<T, R>;

  Vec x, v;
  sp::Mat<T, R, R> C;
  T mass;
  Vec slope;
  int calls;
};

// The B-spline of a degree, and its derivative.
inline double spline(int degree, double d) {
  if (degree == 0) return d >= -0.5 && d < 0.5 ? 1 : 0;
  const double half = (degree + 1) / 2.0;
  return ((half + d) * spline(degree - 1, d + 0.5) + (half - d) * spline(degree - 1, d - 0.5)) / degree;
}
inline double spline_slope(int degree, double d) { return spline(degree - 1, d + 0.5) - spline(degree - 1, d - 0.5); }

// Calls f(node, W, the way to it in the world, the weights of a gradient) for nodes that are staggered along `face`.
template <int R, class F>
void for_each_node(int degree, const sp::Vec<double, R>& x, double dx, int face, const F& f) {
  using Vec = sp::Vec<double, R>;
  Vec cells = x / dx;
  if (face >= 0) cells[face] += 0.5;
  const auto first = sp::floor_coord(cells - Vec::all((degree - 1) / 2.0));
  for (const auto& node : cells_of<R>({first, first + sp::Coord<R>::all(degree + 1)})) {
    const Vec d = Vec::from([&](int axis) { return node[axis] - cells[axis]; });
    const auto weight = [&](int sloped) {
      double product = 1;
      for (int axis = 0; axis < R; ++axis) product *= (axis == sloped ? spline_slope : spline)(degree, -d[axis]);
      return product;
    };
    const Vec gradient = degree == 1 ? Vec::from(weight) : weight(-1) * (degree == 2 ? 4.0 : 3.0) * d;
    f(node, weight(-1), d * dx, gradient / dx);
  }
}

// A crowd, a cloud around it, and some that are alone. Many lie exactly on centres and faces.
template <class T, int R>
std::vector<Parcel<T, R>> random_parcels(double dx, int crowd) {
  std::mt19937 random(1);
  const auto within = [&](int limit) { return std::uniform_int_distribution(-8 * limit, 8 * limit)(random) / 8.0; };
  const auto vec = [&](int limit) { return sp::Vec<T, R>::from([&](int /*axis*/) { return within(limit); }); };
  std::vector<Parcel<T, R>> parcels;
  for (int p = 0; p < crowd + 330; ++p) {
    const auto x = p < crowd ? vec(1) + sp::Vec<T, R>::all(1) : vec(p < crowd + 300 ? 6 : 28);
    parcels.push_back(
        {x * static_cast<T>(dx), vec(2), outer(vec(1), vec(2)), static_cast<T>(2 + within(1)), vec(1), 0});
  }
  return parcels;
}

template <class Grid, class P>
static sp::Particles<P, Grid> particles_of(const Grid& grid, const std::vector<P>& given, double dx) {
  const sp::Particles<P, Grid> particles("parcels", grid, dx);
  const auto view = to_view<typename Grid::execution_space>(given);
  particles.append(std::ssize(given), SPOROS_LAMBDA(int p) { return view(p); });
  return particles;
}

template <bool OnFaces, class View>
auto placed(const View& view) {
  if constexpr (OnFaces) {
    return sp::staggered(view);
  } else {
    return view;
  }
}

// A mass and a momentum go to the grid, each with a gradient, and come back. The views hold type S.
template <class Weights, class T, bool OnFaces, class S = T, class Grid>
static void expect_round_trip_matches(const Grid& grid, int crowd = 0, bool activates_exactly = true) {
  constexpr int R = Grid::rank;
  constexpr int degree = Weights::Footprint::hi - Weights::Footprint::lo;
  constexpr double dx = 0.25;
  const double tolerance =
      40 * static_cast<double>(std::max<double>(std::numeric_limits<T>::epsilon(), std::numeric_limits<S>::epsilon()));
  using P = Parcel<T, R>;
  using Vec = sp::Vec<S, R>;
  const std::vector<P> parcels = random_parcels<T, R>(dx, crowd);
  // They get to their places from up to a cell away, which is not far enough for a device to sort them again.
  std::vector<P> starts = parcels;
  for (P& p : starts) p.x -= p.slope * static_cast<T>(dx);
  const auto particles = particles_of(grid, starts, dx);
  sp::parallel_for(sp::ParticlePolicy(particles), SPOROS_LAMBDA(P & p) { p.x += p.slope * static_cast<T>(dx); });
  const sp::SparseView<S, Grid> mass("mass", grid);
  const sp::SparseView<Vec, Grid> momentum("momentum", grid);

  sp::to_grid<Weights>(
      "to grid", particles, mass, placed<OnFaces>(momentum), SPOROS_LAMBDA(P & p) {
        ++p.calls;
        return std::tuple(sp::Affine{p.mass, p.slope}, sp::Affine{p.v, p.C});
      });

  // Component R is the mass. The sums of the weights set the scale of the rounding.
  std::map<sp::Coord<R>, sp::Vec<double, R + 1>> sums;
  std::map<sp::Coord<R>, double> scales;
  for (const P& p : parcels) {
    for (int c = 0; c <= R; ++c) {
      for_each_node<R>(degree, p.x.template as<double>(), dx, OnFaces && c < R ? c : -1,
                       [&](auto node, double W, auto d, auto /*g*/) {
                         sums[node][c] += W * (c < R ? p.v[c] + dot(p.C.row(c).template as<double>(), d)
                                                     : p.mass + dot(p.slope.template as<double>(), d));
                         scales[node] += W + 0.01;
                       });
    }
  }
  Coords<Grid> nodes;
  for (const auto& [node, sum] : sums) nodes.push_back(node);
  const auto masses = read(mass, nodes);
  const auto momenta = read(momentum, nodes);
  for (size_t n = 0; n < nodes.size(); ++n) {
    for (int c = 0; c <= R; ++c) {
      const double found = c < R ? momenta[n][c] : masses[n];
      ASSERT_NEAR(found, sums[nodes[n]][c], tolerance * scales[nodes[n]]) << nodes[n] << " component " << c;
      sums[nodes[n]][c] = found;
    }
  }
  if (activates_exactly) {
    EXPECT_EQ(sorted(visits(grid)), nodes);
  }

  sp::from_grid<Weights>(
      "from grid", sp::ParticlePolicy<sp::Particles<P, Grid>, sp::LaunchBounds<64>>(particles).block_dim(50),
      placed<OnFaces>(momentum), mass, SPOROS_LAMBDA(P & p, const sp::Affine<Vec, R>& u, S density) {
        p.v = u.value.template as<T>();
        p.C = u.gradient.template as<T>();
        p.mass = static_cast<T>(density);
        p.calls += 10;
      });
  const auto after = to_vector(sp::pack(particles));
  ASSERT_EQ(after.size(), parcels.size());
  for (const P& p : after) {
    ASSERT_EQ(p.calls, 11);
    for (int c = 0; c <= R; ++c) {
      double value = 0;
      double scale = 0;
      sp::Vec<double, R> gradient{};
      for_each_node<R>(degree, p.x.template as<double>(), dx, OnFaces && c < R ? c : -1,
                       [&](auto node, double W, auto /*d*/, auto g) {
                         value += W * sums[node][c];
                         gradient += g * sums[node][c];
                         scale = std::max(scale, std::abs(sums[node][c]));
                       });
      ASSERT_NEAR(c < R ? p.v[c] : p.mass, value, tolerance * scale);
      for (int axis = 0; axis < R && c < R; ++axis) ASSERT_NEAR(p.C(c, axis), gradient[axis], tolerance * scale / dx);
    }
  }
}

SPACE_TEST(ParticleTransfers, QuadraticInCrowdedAndLonelyBlocks) {
  expect_round_trip_matches<sp::Quadratic, float, false>(
      GridOf<Space, P<>, B<8, 8, 8>>("grid", {-32, -32, -32}, {32, 32, 32}), 4500);
}

using Splines = OnSpace<MainSpace>;

TEST_F(Splines, LinearOnFaces) {
  expect_round_trip_matches<sp::Linear, float, true>(
      GridOf<MainSpace, sp::Hash<>, sp::ColumnMajor<B<4, 2, 8>>>("grid"));
}

TEST_F(Splines, QuadraticOnFacesInDouble) {
  expect_round_trip_matches<sp::Quadratic, double, true>(GridOf<MainSpace, sp::Hash<>, B<5, 13>>("grid"), 1500);
}

TEST_F(Splines, CubicWiderThanABlock) {
  expect_round_trip_matches<sp::Cubic, float, false, double>(GridOf<MainSpace, sp::Hash<>, B<1, 2, 3>>("grid"));
}

TEST_F(Splines, CubicInOneDimension) {
  expect_round_trip_matches<sp::Cubic, double, false, float>(GridOf<MainSpace, P<>, B<3>, D<20>>("grid", -99, 99), 0,
                                                             false);
}

// Each transfer moves them, at speeds that take some beyond their brick in every few steps, and at last out of the
// domain.
SPACE_TEST(ParticleTransfers, FollowParticlesThatDrift) {
  using Grid = GridOf<Space, P<>, B<4, 4>>;
  using P = Parcel<double, 2>;
  using Vec = sp::Vec<double, 2>;
  using Moments = sp::Vec<double, 3>;
  const Grid grid("tank", {0, 0}, {24, 24});
  const sp::SparseView<double, Grid> mass("mass", grid);
  const sp::SparseView<Vec, Grid> places("places", grid);
  std::vector<P> parcels(300);
  Vec centre{}, speed{};
  for (int n = 0; n < 300; ++n) {
    P& p = parcels[static_cast<size_t>(n)];
    centre += p.x = Vec::all(10) + Vec{n % 20, n / 20} / 8.0;
    speed += p.v = {n % 7 / 16.0 - 0.125, 0.125 - n % 5 / 16.0};
  }
  const auto particles = particles_of(grid, parcels, 1);
  const sp::ParticlePolicy<sp::Particles<P, Grid>, sp::StaticBatchSize<2>> policy(particles);
  const auto deposit = SPOROS_LAMBDA(P & p) {
    if (++p.calls % 5 == 0) p.x += p.v;
    return 1.0;
  };
  const auto place = SPOROS_LAMBDA(typename Grid::Cell c, Moments & sum) {
    places(c) = {c.coord()[0], c.coord()[1]};
    sum += mass(c) * Moments{1, c.coord()[0], c.coord()[1]};
  };
  const auto collect = SPOROS_LAMBDA(P & p, const Vec& found) {
    if (p.calls % 5 != 0) p.mass += norm(found - p.x);
    p.x += p.v;
  };

  int step = 1;
  for (; step < 100; ++step) {
    grid.clear();
    if (throws<sp::DomainError>([&] { sp::to_grid<sp::Quadratic>("out", policy, mass, deposit); }, {"has nodes"}))
      break;
    Moments sum{};
    sp::parallel_reduce(sp::ActivePolicy(grid), place, sum);
    ASSERT_LT(norm(sum - Moments{300, centre[0], centre[1]}), 1e-9) << step;
    sp::from_grid<sp::Quadratic>("back", decltype(policy)(policy).block_dim(step % 2 == 0 ? 7 : 300), places, collect);
    centre += (step % 5 == 0 ? 2.0 : 1.0) * speed;
  }
  // The first to pass 22.5 starts at 12.375, and needs 41 moves of a quarter.
  EXPECT_EQ(step, 36);
  EXPECT_EQ(grid.active_count(), 0);
  for (const P& p : to_vector(sp::pack(particles))) {
    EXPECT_EQ(p.calls, 35);
    EXPECT_LT(p.mass, 1e-9);
  }
}

// APIC keeps mass, momentum and angular momentum on the way out, and an affine field on the way back.
SPACE_TEST(ParticleTransfers, ConserveMomentaAndReproduceAnAffineField) {
  using Grid = GridOf<Space, sp::Hash<>, B<4, 4, 4>>;
  using P = Parcel<double, 3>;
  using Vec = sp::Vec<double, 3>;
  using Mat = sp::Mat<double, 3, 3>;
  using Totals = sp::Vec<double, 7>;
  const double dx = 0.3;
  const Grid grid("grid");
  const sp::SparseView<double, Grid> mass("mass", grid);
  const sp::SparseView<Vec, Grid> momentum("momentum", grid);
  const std::vector<P> parcels = random_parcels<double, 3>(0.31, 0);
  const auto particles = particles_of(grid, parcels, dx);
  const auto totals_of = SPOROS_LAMBDA(double m, const Vec& p, const Vec& L) {
    return Totals{m, p[0], p[1], p[2], L[0], L[1], L[2]};
  };
  const auto position = SPOROS_LAMBDA(const sp::Coord<3>& c) { return Vec{c[0], c[1], c[2]} * dx; };

  sp::to_grid<sp::Quadratic>(
      "to grid", particles, mass, momentum,
      SPOROS_LAMBDA(const P& p) { return std::tuple(p.mass, sp::Affine{p.mass * p.v, p.mass * p.C}); });
  Totals gap{};
  sp::parallel_reduce(
      sp::ActivePolicy(grid),
      SPOROS_LAMBDA(typename Grid::Cell c, Totals & sum) {
        sum += totals_of(mass(c), momentum(c), cross(position(c.coord()), momentum(c)));
      },
      gap);
  for (const P& p : parcels) {
    const Vec spin = Vec{p.C(2, 1) - p.C(1, 2), p.C(0, 2) - p.C(2, 0), p.C(1, 0) - p.C(0, 1)} * (dx * dx / 4);
    gap -= totals_of(1, p.v, cross(p.x, p.v) + spin) * p.mass;
  }
  EXPECT_LT(norm(gap), 1e-10);

  const Mat A{1, -2, 3, 0.5, 0, 7, -1, 4, 2};
  const Vec b{3, -1, 2};
  sp::parallel_for(
      sp::ActivePolicy(grid), SPOROS_LAMBDA(typename Grid::Cell c) { momentum(c) = A * position(c.coord()) + b; });
  sp::from_grid<sp::Quadratic>(
      "from grid", particles, momentum,
      SPOROS_LAMBDA(P & p, const sp::Affine<Vec, 3>& u) { p.v = u.value, p.C = u.gradient; });
  for (const P& p : to_vector(sp::pack(particles))) ASSERT_LT(norm(p.v - A * p.x - b) + norm(p.C - A), 1e-11);
}

// Five sums take two tiles, and the least values a third. What the views held stays, and inactive cells stay as they
// are.
SPACE_TEST(ParticleTransfers, AddToWhatManyViewsHold) {
  using Grid = GridOf<Space, P<>, B<4, 4>>;
  using P = Parcel<float, 2>;
  using Wide = sp::Vec<float, 5>;
  const Grid grid("grid", {16, 16});
  const sp::SparseView<Wide, Grid> wide("wide", grid, Wide::all(-0.0f));
  const sp::SparseView<float, Grid> least("least", grid, 9);
  std::vector<P> two(2);
  two[0].x = {3.5f, 3}, two[0].mass = 8, two[0].slope = {2, 0};
  two[1].x = {4, 3}, two[1].mass = 7.5f, two[1].slope = {0, 4};
  const auto particles = particles_of(grid, two, 1);
  for (int pass = 0; pass < 2; ++pass) {
    sp::to_grid<sp::Linear>(
        "to grid", particles, wide, sp::minimum(least),
        SPOROS_LAMBDA(const P& p) { return std::tuple(Wide{1, 2, 3, 4, 5}, sp::Affine{p.mass, p.slope}); });
  }
  EXPECT_TRUE(read(wide, {{3, 3}, {4, 3}}) == (std::vector<Wide>{{1, 2, 3, 4, 5}, {3, 6, 9, 12, 15}}));
  EXPECT_EQ(read(least, {{3, 3}, {4, 3}, {5, 3}, {4, 4}, {6, 3}}), (std::vector<float>{7, 7.5, 7.5, 9, 9}));
  EXPECT_TRUE(std::signbit(read(wide, {{6, 3}})[0][0]));
}

#ifdef SPOROS_ENABLE_OPENMP
TEST(ParticlesOnHost, GiveTheSameBitsOnAnyThreadsAndAfterAnyHistoryOfTheGrid) {
  using P = Parcel<float, 2>;
  const auto run = []<class Space>(const Space& space, int block_dim) {
    using Grid = GridOf<Space, sp::Hash<>, B<4, 4>>;
    const Grid grid(space, "grid");
    const sp::SparseView<sp::Vec<float, 2>, Grid> field("field", grid);
    std::mt19937 random(static_cast<unsigned>(block_dim));
    activate(grid, random_cells<2>(random, {{-30, -30}, {30, 30}}, 300));
    const auto particles = particles_of(grid, random_parcels<float, 2>(0.37, 9000), 0.3);
    const auto policy = sp::ParticlePolicy(particles).block_dim(block_dim);
    for (int step = 0; step < 3; ++step) {
      sp::to_grid<sp::Quadratic>("to grid", policy, field, [](const P& p) { return sp::Affine{p.v * 0.001f, p.C}; });
      sp::from_grid<sp::Quadratic>("from grid", policy, field,
                                   [](P& p, const sp::Vec<float, 2>& u) { p.x += 0.1f * p.v + 1e-3f * u; });
    }
    return to_vector(sp::pack(particles));
  };
  const std::vector<P> serial = run(sp::Serial(), 1);
  for (const int threads : {2, 5}) {
    const std::vector<P> parallel = run(sp::OpenMP(threads), 100 * threads);
    EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(serial)), std::as_bytes(std::span(parallel))));
  }
}
#endif

}  // namespace test

// The same functors on a distributed grid and on a plain one, which every rank has all of.
#include "ranks.hpp"

namespace test {

struct Rgb {
  unsigned char parts[3];
  bool operator==(const Rgb&) const = default;
};

// A second functor would only cost compile time, so one reads every tap of any shape, and whether it is active.
template <class Field, class Shape>
struct WeighTaps {
  using Coord = typename Field::grid_type::Coord;

  SPOROS_FUNCTION double operator()(typename Field::grid_type::Cell /*cell*/, sp::Stencil<Field, Shape> u) const {
    constexpr int side = Shape::hi - Shape::lo + 1;
    double total = 0;
    for (int n = 0;; ++n) {
      Coord tap;
      int rest = n;
      for (int axis = 0; axis < Field::grid_type::rank; ++axis, rest /= side) tap[axis] = Shape::lo + rest % side;
      if (rest != 0) return total;
      if (Shape::has_direction(tap)) total += (n + 1) * u(tap) + (u.active(tap) ? 0.5 : 0);
    }
  }
};

template <class Grid>
struct Fields {
  Grid grid;
  sp::SparseView<double, Grid> x{"x", grid, -1};
  sp::SparseView<double, Grid> y{"y", grid};

  template <class Shape>
  auto around_x() const {
    return sp::ActivePolicy(grid).with(sp::stencil<Shape>(x));
  }
  template <class Shape>
  void weigh() const {
    sp::transform(around_x<Shape>(), y, WeighTaps<decltype(x), Shape>{});
  }
};

template <class Grid>
struct Both {
  using Box = typename Grid::Box;

  Both(const Box& domain, const Box& filled, int cells)
      : spread{Grid(MPI_COMM_WORLD, "spread", domain.lo, domain.hi)}, whole{{"whole", domain.lo, domain.hi}} {
    add(filled, cells);
  }

  // Each rank activates cells from all over.
  void add(const Box& box, int count, int shift = 0) {
    const auto cells = random_cells(random, box, count);
    write_marks(spread.x, my_share(cells), shift);
    write_marks(whole.x, cells, shift);
  }

  template <class F>
  testing::AssertionResult agree_after(const F& f) const {
    f(spread);
    f(whole);
    const auto on_x = matches(spread.x, whole.x);
    const auto on_y = matches(spread.y, whole.y);
    return on_x ? on_y : on_x;
  }

  Fields<Grid> spread;
  Fields<typename Grid::Local> whole;
  std::mt19937 random{7};
};

template <class Grid>
void expect_balanced(const Grid& grid, int block_cells) {
  const double share = static_cast<double>(grid.active_count()) / rank_count();
  EXPECT_NEAR(static_cast<double>(grid.owned_count()), share, block_cells);
}

template <class Grid>
void remove_by_neighbour(const Fields<Grid>& on) {
  using Stencil = sp::Stencil<sp::SparseView<double, Grid>, sp::Star<1>>;
  sp::deactivate_if(
      on.template around_x<sp::Star<1>>(), SPOROS_LAMBDA(typename Grid::Cell c, Stencil u) {
        return c.coord()[1] < 0 || u(Grid::Coord::from([](int axis) { return axis == 0 ? 1 : 0; })) > 7000;
      });
}

template <class Shape, class Grid>
void live_through_changes(Both<Grid>&& both, const typename Grid::Box& later, int block_cells) {
  const auto weigh = [](const auto& on) { on.template weigh<Shape>(); };
  const Grid grid = both.spread.grid;
  EXPECT_EQ(grid.active_count(), both.whole.grid.active_count());
  EXPECT_TRUE(both.agree_after(weigh));
  EXPECT_EQ(sp::sum(both.spread.x), sp::sum(both.whole.x));

  both.add(later, 400, 1);
  EXPECT_TRUE(both.agree_after(weigh));
  EXPECT_TRUE(both.agree_after([](const auto& on) { sp::dilate(on.grid, sp::Star<1>{}); }));
  EXPECT_TRUE(both.agree_after(weigh));
  EXPECT_TRUE(both.agree_after([](const auto& on) { remove_by_neighbour(on); }));
  EXPECT_TRUE(both.agree_after(weigh));

  grid.rebalance();
  expect_balanced(grid, block_cells);
  EXPECT_EQ(grid.local().active_count(), grid.owned_count());
  EXPECT_TRUE(both.agree_after([](const auto& /*on*/) {}));
  EXPECT_TRUE(both.agree_after(weigh));
}

using Volume = Spread<P<>, B<8, 8, 8>>;
using Plane = Spread<sp::Hash<>, B<4, 4>>;
using Narrow = Spread<P<>, P<2, 2>, B<1, 2>, sp::ColumnMajor<D<3, 1>>>;

#ifdef SPOROS_STAND_IN
constexpr int far = 64;  // A device's headroom for a vast domain is slow to imitate.
#else
constexpr int far = 1 << 30;
#endif
constexpr Plane::Box everywhere{{-far, -far}, {far, far}};
constexpr Plane::Box square{{-20, -17}, {21, 19}};

TEST(Distributed, LargeBlocks) {
  const Volume::Box domain{{-13, -9, -10}, {14, 17, 9}};
  live_through_changes<sp::Star<1>>(Both<Volume>(domain, {{-13, -9, -10}, {5, 9, 9}}, 1500), domain, 512);
}

TEST(Distributed, HashRootAndCorners) {
  live_through_changes<sp::Cube<1>>(Both<Plane>(everywhere, square, 900), {{far - 30, far - 20}, {far, far}}, 16);
}

TEST(Distributed, DenseLeavesAndALopsidedRimWiderThanABlock) {
  const Narrow::Box domain{{-20, -17}, {40, 19}};
  live_through_changes<sp::Window<-4, 1>>(Both<Narrow>(domain, square, 150), domain, 6);
}

TEST(Distributed, RanksThatOwnNothing) {
  Both<Plane> both(everywhere, {{-4, 0}, {0, 4}}, 12);
  const Plane grid = both.spread.grid;
  EXPECT_EQ(grid.owned_count(), grid.owner({-1, 0}) == my_rank() ? both.whole.grid.active_count() : 0);
  EXPECT_EQ(sp::min_value(both.spread.x), sp::min_value(both.whole.x));
  EXPECT_TRUE(both.agree_after([](const auto& on) { on.template weigh<sp::Cube<1>>(); }));

  grid.clear();
  grid.rebalance();
  both.spread.weigh<sp::Cube<1>>();
  EXPECT_EQ(grid.active_count(), 0);
  EXPECT_EQ(sp::sum(both.spread.x), 0);
}

TEST(Distributed, ARankHoldsItsShareAndSendsOnlyFaces) {
  const Volume grid(MPI_COMM_WORLD, "bar", {96, 8, 8});
  const Fields<Volume> on{grid};
  activate_cells(grid, my_rank() == 0 ? cells_of(grid.domain()) : Coords<Volume>());
  EXPECT_EQ(grid.owned_count(), 96 * 64 / rank_count());
  on.weigh<sp::Star<1>>();
  const int64_t before = grid.bytes_sent();
  on.weigh<sp::Star<1>>();
  const int faces = (my_rank() > 0 ? 1 : 0) + (is_last_rank() ? 0 : 1);
  EXPECT_EQ(grid.bytes_sent() - before, faces * 64 * 8);
  EXPECT_EQ(grid.local().active_count(), grid.owned_count() + faces * 64);
}

RANKS_TEST(Distributed, RebalancingCarriesEveryView) {
  const Plane grid(MPI_COMM_WORLD, "grid");
  const sp::SparseView<Rgb, Plane> colour("colour", grid, {{9, 9, 9}});
  sp::SparseView<int, Plane> dropped("dropped", grid);
  const sp::SparseView<sp::Vec<float, 3>, Plane> velocity("velocity", grid);
  dropped = {};
  activate_cells(grid, {{0, 0}});
  grid.edit([](const Plane::Local& local) { sp::activate(local, square); });
  const auto colour_at = SPOROS_LAMBDA(Plane::Coord c) { return Rgb{{9, 9, static_cast<unsigned char>(c[0] + c[1])}}; };
  sp::parallel_for(
      sp::ActivePolicy(grid), SPOROS_LAMBDA(Plane::Cell c) {
        colour(c) = colour_at(c.coord());
        velocity(c)[2] = static_cast<float>(mark(c.coord()));
      });

  grid.rebalance();
  expect_balanced(grid, 16);
  int right = 0;
  sp::parallel_reduce(
      sp::ActivePolicy(grid),
      SPOROS_LAMBDA(Plane::Cell c, int& n) {
        n += colour(c) == colour_at(c.coord()) && velocity(c)[2] == static_cast<float>(mark(c.coord())) ? 1 : 0;
      },
      right);
  EXPECT_EQ(right, 41 * 36);
}

RANKS_TEST(Distributed, ActivationFromALoopOverTheGrid) {
  Both<Plane> both(everywhere, square, 300);
  const Plane grid = both.spread.grid;
  sp::parallel_activate(grid, sp::ActivePolicy(grid), SPOROS_LAMBDA(Plane::Cell c) { grid.activate(-c.coord()); });
  Coords<Plane> mirrored;
  for (const auto& [c, value] : contents(both.whole.x)) mirrored.push_back(-c);
  activate_cells(both.whole.grid, mirrored);
  EXPECT_TRUE(matches(both.spread.x, both.whole.x));

  // Were the source's ghosts visited, their zeros would become values of the copy.
  const Fields<Plane> copy{Plane(MPI_COMM_WORLD, "copy")};
  const auto x = both.spread.x;
  sp::sum_ghosts<sp::Cube<1>>(x, [] {});
  sp::parallel_activate(
      copy.grid, sp::ActivePolicy(grid),
      SPOROS_LAMBDA(Plane::Cell c) { copy.x(copy.grid.activate(c.coord())) = x(c); });
  EXPECT_TRUE(matches(copy.x, both.whole.x));
}

template <class Grid>
std::vector<double> reductions(const Fields<Grid>& on) {
  using Stencil = sp::Stencil<sp::SparseView<double, Grid>, sp::Cube<1>>;
  using Least = sp::MinLoc<double, typename Grid::Coord>;
  const sp::View<double> on_space("on_space");
  typename Least::value_type least{};
  int64_t count = 0;
  sp::parallel_reduce(
      on.template around_x<sp::Cube<1>>().within({{-11, -9}, {30, 14}}).block_dim(32),
      SPOROS_LAMBDA(typename Grid::Cell c, Stencil u, double& total, typename Least::value_type& low, int64_t& n) {
        total += u(1, -1) - 3 * u(0, 1);
        Least::join(low, {u(-1, 0) + c.coord()[0] / 64.0 + c.coord()[1] / 4096.0, c.coord()});
        ++n;
      },
      on_space, Least(least), count);
  double total = 0;
  sp::deep_copy(total, on_space);

  sp::fill(on.y, -3);
  sp::axpby(2, on.x, 1000, on.y);
  std::vector<double> all{total, least.val, 1.0 * least.loc[0], 1.0 * least.loc[1], static_cast<double>(count)};
  all.insert(all.end(), {sp::sum(on.y), sp::dot(on.x, on.y), sp::norm_1(on.y), sp::norm_inf(on.y), sp::min_value(on.y),
                         sp::max_value(on.y)});
  return all;
}

// The values are whole numbers, so sums are exact in any order.
TEST(Distributed, Reductions) {
  const Both<Plane> both(everywhere, square, 900);
  EXPECT_EQ(reductions(both.spread), reductions(both.whole));

  const auto y = both.spread.y;
  sp::axpby(0x1p800, both.spread.x, 0, y);
  EXPECT_DOUBLE_EQ(sp::norm_2(y), 0x1p800 * sp::norm_2(both.whole.x));
  sp::fill(y.local(), is_last_rank() ? NAN : INFINITY);
  for (const double result : {sp::norm_2(y), sp::norm_inf(y), sp::min_value(y), sp::max_value(y)}) {
    EXPECT_TRUE(std::isnan(result));
  }
}

template <class Grid>
struct FindOnDiagonal {
  using Most = sp::MaxLoc<int, int>;
  int diagonal;

  SPOROS_FUNCTION void operator()(typename Grid::Cell c, sp::Stencil<sp::SparseView<double, Grid>, sp::Star<1>> /*u*/,
                                  typename Most::value_type& most) const {
    const int value = c.coord()[0] + c.coord()[1] >= diagonal ? 1 : 0;
    if (value >= most.val) most = {value, 100 * c.coord()[0] + c.coord()[1]};
  }

  int operator()(const Fields<Grid>& on) const {
    typename Most::value_type most{};
    sp::parallel_reduce(on.template around_x<sp::Star<1>>(), *this, Most(most));
    return most.loc;
  }
};

template <class Grid>
void expect_the_same_ties(const Both<Grid>& both) {
  for (int diagonal = -40; diagonal < 40; diagonal += 3) {
    EXPECT_EQ(FindOnDiagonal<Grid>{diagonal}(both.spread), FindOnDiagonal<typename Grid::Local>{diagonal}(both.whole));
  }
}

TEST(Distributed, TiesFallAsOnOneRank) {
  expect_the_same_ties(Both<Plane>(everywhere, square, 900));
  expect_the_same_ties(Both<Narrow>(square, square, 150));
}

TEST(Distributed, AnExchangeOfYourOwn) {
  using Shape = sp::Cube<1>;
  const Both<Plane> both(everywhere, square, 900);
  const auto& on = both.spread;
  const WeighTaps<decltype(on.x), Shape> weigh;
  sp::exchange_ghosts(sp::stencil<sp::Star<1>>(on.x));
  sp::axpy(1, on.x, on.x);
  const auto exchange = sp::begin_exchange(sp::stencil<sp::Star<1>>(on.y), sp::stencil<Shape>(on.x));
  sp::transform(on.around_x<Shape>().interior(exchange), on.y, weigh);
  exchange.end();
  EXPECT_EQ(sp::sum(on.x), 2 * sp::sum(both.whole.x));  // It must leave the ghosts as they are.
  sp::transform(on.around_x<Shape>().border(exchange), on.y, weigh);

  sp::axpy(1, both.whole.x, both.whole.x);
  both.whole.weigh<Shape>();
  EXPECT_TRUE(matches(on.y, both.whole.y));
}

template <class Grid>
void deposit(const Fields<Grid>& on) {
  sp::parallel_for(
      sp::ActivePolicy(on.grid), SPOROS_LAMBDA(typename Grid::Cell c) {
        for (int n = 0; n < 4; ++n) {
          const auto corner = on.grid.find(c.coord() + typename Grid::Coord(n / 2, n % 2));
          if (corner) sp::atomic_add(&on.y(corner), (n + 1) * on.x(c));
        }
      });
}

TEST(Distributed, TheReverseExchangeSums) {
  using Corners = sp::Window<0, 1>;
  const Both<Plane> both(everywhere, square, 900);
  sp::fill(both.spread.y, 5);
  sp::fill(both.whole.y, 5);
  for (int round = 0; round < 2; ++round) {
    sp::exchange_ghosts(sp::stencil<Corners>(both.spread.y));
    sp::sum_ghosts<Corners>(both.spread.y, [&] { deposit(both.spread); });
    deposit(both.whole);
    EXPECT_TRUE(matches(both.spread.y, both.whole.y));
  }
}

template <class Grid>
struct Screened {
  using Field = sp::SparseView<double, Grid>;

  SPOROS_FUNCTION double operator()(typename Grid::Cell /*cell*/, sp::Stencil<Field, sp::Star<1>> u) const {
    return 8 * u(0, 0) - u(-1, 0) - u(1, 0) - u(0, -1) - u(0, 1);
  }
  void operator()(const Field& out, const Field& in) const {
    sp::transform(sp::ActivePolicy(in.grid()).with(sp::stencil<sp::Star<1>>(in)), out, *this);
  }
};

TEST(Distributed, ConjugateGradients) {
  const Both<Plane> both(everywhere, square, 900);
  const auto report = sp::conjugate_gradients(Screened<Plane>(), both.spread.y, both.spread.x);
  const auto expected = sp::conjugate_gradients(Screened<Plane::Local>(), both.whole.y, both.whole.x);
  EXPECT_EQ(report.iterations, expected.iterations);
  EXPECT_GT(report.iterations, 5);
  const auto solution = contents(both.whole.y);
  for (const auto& [c, value] : contents(both.spread.y)) EXPECT_NEAR(value, solution.at(c), 1e-9);

  sp::fill(both.spread.y, 0);
  EXPECT_TRUE(throws<sp::SolverError>(
      [&] { sp::conjugate_gradients(Screened<Plane>(), both.spread.y, both.spread.x, {.max_iterations = 2}); }));
}

}  // namespace test

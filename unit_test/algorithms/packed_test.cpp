// A packed view must do what a sparse view does, through any changes of topology.
#include "support/grids.hpp"

#include <cmath>

namespace test {
namespace {

using Grid = GridOf<MainSpace, P<>, B<8, 12>>;
using Cell = Grid::Cell;
using Coord = Grid::Coord;
using Nine = sp::Vec<float, 9>;
template <class T>
using Sparse = sp::SparseView<T, Grid>;
template <class T>
using Packed = sp::PackedView<T, Grid>;

// A write to what a packed view returns would be lost.
template <class View>
constexpr bool takes_assignment =
    requires(View x, Cell c) { x(c) = Nine{}; } || requires(View x, Cell c) { x(c)[0] = 1; };
static_assert(takes_assignment<Sparse<Nine>> && !takes_assignment<Packed<Nine>>);

template <class View>
std::vector<typename View::value_type> read_around(const View& view) {
  using Own = typename View::grid_type;
  const auto box = view.grid().domain();
  const auto cells =
      to_view<MainSpace>(cells_of<Own::rank>({box.lo - Own::Coord::all(2), box.hi + Own::Coord::all(2)}));
  const sp::View<typename View::value_type*, MainSpace> values("values", cells.size());
  sp::parallel_for(range(view.grid(), cells.size()), SPOROS_LAMBDA(int i) { values(i) = view(cells(i)); });
  return to_vector(values);
}

// The same kernels for both layouts.
template <class View>
void mix(const View& to, const View& from, const typename View::grid_type::Box& box) {
  using Own = typename View::grid_type;
  using Taps = sp::Taps<sp::Cube<1>, 2>;
  const auto policy =
      sp::ActivePolicy(to.grid()).within(box).with(sp::by_component<sp::Cube<1>>(from, sp::BounceBack{}),
                                                   sp::by_component<sp::Cube<1>>(from), sp::stencil<sp::Ball<4>>(from));
  sp::transform(
      policy, to,
      SPOROS_LAMBDA(typename Own::Cell c, const Nine& bounced, Nine plain, sp::Stencil<View, sp::Ball<4>> u) {
        auto result = u(0, 2);
        for (int q = 0; q < Taps::count; ++q) {
          const Coord at = Taps::offset(q);
          const bool agree = plain[q] == u(at)[q] && bounced[q] == (u.active(at) ? plain[q] : from(c)[8 - q]);
          result[q] = agree ? static_cast<float>(
                                  (static_cast<int>(result[q] + bounced[q] + to(c)[q]) + mark(c.coord()) + q) % 1000)
                            : -1;
        }
        return result;
      });
}

template <class Own>
void expect_layouts_agree(const Own& grid) {
  const sp::SparseView<Nine, Own> a("a", grid, Nine::all(7)), b("b", grid, Nine::all(7));
  const sp::PackedView<Nine, Own> x("x", grid, Nine::all(7)), y("y", grid, Nine::all(7));
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    const auto corners = sorted(random_cells(random, grid.domain(), 2));
    const Grid::Box box{{corners[0][0], std::min(corners[0][1], corners[1][1])},
                        {corners[1][0] + 1, grid.domain().hi[1]}};
    const auto cells = random_cells(random, box, 150);
    for (int change = 0; change < 3; ++change) {
      const auto choice = random() % 10;
      if (choice < 4) activate(grid, cells);
      if (choice == 4 || choice == 5) remove(grid, random() % 3 == 0 ? grid.domain() : box);
      if (choice == 6) sp::dilate(grid, sp::Star<1>{});
      if (choice == 7) grid.shrink_to_fit();
      if (choice == 8 && round % 4 == 0) grid.clear();
    }
    const auto one = to_view<MainSpace>(cells);
    sp::parallel_for(
        range(grid, 1), SPOROS_LAMBDA(int) {
          a.set(grid.find(one(0)), Nine::all(static_cast<float>(round)));
          x.set(grid.find(one(0)), Nine::all(static_cast<float>(round)));
        });
    mix(b, a, round % 2 == 0 ? box : grid.domain());
    mix(y, x, round % 2 == 0 ? box : grid.domain());
    sp::swap_values(a, b);
    sp::swap_values(x, y);
    ASSERT_EQ(read_around(x), read_around(a)) << round;
    ASSERT_EQ(read_around(y), read_around(b)) << round;
    ASSERT_GE(sp::min_value(x), 0);
    ASSERT_EQ(sp::dot(x, y), sp::dot(a, b));
  }
}

Grid disc() {
  const Grid grid("disc", {-12, -12}, {12, 12});
  auto cells = cells_of(grid.domain());
  std::erase_if(cells, [](const Coord& c) { return c[0] * c[0] + c[1] * c[1] > 100; });
  activate(grid, cells);
  return grid;
}

template <class View>
void set_marks(const View& view) {
  using T = typename View::value_type;
  sp::transform(
      sp::ActivePolicy(view.grid()), view, SPOROS_LAMBDA(Cell c) {
        if constexpr (std::is_arithmetic_v<T>)
          return static_cast<T>(mark(c.coord()) % 100);
        else
          return T{mark(c.coord()) % 100, c.coord()[0]};
      });
}

// Viscosity, with the two components coupled.
template <class View>
void expect_solves_for_vecs() {
  using Vec = typename View::value_type;
  const Grid grid = disc();
  const View x("x", grid), b("b", grid), product("product", grid);
  set_marks(b);
  const auto apply = [](const View& out, const View& in) {
    sp::transform(
        sp::ActivePolicy(in.grid()).with(sp::stencil<sp::Star<1>>(in)), out,
        SPOROS_LAMBDA(Cell, sp::Stencil<View, sp::Star<1>> u) {
          return 6.0 * u(0, 0) + Vec{u(0, 0)[1], u(0, 0)[0]} - u(1, 0) - u(-1, 0) - u(0, 1) - u(0, -1);
        });
  };
  EXPECT_GT(sp::conjugate_gradients(apply, x, b, {.tolerance = 1e-10}).iterations, 5);
  apply(product, x);
  sp::axpy(-1, b, product);
  EXPECT_LT(sp::norm_inf(product), 1e-7);
  double squares = 0;
  for (const Vec& value : to_vector(sp::pack(b))) squares += dot(value, value);
  EXPECT_EQ(sp::norm_2(b), std::sqrt(squares));
}

void expect_samples_agree(const Sparse<double>& a, const Packed<double>& x) {
  const Grid grid = a.grid();
  int differences = -1;
  sp::parallel_reduce(
      range(grid, 200),
      SPOROS_LAMBDA(int n, int& count) {
        const sp::Vec<double, 2> at{n % 20 * 1.3 - 13, n % 9 * 2.1 - 9};
        const auto near = grid.accessor();
        count += int{sp::sample_linear(near, x, at) != sp::sample_linear(near, a, at)} +
                 int{sp::sample_nearest(near, x, at) != sp::sample_nearest(near, a, at)};
      },
      differences);
  EXPECT_EQ(differences, 0);
}

}  // namespace

using PackedViews = OnSpace<MainSpace>;

TEST_F(PackedViews, FollowRandomChanges) {
  expect_layouts_agree(Grid("open", {-20, -15}, {21, 18}));
  expect_layouts_agree(Grid("aligned", {24, 24}, sp::periodic(true, true)));
  expect_layouts_agree(Grid("ragged", {-3, 0}, {19, 2}, sp::periodic(true, true)));
}

TEST_F(PackedViews, FollowRandomChangesOfDenseLeaves) {
  expect_layouts_agree(GridOf<MainSpace, sp::Hash<>, D<2, 1>, D<3, 4>>("dense", {-10, -15}, {21, 8}));
}

TEST_F(PackedViews, AreCopiedSampledAndSolvedFor) {
  const Grid grid = disc();
  const Sparse<double> a("a", grid), b("b", grid);
  const Packed<double> x("x", grid), y("y", grid);
  set_marks(b);
  sp::deep_copy(y, b);
  EXPECT_EQ(to_vector(sp::pack(y)), to_vector(sp::pack(b)));
  expect_samples_agree(b, y);
  sp::solve_poisson(a, b);
  sp::solve_poisson(x, y);
  EXPECT_EQ(read_around(x), read_around(a));

  const Packed<double> elsewhere("elsewhere", Grid("other", {-12, -12}, {12, 12}));
  sp::deep_copy(elsewhere, sp::create_mirror_view_and_copy(x));
  EXPECT_EQ(read_around(elsewhere), read_around(a));
  const sp::View<double**, MainSpace> dense("dense", 24, 24);
  sp::deep_copy(dense, x, {-12, -12});
  sp::deep_copy(y, dense, {-12, -12});
  EXPECT_EQ(read_around(y), read_around(a));
  sp::unpack(y, sp::pack(b));
  sp::fill(x, 2);
  EXPECT_EQ(sp::dot(x, y), 2 * sp::sum(b));
  EXPECT_TRUE(throws<sp::Error>([&] { sp::deep_copy(Packed<double>("odd", grid, 1), b); }, {"backgrounds"}));
  EXPECT_TRUE(throws<sp::Error>([&] { sp::swap_values(Packed<double>("odd", grid, 1), x); }, {"backgrounds"}));
  EXPECT_TRUE(throws<sp::Error>([&] { sp::swap_values(elsewhere, x); }, {"'other'"}));
}

TEST_F(PackedViews, AndSparseOnesOfVecsAreSolvedFor) {
  expect_solves_for_vecs<Packed<sp::Vec<double, 2>>>();
  expect_solves_for_vecs<Sparse<sp::Vec<double, 2>>>();
}

TEST(PackedViewsOnHost, RefuseACellOfTheSameKernelAndTakeMemoryInProportion) {
  using Host = GridOf<sp::DefaultHostExecutionSpace, P<>, B<8, 8, 8>>;
  const Host grid("grid", {64, 64, 64});
  const sp::PackedView<float, Host> x("x", grid, 5);
  const auto activate_and_set = [=](int i) { x.set(grid.activate(i, 0, 0), 1); };
  EXPECT_TRUE(throws<sp::Error>([&] { sp::parallel_for(range(grid, 1), activate_and_set); }, {"'x'", "activated"}));
  EXPECT_EQ(x(0, 0, 0), 5);
  sp::parallel_for(range(grid, 1), activate_and_set);
  activate_and_set(1);
  grid.activate(2, 0, 0);
  sp::parallel_for(sp::ActivePolicy(grid), [&](Host::Cell c) { x.set(c, x(c) + 1); });
  EXPECT_EQ(sp::sum(x), 10);
  const auto look_up = [=](Host::Cell) { return x(1, 0, 0); };
  EXPECT_TRUE(throws<sp::Error>([&] { sp::transform(sp::ActivePolicy(grid), x, look_up); }, {"swap_values"}));
  const Host::Cell stale = grid.find(1, 0, 0);
  grid.clear();
  EXPECT_TRUE(throws<sp::Error>([&] { x(stale); }, {"lost or moved"}));
  EXPECT_TRUE(throws<sp::Error>([&] { sp::PackedView<float, Host>()(0, 0, 0); }, {"assigned"}));

  for (int plane = 0; plane < 64; plane += 8) sp::activate(grid, {{plane, 0, 0}, {plane + 3, 64, 64}});
  EXPECT_LT(x.memory_bytes(), 1.2 * sizeof(float) * static_cast<double>(grid.active_count()));
}

}  // namespace test

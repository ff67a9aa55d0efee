// Ordinary mistakes throw, or do no harm, in every build.
#include "support/grids.hpp"

#include <cmath>
#include <future>

namespace test {
namespace {

SPACE_SUITE(Mistakes);

template <class Space>
using Plane = GridOf<Space, P<>, B<8, 8>>;
template <class Space>
using Floats = sp::SparseView<float, Plane<Space>>;

// Two full bricks and a partial one.
template <class Space>
Plane<Space> filled(const char* label) {
  Plane<Space> grid(label, {64, 64});
  sp::activate(grid, {{0, 0}, {8, 21}});
  return grid;
}

SPACE_TEST(Mistakes, ACellOfAnotherGridThrows) {
  using Cell = typename Plane<Space>::Cell;
  const auto grid = filled<Space>("own");
  const Floats<Space> x("x", grid);
  const Floats<Space> other("other", filled<Space>("other"), 3);
  const sp::CellList<int, Plane<Space>> list("list", other.grid());
  const sp::ActivePolicy cells(grid);
  const auto copy = SPOROS_LAMBDA(Cell c) { x(c) = other(c); };
  const auto in_one_cell = SPOROS_LAMBDA(Cell c) {
    if (c.coord()[1] == 20) other(c) = 1;
  };
  const auto value = SPOROS_LAMBDA(Cell c) { return other(c); };
  const auto found = SPOROS_LAMBDA(int) { other(grid.find(1, 1)) = 1; };
  const auto by_accessor = SPOROS_LAMBDA(Cell c) { x(c) = grid.accessor().get(other, c.coord()); };
  const auto append = SPOROS_LAMBDA(Cell c) { list.append(c, 1); };
  EXPECT_TRUE(fails_check<Space>([&] { sp::parallel_for(cells, copy); }, "another grid"));
  EXPECT_TRUE(fails_check<Space>([&] { sp::parallel_for(cells, in_one_cell); }, "another grid"));
  EXPECT_TRUE(fails_check<Space>([&] { sp::transform(cells, x, value); }, "another grid"));
  EXPECT_TRUE(fails_check<Space>([&] { sp::parallel_for(range(grid, 1), found); }, "another grid"));
  EXPECT_TRUE(fails_check<Space>([&] { sp::parallel_for(cells, by_accessor); }, "another grid"));
  EXPECT_TRUE(fails_check<Space>([&] { sp::parallel_for(cells, append); }, "another grid"));
  EXPECT_EQ(sp::sum(other), 3 * 168);

  sp::parallel_for(cells, SPOROS_LAMBDA(Cell c) { x(c) = other(c.coord()); });
  EXPECT_EQ(sp::sum(x), 3 * 168);
}

TEST(HostMistakes, AViewOfAnotherGridIsCheckedHoweverTheKernelReachesIt) {
  using Cell = Plane<sp::Serial>::Cell;
  const Floats<sp::Serial> x("x", filled<sp::Serial>("own"));
  const Floats<sp::Serial> other("other", filled<sp::Serial>("other"));
  const auto fails = [&](const auto& kernel) {
    return fails_check<sp::Serial>([&] { sp::parallel_for(sp::ActivePolicy(x.grid()), kernel); }, "another grid");
  };
  EXPECT_TRUE(fails([&](Cell c) { other(c) = 1; }));
  EXPECT_TRUE(fails([x, &other](Cell c) { x(c) = other(c); }));
  EXPECT_TRUE(fails([x, &other](Cell c) { x(c) = Floats<sp::Serial>(other)(c); }));
  EXPECT_TRUE(fails([views = std::vector{x, other}](Cell c) { views[0](c) = views[1](c); }));
}

TEST(HostMistakes, AnUnassignedHandleThrowsWhenItIsUsed) {
  using Cell = Plane<sp::Serial>::Cell;
  const Floats<sp::Serial> x("x", filled<sp::Serial>("own"));
  const Floats<sp::Serial> none;
  const sp::ActivePolicy cells(x.grid());
  const auto fails = [](const auto& use) { return throws<sp::Error>(use, {"assigned"}); };
  EXPECT_TRUE(fails([&] { none(1, 1); }));
  EXPECT_TRUE(fails([&] { none(x.grid().find(1, 1)); }));
  EXPECT_TRUE(fails([&] { sp::parallel_for(cells, [=](Cell c) { none(c) = x(c); }); }));
  EXPECT_TRUE(fails([&] { sp::parallel_for(cells, [&](Cell c) { none(c) = x(c); }); }));
  EXPECT_TRUE(fails([] { Plane<sp::Serial>().activate(1, 1); }));
  EXPECT_TRUE(fails([] { Plane<sp::Serial>().is_active(1, 1); }));

  sp::parallel_for(cells, [=](Cell c) { x(c) = c.coord()[0] == -99 ? none(c) : 2; });
  EXPECT_EQ(sp::sum(x), 2 * 168);
}

SPACE_TEST(Mistakes, AStaleCellThrows) {
  using Cell = typename Plane<Space>::Cell;
  for (int change = 0; change < 3; ++change) {
    const auto grid = filled<Space>("grid");
    const Floats<Space> x("x", grid);
    const sp::View<Cell*, Space> kept("kept", 2);
    sp::parallel_for(
        sp::ActivePolicy(grid).within({{0, 0}, {1, 1}}), SPOROS_LAMBDA(Cell c) {
          kept(0) = c;
          kept(1) = grid.find(1, 1);
        });
    const auto write = [&](int which) {
      sp::parallel_for(
          sp::ActivePolicy(grid).within({{40, 40}, {41, 41}}), SPOROS_LAMBDA(Cell) { x(kept(which)) = 1; });
    };
    activate(grid, {{40, 40}});
    write(0);
    write(1);
    EXPECT_EQ(sp::sum(x), 2);

    if (change == 0) grid.clear();
    if (change == 1) grid.shrink_to_fit();
    if (change == 2) remove(grid, {{0, 0}, {8, 8}});
    activate(grid, {{40, 40}});
    EXPECT_TRUE(fails_check<Space>([&] { write(0); }, "lost or moved"));
    EXPECT_TRUE(fails_check<Space>([&] { write(1); }, "lost or moved"));
  }
}

TEST(HostMistakes, AStaleAccessorThrows) {
  const auto grid = filled<sp::Serial>("grid");
  const Floats<sp::Serial> x("x", grid);
  const auto accessor = grid.accessor();
  EXPECT_TRUE(accessor.is_active(1, 1));
  grid.clear();
  EXPECT_TRUE(throws<sp::Error>([&] { accessor.get(x, {1, 1}); }, {"accessor"}));
  EXPECT_TRUE(throws<sp::Error>([&] { accessor.is_active(1, 1); }, {"accessor"}));
  EXPECT_TRUE(throws<sp::Error>([&] { accessor.activate(1, 1); }, {"accessor"}));
}

SPACE_TEST(Mistakes, ATapOutsideItsShapeThrows) {
  using Cell = typename Plane<Space>::Cell;
  using Star = sp::Stencil<Floats<Space>, sp::Star<1>>;
  const Floats<Space> x("x", filled<Space>("grid"));
  const auto around = sp::ActivePolicy(x.grid()).with(sp::stencil<sp::Star<1>>(x));
  const auto corner = SPOROS_LAMBDA(Cell c, Star u) { x(c) = u(1, 1); };
  const auto growing = SPOROS_LAMBDA(Cell c, Star u) { x(c) = u.active(0, -c.coord()[1] / 10); };
  EXPECT_TRUE(fails_check<Space>([&] { sp::parallel_for(around, corner); }, "outside its shape"));
  EXPECT_TRUE(fails_check<Space>([&] { sp::parallel_for(around, growing); }, "outside its shape"));
}

SPACE_TEST(Mistakes, AFalseCellReadsAsTheBackgroundWhateverWasWritten) {
  const auto grid = filled<Space>("grid");
  const Floats<Space> x("x", grid, 3);
  const Floats<Space> y("y", grid, 4);
  int wrong = -1;
  sp::parallel_reduce(
      range(grid, 20000),
      SPOROS_LAMBDA(int i, int& count) {
        const float& earlier = x(grid.find(30, i % 64));
        x(grid.find(40, 40)) = 9;
        const bool was_kept = !sp::HostExecutionSpace<Space> || earlier == 3;
        y(grid.find(-1, i)) += 9;
        count += was_kept && x(grid.find(50, 50)) + y(grid.find(50, 50)) == 7 ? 0 : 1;
      },
      wrong);
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(read(x, {{40, 40}, {0, 0}}), (std::vector<float>{3, 3}));
}

SPACE_TEST(Mistakes, SwapValuesReachesEveryCopyAndKeepsTheLabels) {
  using Cell = typename Plane<Space>::Cell;
  using Star = sp::Stencil<Floats<Space>, sp::Star<1>>;
  const auto grid = filled<Space>("grid");
  const Floats<Space> now("now", grid, -1);
  const Floats<Space> copy = now;  // NOLINT(performance-unnecessary-copy-initialization)
  {
    const Floats<Space> next("next", grid, -1);
    const auto around = sp::ActivePolicy(grid).with(sp::stencil<sp::Star<1>>(now));
    const auto step = SPOROS_LAMBDA(Cell c, Star u) { next(c) = now(c) + u(0, 0); };
    sp::fill(now, 1);
    for (int n = 0; n < 3; ++n) {
      sp::parallel_for(around, step);
      sp::swap_values(now, next);
    }
    EXPECT_EQ(next.label(), "next");
    EXPECT_EQ(sp::max_value(next), 4);
  }
  EXPECT_EQ(copy.label(), "now");
  activate(grid, {{60, 60}});
  sp::swap_values(now, copy);
  EXPECT_EQ(read(copy, {{7, 20}, {60, 60}, {50, 50}}), (std::vector<float>{8, -1, -1}));
  if constexpr (sp::HostExecutionSpace<Space>) {
    EXPECT_EQ(copy(grid.find(7, 20)), 8);
  }

  EXPECT_TRUE(throws<sp::Error>([&] { sp::swap_values(now, {"zero", grid}); }, {"'now'", "'zero'", "backgrounds"}));
  EXPECT_TRUE(throws<sp::Error>([&] { sp::swap_values(now, {"far", filled<Space>("other"), -1}); }, {"'other'"}));
  EXPECT_EQ(sp::max_value(now), 8);
}

TEST(FloorCoord, RoundsDownAndSendsWildPositionsOutsideEveryDomain) {
  EXPECT_EQ(sp::floor_coord(sp::Vec<float, 4>{-0.5, 0.5, -2, -0.0}), sp::Coord(-1, 0, -2, 0));
  EXPECT_EQ(sp::floor_coord(sp::Vec<double, 2>{-0x1p30, 0x1p30 - 0.5}), sp::Coord(-(1 << 30), (1 << 30) - 1));
  const sp::Box<1> everywhere{-(1 << 30), 1 << 30};
  for (const float wild : {NAN, -NAN, INFINITY, -INFINITY, 0x1p32f, -1e30f}) {
    EXPECT_FALSE(everywhere.contains(sp::floor_coord(sp::Vec<float, 1>{wild})));
  }
}

SPACE_TEST(Mistakes, OneKernelThrowsTheErrorsOfAllItsGrids) {
  const Plane<Space> a("a", {64, 64});
  const Plane<Space> b("b", {64, 64});
  a.limit_blocks(1);
  b.limit_blocks(2);
  const auto overfill = SPOROS_LAMBDA(int i) {
    a.activate(i, 0);
    b.activate(i, 0);
  };
  const auto launch = [&] {
    sp::parallel_for(range(a, 64), overfill);
    if constexpr (!sp::HostExecutionSpace<Space>) Space().fence();
  };
  EXPECT_TRUE(throws<sp::CapacityError>(launch, {"'a'", "'b'"}));
  sp::fence();
  EXPECT_EQ(a.block_count() + b.block_count(), 3);
}

TEST(HostMistakes, AFunctorsExceptionLeavesNoErrorForALaterCall) {
  const Plane<sp::Serial> grid("grid", {8, 8});
  const auto gives_up = [=](int i) {
    if (!grid.activate(i, 0)) throw std::range_error("too far");
  };
  EXPECT_TRUE(throws<std::range_error>([&] { sp::parallel_for(range(grid, 9), gives_up); }));
  EXPECT_EQ(grid.active_count(), 8);
}

TEST(HostMistakes, AnErrorWaitsForItsOwnGridAndThread) {
  using Space = sp::DefaultHostExecutionSpace;
  const auto use_own_grid = [] {
    const Floats<Space> x("x", filled<Space>("own"));
    sp::deep_copy(Floats<Space>("y", filled<Space>("second")), x);
    sp::deep_copy(x, sp::View<float**, Space>("dense", 64, 64));
    sp::pack(x);
  };
  const Plane<Space> a("a", {8, 8});
  a.activate(9, 9);
  use_own_grid();
  std::async(std::launch::async, [&] {
    use_own_grid();
    sp::fence();
  }).get();
  EXPECT_TRUE(throws<sp::DomainError>([] { sp::fence(); }, {"'a'"}));

  std::async(std::launch::async, [&] { a.activate(9, 9); }).get();
  EXPECT_TRUE(throws<sp::DomainError>([] { sp::fence(); }, {"'a'"}));
}

}  // namespace
}  // namespace test

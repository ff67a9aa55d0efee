// Whatever a rank does with another rank's cell has the effect that it would have on one rank, or throws.
#include "ranks.hpp"

namespace test::foreign {

using Grid = Spread<sp::Hash<>, B<4, 4>>;
using Field = sp::SparseView<double, Grid>;
using Star = sp::Star<1>;
using Cell = Grid::Cell;
using Coord = Grid::Coord;

constexpr Grid::Box sheet{{-16, -12}, {16, 12}};
constexpr int cells = 32 * 24;
constexpr double pairs = 31 * 24;  // Of neighbours along the first axis.

enum class Write : std::uint8_t { set, add, copy_to_y, set_if_new, set_a_part };

struct Writer {
  Grid grid;
  Field x;
  Field y;
  sp::SparseView<sp::Vec<float, 2>, Grid> v;
  sp::View<Coord*> list;
  Write write;
  double value;

  SPOROS_FUNCTION void operator()(int n) const {
    if (write == Write::set_if_new && grid.is_active(list(n))) return;
    const Cell c = n % 2 == 0 ? grid.activate(list(n)) : grid.accessor().activate(list(n));
    if (write == Write::set || write == Write::set_if_new) x(c) = value;
    if (write == Write::add) sp::atomic_add(&x(c), value);
    if (write == Write::copy_to_y) y(c) = x(c);
    if (write == Write::set_a_part) v(c)[1] = static_cast<float>(value);
  }
};

enum class Use : std::uint8_t { read, get, is_active, is_active_by_accessor, find, find_and_write, add, double_own };

// At an offset from each cell of a loop.
struct User {
  Grid grid;
  Field x;
  Use use;
  Coord offset;

  template <class... Stencils>
  SPOROS_FUNCTION double operator()(Cell c, Stencils... /*stencils*/) const {
    const Coord at = c.coord() + offset;
    if (use == Use::read) return x(at);
    if (use == Use::get) return grid.accessor().get(x, at);
    if (use == Use::is_active) return grid.is_active(at) ? 1 : 0;
    if (use == Use::is_active_by_accessor) return grid.accessor().is_active(at) ? 1 : 0;
    if (use == Use::double_own) return x(c) *= 2;
    const Cell found = grid.find(at);
    if (found && use == Use::find_and_write) x(found) = 0;
    if (found && use == Use::add) sp::atomic_add(&x(found), 1.0);
    return found && use == Use::find ? x(found) : 0;
  }
};

struct Place {
  SPOROS_FUNCTION static double of(const Coord& c) { return 100 * c[0] + c[1] + 0.5; }
  SPOROS_FUNCTION double operator()(Cell c) const { return of(c.coord()); }
};

// x holds 1, and y 5.
struct Sheet {
  explicit Sheet(bool is_filled = true) {
    if (!is_filled) return;
    activate_cells(grid, my_share(cells_of(sheet)));
    sp::fill(x, 1);
    sp::fill(y, 5);
    sp::fill(v, {2, 3});
  }

  void write(Write how, double value, const Coords<Grid>& where = my_share(cells_of(sheet))) const {
    sp::parallel_activate(grid, where.size(), Writer{grid, x, y, v, to_view<MainSpace>(where), how, value});
  }
  template <class Policy>
  double total(const Policy& policy, Use use, const Coord& offset = {1, 0}) const {
    sp::transform(policy, y, User{grid, x, use, offset});
    return sp::sum(y);
  }
  double total(Use use, const Coord& offset = {1, 0}) const { return total(sp::ActivePolicy(grid), use, offset); }
  auto around_x() const { return sp::ActivePolicy(grid).with(sp::stencil<Star>(x)); }
  void exchange() const { sp::exchange_ghosts(sp::stencil<Star>(x)); }

  Grid grid{MPI_COMM_WORLD, "sheet", {-16, -16}, {48, 48}};
  Field x{"x", grid};
  Field y{"y", grid};
  sp::SparseView<sp::Vec<float, 2>, Grid> v{"v", grid};
};

template <class F>
testing::AssertionResult is_refused(const F& f, const std::string& word) {
  if (rank_count() > 1) return throws<sp::Error>(f, {word});
  f();
  return testing::AssertionSuccess();
}

TEST(Activation, WritesTheBackground) {
  const Sheet on;
  on.write(Write::set, 0);
  EXPECT_EQ(sp::norm_1(on.x), 0);
  EXPECT_EQ(sp::sum(on.y), 5 * cells);
}

TEST(Activation, AddsFromEveryRank) {
  for (const bool is_filled : {false, true}) {
    const Sheet on(is_filled);
    on.write(Write::add, 1, cells_of(sheet));
    EXPECT_EQ(sp::min_value(on.x), rank_count() + (is_filled ? 1 : 0));
    EXPECT_EQ(sp::max_value(on.x), sp::min_value(on.x));

    on.write(Write::add, 1, cells_of<2>({{8, 4}, {24, 20}}));
    EXPECT_EQ(sp::sum(on.x), (cells + 16 * 16) * rank_count() + (is_filled ? cells : 0));
    EXPECT_EQ(on.grid.active_count(), cells + 16 * 16 - 8 * 8);
  }
}

TEST(Activation, SetsOneValueFromEveryRank) {
  for (const Write how : {Write::set, Write::set_if_new}) {
    const Sheet on(false);
    on.write(how, 1, cells_of(sheet));
    EXPECT_EQ(sp::sum(on.x), cells);
  }
}

TEST(Activation, ReadsAndKeepsTheOwnersValues) {
  const Sheet on;
  on.write(Write::copy_to_y, 0);
  EXPECT_EQ(sp::sum(on.y), cells);
  on.write(Write::set_a_part, 7);
  for (const auto& [c, value] : contents(on.v)) EXPECT_TRUE(value[0] == 2 && value[1] == 7) << c;
  EXPECT_TRUE(is_refused([&] { on.write(Write::set_if_new, 9); }, "being activated"));
  EXPECT_EQ(sp::sum(on.x), cells);
}

// Undoing the kernel removes most of a rank's blocks, which moves the rest.
TEST(Activation, KeepsValuesWhenItUndoesMostOfTheGrid) {
  const Sheet on(false);
  // The first fill leaves the blocks in list order. The second, of each rank's own cells, adds some out of order.
  activate_cells(on.grid, cells_of<2>({{0, -12}, {16, 12}}));
  Coords<Grid> backwards = cells_of(sheet);
  std::erase_if(backwards, [&](const Coord& c) { return on.grid.owner(c) != my_rank(); });
  std::ranges::reverse(backwards);
  activate_cells(on.grid, backwards);
  sp::transform(sp::ActivePolicy(on.grid), on.y, Place{});
  const auto before = contents(on.y);
  on.write(Write::add, 1, cells_of<2>({{-16, -16}, {48, 48}}));
  const auto after = contents(on.y);
  for (const auto& [c, value] : after) EXPECT_EQ(value, sheet.contains(c) ? Place::of(c) : 0) << c;
  for (const auto& [c, value] : before) EXPECT_TRUE(after.contains(c)) << c;
  EXPECT_EQ(sp::min_value(on.x), rank_count());
  EXPECT_EQ(sp::max_value(on.x), rank_count());
}

TEST(Activation, LeavesEachRankOnlyItsShareOfMemory) {
  using Large = sp::DistributedGrid<sp::Tree<sp::Pointer<>, B<8, 8, 8>>, sp::Serial>;  // A device keeps headroom.
  const Large grid(MPI_COMM_WORLD, "slab", {256, 256, 64});
  const sp::SparseView<double, Large> x("x", grid);
  grid.edit([&](const auto& local) { sp::activate(local, Large::Box{{0, 0, 0}, {256, 256, 64}}); });
  const size_t share = size_t{256} * 256 * 64 * sizeof(double) / static_cast<size_t>(rank_count());
  EXPECT_LT(grid.local().memory_bytes(), share + share / 2);
}

RANKS_TEST(Activation, RunsOnceUnlessCellsAreShared) {
  const Sheet on;
  const sp::View<int> calls("calls");
  const auto count_calls = [&] { return to_vector(sp::View<int*>(calls.data(), 1))[0]; };
  const int row = 20 + my_rank();
  sp::parallel_activate(
      on.grid, 32, SPOROS_LAMBDA(int n) {
        sp::atomic_add(&calls(), 1);
        on.x(on.grid.activate(n - 16, row)) += 1;
      });
  EXPECT_EQ(count_calls(), 32);

  // The second run of this one goes elsewhere.
  const auto wander = SPOROS_LAMBDA(int n) {
    on.x(on.grid.activate(n - 16, sp::atomic_fetch_add(&calls(), 1) < 64 ? 0 : -15)) = 1;
  };
  EXPECT_TRUE(is_refused([&] { sp::parallel_activate(on.grid, 32, wander); }, "safe to repeat"));
}

RANKS_TEST(Activation, RepeatsALoopOverTheSameCells) {
  const Sheet on;
  sp::parallel_activate(
      on.grid, sp::ActivePolicy(on.grid), SPOROS_LAMBDA(Cell c) {
        on.y(c) += 1;
        on.x(on.grid.activate(-c.coord())) += 2;
      });
  EXPECT_EQ(sp::sum(on.y), 6 * cells);
  EXPECT_EQ(sp::sum(on.x), 3 * cells);
}

TEST(Activation, AnEditCannotRunAgain) {
  const Sheet on;
  const auto list = to_view<MainSpace>(my_share(cells_of(sheet)));
  const auto zero = [&](const Grid::Local& local) {
    sp::parallel_activate(local, list.size(), Writer{on.grid, on.x, on.y, on.v, list, Write::set, 0});
  };
  EXPECT_TRUE(is_refused([&] { on.grid.edit(zero); }, "use parallel_activate"));
}

constexpr Use lookups[] = {Use::read, Use::get, Use::is_active, Use::is_active_by_accessor, Use::find};

TEST(Lookups, NeedAnExchangeThatReachesThem) {
  const Sheet on;
  for (const Use use : lookups) {
    EXPECT_TRUE(is_refused([&] { on.total(use); }, "not within the shape"));
    on.exchange();
    EXPECT_EQ(on.total(use), pairs);
    EXPECT_EQ(on.total(use, {-99, 0}), 0);  // Outside the domain.
    EXPECT_TRUE(is_refused([&] { on.total(use, {14, 0}); }, "not within the shape"));
    on.grid.rebalance();
  }
}

TEST(Lookups, UseTheGhostsOfTheLoopsOwnStencilsDuringThatLoop) {
  const Sheet on;
  EXPECT_EQ(on.total(on.around_x(), Use::read), pairs);
  EXPECT_EQ(on.total(on.around_x(), Use::find), pairs);
  EXPECT_EQ(on.total(Use::is_active), pairs);
  EXPECT_TRUE(is_refused([&] { on.total(Use::read); }, "no fresh ghost"));
}

RANKS_TEST(Lookups, NeverGiveAStaleGhost) {
  const Sheet on;
  const auto list = to_view<MainSpace>(cells_of(sheet));
  const auto double_owned = SPOROS_LAMBDA(int n) {
    if (on.grid.owns(list(n))) on.x(on.grid.find(list(n))) *= 2;
  };
  const std::function<void()> changes[] = {[&] { sp::axpy(1, on.x, on.x); }, [&] { on.total(Use::double_own); },
                                           [&] { sp::parallel_for(cells, double_owned); },
                                           [&] { sp::sum_ghosts<Star>(on.x, [] {}); },
                                           [&] { sp::swap_values(on.x, on.y); }};
  for (const auto& change : changes) {
    for (const Use use : {Use::read, Use::get, Use::find}) {
      sp::fill(on.x, 1);
      on.exchange();
      sp::fill(on.y, 2);
      EXPECT_EQ(on.total(use), pairs);
      sp::fill(on.y, 2);
      change();
      EXPECT_TRUE(is_refused([&] { on.total(use); }, "no fresh ghost"));
      on.exchange();
      EXPECT_EQ(on.total(use), sp::max_value(on.x) * pairs);
    }
  }
}

TEST(Lookups, OfTwoShapesAndViewsAreFreshApart) {
  const Sheet on;
  sp::exchange_ghosts(sp::stencil<sp::Cube<2>>(on.v));
  on.exchange();
  sp::exchange_ghosts(sp::stencil<sp::Window<-2, 0>>(on.x));
  sp::fill(on.v, {0, 0});
  EXPECT_EQ(on.total(Use::read), pairs);
  EXPECT_EQ(on.total(Use::read, {-2, -2}), 30 * 22);
  EXPECT_EQ(on.total(Use::is_active, {2, 2}), 30 * 22);
  EXPECT_TRUE(is_refused([&] { on.total(Use::read, {2, 2}); }, "no fresh ghost"));
}

TEST(Lookups, OutsideCollectiveCallsThrowOnTheirOwnRank) {
  const Sheet on;
  const Coord corner = sheet.lo;
  if (on.grid.owner(corner) == my_rank()) {
    EXPECT_EQ(read(on.x, {corner})[0], 1);
  } else {
    EXPECT_TRUE(throws<sp::Error>([&] { read(on.x, {corner}); }, {"'sheet'", "'read'", "(-16, -12)", "to rank 0"}));
#ifndef SPOROS_ENABLE_CUDA
    EXPECT_TRUE(throws<sp::Error>([&] { return on.x(corner); }, {"belongs to rank 0"}));
#endif
  }
  EXPECT_EQ(sp::sum(on.x), cells);
}

TEST(Ghosts, AWriteIsNeverLost) {
  const Sheet on;
  on.exchange();
  EXPECT_TRUE(is_refused([&] { on.total(Use::find_and_write); }, "'x' was written at a ghost"));
  sp::fill(on.x, 1);
  EXPECT_TRUE(is_refused([&] { on.total(on.around_x(), Use::add); }, "'x' was written at a ghost"));

  sp::fill(on.x, 1);
  sp::sum_ghosts<Star>(on.x, [&] { on.total(Use::add); });
  EXPECT_EQ(sp::sum(on.x), cells + pairs);
  sp::exchange_ghosts(sp::stencil<sp::Star<2>>(on.x));
  EXPECT_TRUE(is_refused([&] { sp::sum_ghosts<Star>(on.x, [&] { on.total(Use::add, {2, 0}); }); }, "shape"));
  EXPECT_TRUE(is_refused([&] { sp::sum_ghosts<Star>(on.x, [&] { on.total(Use::read); }); }, "no fresh ghost"));
}

TEST(Ghosts, ABorderRefusesThoseThatWentStaleElsewhere) {
  const Sheet on;
  const auto exchange = sp::begin_exchange(sp::stencil<Star>(on.x));
  on.total(on.around_x().interior(exchange), Use::double_own);
  exchange.end();
  on.total(on.around_x().border(exchange), Use::double_own);
  EXPECT_EQ(sp::sum(on.x), 2 * cells);
  EXPECT_TRUE(is_refused([&] { on.total(on.around_x().border(exchange), Use::double_own); }, "stale"));
}

template <class Volume>
void expect_owns_to_agree(const Volume& grid, const typename Volume::Box& filled) {
  std::mt19937 random(3);
  const auto points = random_cells(random, filled, 300);
  const auto list = to_view<MainSpace>(points);
  const sp::View<int*> owns("owns", points.size());
  for (int round = 0; round < 2; ++round) {
    sp::parallel_for(points.size(), SPOROS_LAMBDA(int n) { owns(n) = grid.owns(list(n) * (round + 1)) ? 1 : 0; });
    const auto found = to_vector(owns);
    for (size_t n = 0; n < points.size(); ++n)
      EXPECT_EQ(found[n] == 1, grid.owner(points[n] * (round + 1)) == my_rank());
    activate_cells(grid, my_share(points));
  }
}

TEST(Ownership, KernelsAndTheHostAgree) {
  const Spread<P<>, B<3, 4, 2>>::Box box{{-20, -9, -31}, {25, 40, 7}};
  expect_owns_to_agree(Spread<P<>, B<3, 4, 2>>(MPI_COMM_WORLD, "grid", box.lo, box.hi), box);
#ifndef SPOROS_STAND_IN
  expect_owns_to_agree(Grid(MPI_COMM_WORLD, "grid"), {Coord::all(-(1 << 29)), Coord::all(1 << 29)});
#endif
}

TEST(Views, SwapOnAllRanks) {
  const Sheet on;
  const Field copy = on.x;
  const auto pending = sp::begin_exchange(sp::stencil<Star>(on.x));
  sp::swap_values(on.x, on.y);
  pending.end();
  EXPECT_EQ(sp::sum(copy), 5 * cells);
  EXPECT_EQ(sp::sum(on.y), cells);
  EXPECT_TRUE(is_refused([&] { on.total(Use::read); }, "no fresh ghost"));
  EXPECT_EQ(on.total(on.around_x(), Use::read), 5 * pairs);
  EXPECT_TRUE(throws<sp::Error>([&] { sp::swap_values(on.x, Field("z", on.grid, 1)); }, {"backgrounds"}));
  EXPECT_TRUE(is_refused([&] { sp::swap_values(on.x, is_last_rank() ? on.x : on.y); }, "out of step"));
}

TEST(Views, HaveOneBackground) {
  const Sheet on(false);
  EXPECT_TRUE(is_refused([&] { return Field("z", on.grid, my_rank()); }, "backgrounds"));
}

TEST(Views, OfTheLocalGridAreNotLeftBehind) {
  const Sheet on;
  activate_cells(on.grid, cells_of<2>({{16, 16}, {48, 48}}));
  const sp::SparseView<double, Grid::Local> local("local", on.grid.local(), 3);
  sp::fill(local, 4);
  EXPECT_TRUE(is_refused([&] { on.grid.rebalance(); }, "'local' was made on the local()"));
  EXPECT_EQ(sp::sum(local), 4 * on.grid.owned_count());
  sp::fill(local, 3);
  on.grid.rebalance();
  EXPECT_EQ(sp::sum(on.x), cells);
}

}  // namespace test::foreign

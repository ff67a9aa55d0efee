// What goes wrong on one rank is thrown on all, nothing hangs, and the grid stays usable.
#include "ranks.hpp"

#include <numeric>

namespace test {

using Grid = Spread<sp::Hash<>, B<4, 4>>;
using Field = sp::SparseView<double, Grid>;
using Star = sp::Star<1>;

struct CountNeighbours {
  SPOROS_FUNCTION void operator()(Grid::Cell /*cell*/, sp::Stencil<Field, Star> u, double& total) const {
    total += u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1);
  }
};

struct Always {
  SPOROS_FUNCTION bool operator()(Grid::Cell /*cell*/) const { return true; }
};

// 32 x 24 cells that hold 1.
struct Sheet {
  static constexpr double neighbours = 2 * (31 * 24 + 32 * 23);

  explicit Sheet(MPI_Comm comm = MPI_COMM_WORLD) : grid(comm, "sheet", {-16, -12}, {99, 99}) {
    activate_cells(grid, cells_of<2>({{-16, -12}, {16, 12}}));
    sp::fill(x, 1);
  }

  auto around_x() const { return sp::ActivePolicy(grid).with(sp::stencil<Star>(x)); }
  template <class Policy>
  static double count(const Policy& policy) {
    double total = 0;
    sp::parallel_reduce("count", policy, CountNeighbours(), total);
    return total;
  }
  double count() const { return count(around_x()); }

  Grid grid;
  Field x{"x", grid};
};

// What the other ranks add to the message.
std::string from_last_rank() { return is_last_rank() ? "" : "rank " + std::to_string(rank_count() - 1) + " failed"; }

#ifndef SPOROS_ENABLE_CUDA
TEST(Errors, AFunctorThatThrows) {
  const Sheet sheet;
  const auto fail = [throws = is_last_rank()](Grid::Cell /*cell*/, sp::Stencil<Field, Star> /*u*/) {
    if (throws) throw std::range_error("100% out of range");
    return true;
  };
  const auto loop = [&] { sp::parallel_for("fail", sheet.around_x(), fail); };
  EXPECT_TRUE(is_last_rank() ? throws<std::range_error>(loop)
                             : throws<sp::Error>(loop, {"'fail'", from_last_rank(), "100% out of range"}));
  EXPECT_TRUE(throws<std::runtime_error>([&] { sp::deactivate_if(sheet.around_x(), fail); }));
  EXPECT_EQ(sheet.count(), Sheet::neighbours);

  EXPECT_TRUE(throws<sp::LaunchError>(
      [&] { sp::parallel_for(sp::ActivePolicy(sheet.grid), [&](Grid::Cell /*cell*/) { sheet.grid.rebalance(); }); }));
  EXPECT_EQ(sheet.count(), Sheet::neighbours);
}
#endif

TEST(Errors, ActivationOutsideTheDomain) {
  const Sheet sheet;
  const auto cells = is_last_rank() ? Coords<Grid>{{99, 5}} : Coords<Grid>();
  EXPECT_TRUE(throws<sp::DomainError>([&] { activate_cells(sheet.grid, cells); }, {from_last_rank(), "(99, 5)"}));
  EXPECT_EQ(sheet.count(), Sheet::neighbours);
}

TEST(Errors, NoRoomForGhostsOrForCellsThatArrive) {
  if (rank_count() == 1) GTEST_SKIP() << "nothing arrives";
  const Sheet sheet;
  const Grid::Local local = sheet.grid.local();
  const Coords<Grid> corner = cells_of<2>({{60, 60}, {90, 90}});
  if (is_last_rank()) local.limit_blocks(local.block_count());
  const std::vector<std::string> words{from_last_rank(), "limit_blocks"};
  EXPECT_TRUE(throws<sp::CapacityError>([&] { sheet.count(); }, words));
  EXPECT_TRUE(
      throws<sp::CapacityError>([&] { activate_cells(sheet.grid, my_rank() == 0 ? corner : Coords<Grid>()); }, words));
  EXPECT_EQ(sheet.grid.active_count(), 32 * 24);
  local.limit_blocks(1000);
  EXPECT_EQ(sheet.count(), Sheet::neighbours);

  activate_cells(sheet.grid, corner);
  const int64_t owned = sheet.grid.owned_count();
  if (my_rank() == 0) local.limit_blocks(local.block_count() + 1);
  EXPECT_TRUE(throws<sp::CapacityError>([&] { sheet.grid.rebalance(); }, {"limit_blocks"}));
  EXPECT_EQ(sheet.grid.owned_count(), owned);
  local.limit_blocks(1000);
  EXPECT_EQ(sheet.count(), Sheet::neighbours);
  sheet.grid.rebalance();
  EXPECT_EQ(sheet.count(), Sheet::neighbours);
}

TEST(Errors, AnExceptionThatUnwindsPastTwoGrids) {
  const auto run = [] {
    const Sheet first;
    const Sheet second;
    const auto pending = sp::begin_exchange(sp::stencil<Star>(second.x));
    if (is_last_rank()) throw std::logic_error("only here");
    EXPECT_TRUE(throws<sp::Error>([&] { first.count(); }, {"has left", "an exception"}));
    EXPECT_TRUE(throws<sp::Error>([&] { first.count(); }, {"had left"}));
    pending.end();
  };
  EXPECT_TRUE(is_last_rank() ? throws<std::logic_error>(run) : throws<sp::Error>(run, {"has left"}));
  EXPECT_EQ(Sheet().count(), Sheet::neighbours);
}

TEST(Errors, ARankThatIsGoneBeforeTheNextGrid) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  EXPECT_EQ(Sheet(comm).count(), Sheet::neighbours);
  for (int attempt = 0; attempt < 2 && !is_last_rank(); ++attempt) {
    EXPECT_TRUE(throws<sp::Error>([&] { const Sheet next(comm); },
                                  {"rank " + std::to_string(rank_count() - 1), "freed the communicator"}));
  }
  MPI_Comm_free(&comm);
}

TEST(Errors, TogetherSharesAnErrorBetweenCollectiveCalls) {
  const Sheet sheet;
  const auto fail_here = [] {
    if (is_last_rank()) throw sp::DomainError("no such file");
  };
  const std::function<void()> next_calls[] = {[] {}, [&] { sheet.count(); }, [&] { sheet.grid.rebalance(); }};
  for (const auto& next : next_calls) {
    const auto run = [&] {
      sheet.count();
      fail_here();
      next();
    };
    EXPECT_TRUE(throws<sp::DomainError>([&] { sheet.grid.together(run); }, {from_last_rank(), "no such file"}));
    EXPECT_TRUE(throws<sp::DomainError>([&] { sp::sum_ghosts<Star>(Field("y", sheet.grid), run); }, {"no such file"}));
    EXPECT_EQ(sheet.count(), Sheet::neighbours);
  }
}

TEST(Errors, AnotherGridWithinTogether) {
  const Sheet sheet;
  const Sheet other;
  const std::function<void()> calls[] = {[&] { other.count(); }, [&] { other.grid.clear(); }, [] { const Sheet made; }};
  for (const auto& call : calls) {
    EXPECT_TRUE(throws<sp::Error>([&] { sheet.grid.together(is_last_rank() ? call : [] {}); }, {"another"}));
    EXPECT_EQ(other.count(), Sheet::neighbours);
  }
}

TEST(Errors, RanksOutOfStep) {
  if (rank_count() == 1) GTEST_SKIP() << "one rank keeps in step";
  const Sheet sheet;
  Field y("y", sheet.grid);
  const auto is_out_of_step = [](const auto& call) { return throws<sp::Error>(call, {"out of step"}); };
  EXPECT_TRUE(is_out_of_step([&] { return is_last_rank() ? sp::sum(sheet.x) : sheet.count(); }));
  EXPECT_TRUE(is_out_of_step([&] { sp::exchange_ghosts(sp::stencil<Star>(is_last_rank() ? y : sheet.x)); }));
  EXPECT_TRUE(is_out_of_step([&] { return Grid(MPI_COMM_WORLD, "uneven", {8, 8 + my_rank()}); }));
  if (is_last_rank()) y = {};
  EXPECT_TRUE(is_out_of_step([&] { sheet.grid.rebalance(); }));
  EXPECT_EQ(sheet.count(), Sheet::neighbours);
}

TEST(Errors, AChangeThatTheOtherRanksWereNotToldOf) {
  const Sheet sheet;
  sheet.count();
  if (is_last_rank()) write_marks(sheet.x.local(), {{-16, 12}});
  EXPECT_TRUE(throws<sp::Error>([&] { sheet.count(); }, {from_last_rank(), "'sheet' was changed"}));
  EXPECT_TRUE(throws<sp::Error>([&] { sp::sum(sheet.x); }, {"'sheet' was changed"}));
  sheet.grid.edit([](const Grid::Local& /*local*/) {});
  EXPECT_EQ(sheet.count(), Sheet::neighbours + 1 + mark<2>({-16, 12}));

  const auto loop_inside = [&](const Grid::Local& /*local*/) { sheet.count(); };
  EXPECT_TRUE(throws<sp::Error>([&] { sheet.grid.edit(loop_inside); }, {"being edited"}));
}

TEST(Errors, GhostsThatAreStaleOrMissing) {
  const Sheet sheet;
  const Sheet other;
  const Field y("y", sheet.grid);
  const auto begin = [](const Field& view) { return sp::begin_exchange(sp::stencil<Star>(view)); };
  const auto border_fails = [&](const sp::GhostExchange& exchange, const std::string& word) {
    return throws<sp::Error>([&] { Sheet::count(sheet.around_x().border(exchange)); }, {word});
  };
  EXPECT_TRUE(border_fails(begin(sheet.x), "end the exchange"));
  EXPECT_TRUE(border_fails(begin(y), "does not cover"));
  EXPECT_TRUE(border_fails(sp::begin_exchange(sp::stencil<sp::Star<0>>(sheet.x)), "does not cover"));
  EXPECT_TRUE(border_fails(begin(other.x), "belongs to"));
  EXPECT_TRUE(
      throws<sp::LaunchError>([&] { Sheet::count(sp::ActivePolicy(sheet.grid).with(sp::stencil<Star>(other.x))); }));
  EXPECT_TRUE(throws<sp::LaunchError>([&] { sp::sum_ghosts<Star>(sheet.x, [&] { sheet.count(); }); }, {"in use"}));

  const auto ended = begin(sheet.x);
  ended.end();
  const auto pending = begin(sheet.x);
  const auto made_before = sheet.around_x();
  sp::deactivate_if(sp::ActivePolicy(sheet.grid).within({{-16, -12}, {16, 0}}), Always());
  EXPECT_TRUE(throws<sp::Error>([&] { pending.end(); }, {"has changed"}));
  EXPECT_TRUE(border_fails(ended, "has changed"));
  EXPECT_EQ(Sheet::count(made_before), 2 * (31 * 12 + 32 * 11));
}

TEST(Communicator, IsADuplicateOfAnyGroup) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, my_rank() % 2, -my_rank(), &half);
  int message = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&message, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &request);
  const Sheet sheet(half);
  EXPECT_EQ(sheet.count(), Sheet::neighbours);
  const int own = 42;
  MPI_Send(&own, 1, MPI_INT, sheet.grid.comm_rank(), 0, half);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(message, own);
  MPI_Comm_free(&half);
  EXPECT_EQ(sheet.count(), Sheet::neighbours);
  EXPECT_TRUE(throws<sp::Error>([] { return Grid(MPI_COMM_NULL, "nowhere"); }, {"MPI_COMM_NULL"}));
}

TEST(Communicator, CutsLongMessagesIntoPieces) {
  sp::detail::Communicator ranks(MPI_COMM_WORLD, 12);
  const int next = (my_rank() + 1) % rank_count();
  std::vector<int64_t> sent(100);
  std::vector<int64_t> expected(100);
  std::vector<int64_t> received(100);
  std::iota(sent.begin(), sent.end(), int64_t{next} << 40);
  std::iota(expected.begin(), expected.end(), int64_t{my_rank()} << 40);
  ranks.send(next, sent.data(), 800);
  ranks.receive((my_rank() + rank_count() - 1) % rank_count(), received.data(), 800);
  ranks.wait();
  EXPECT_EQ(received, expected);
}

}  // namespace test

// The active policies under every pattern and trait, and CellList.
#include "support/grids.hpp"

#include <numeric>

namespace test {

SPACE_SUITE(ActivePolicies);
SPACE_SUITE(CellLists);

template <class Space>
using Sheet = GridOf<Space, P<>, D<2, 2>, B<8, 16>>;

template <class Space>
Sheet<Space> ragged_sheet() {
  const Sheet<Space> grid("sheet", {-70, -70}, {70, 70});
  auto cells = cells_of<2>({{-40, -35}, {33, 50}});
  std::erase_if(cells, [](const auto& c) { return c[0] > 0 && mark(c) % 5 == 0; });
  activate(grid, cells);
  return grid;
}

template <class Grid, class Policy>
void expect_each_cell_once(const Grid& grid, const Policy& policy) {
  using Cell = typename Grid::Cell;
  const sp::SparseView<int, Grid> x("x", grid);
  const sp::View<int*, typename Grid::execution_space> ranks("ranks", grid.active_count());
  int once = 0;
  int total = 0;
  sp::parallel_for(policy, SPOROS_LAMBDA(Cell c) { x(c) += 1; });
  sp::parallel_reduce(policy, SPOROS_LAMBDA(Cell c, int& sum) { sum += x(c) == 1 ? 1 : 0; }, once);
  sp::parallel_scan(
      policy,
      SPOROS_LAMBDA(Cell, int& rank, bool is_final) {
        if (is_final) ranks(rank) += 1;
        ++rank;
      },
      total);
  EXPECT_EQ(once, grid.active_count());
  EXPECT_EQ(total, grid.active_count());
  EXPECT_EQ(to_vector(ranks), std::vector(ranks.size(), 1));
}

SPACE_TEST(ActivePolicies, TraitsNeverChangeTheCells) {
  const auto grid = ragged_sheet<Space>();
  using Tuned = sp::ActivePolicy<Sheet<Space>, sp::StaticBatchSize<3>, sp::IndexType<int>, sp::LaunchBounds<128, 2>>;
  for (const int block_dim : {1, 7, 45, 128}) expect_each_cell_once(grid, Tuned(grid).block_dim(block_dim));
  EXPECT_TRUE(throws<sp::LaunchError>([&] { visits(Tuned(grid).block_dim(256)); }, {"256", "128"}));
  using Narrow = sp::ActivePolicy<Sheet<Space>, sp::IndexType<std::int8_t>>;
  EXPECT_TRUE(throws<sp::LaunchError>([&] { visits(Narrow(grid)); }, {std::to_string(grid.active_count()), "127"}));
}

SPACE_TEST(ActivePolicies, MinLocTakesTheEarliestCell) {
  const auto grid = ragged_sheet<Space>();
  using Reducer = sp::MinLoc<int, sp::Coord<2>>;
  typename Reducer::value_type least{};
  sp::parallel_reduce(
      sp::ActivePolicy(grid),
      SPOROS_LAMBDA(typename Sheet<Space>::Cell c, typename Reducer::value_type & best) {
        const int value = c.coord()[0] < -37 ? 1 : 0;
        if (value < best.val) best = {value, c.coord()};
      },
      Reducer(least));
  EXPECT_EQ(least.loc, sp::Coord(-37, -35));
}

SPACE_TEST(ActivePolicies, ATeamGetsEachBlock) {
  const auto grid = ragged_sheet<Space>();
  using Policy = sp::ActiveTeamPolicy<Sheet<Space>, sp::LaunchBounds<64>>;
  const sp::SparseView<int, Sheet<Space>> x("x", grid);
  int blocks = 0;
  int cells = 0;
  sp::parallel_reduce(
      Policy(grid).set_scratch_size(0, sp::PerTeam(sizeof(int))),
      SPOROS_LAMBDA(const typename Policy::member_type& team, int& teams, int& sum) {
        auto* count = static_cast<int*>(team.team_scratch(0).get_shmem(sizeof(int)));
        sp::single(sp::PerTeam(team), [&] { *count = 0; });
        team.team_barrier();
        sp::parallel_for(sp::TeamThreadRange(team, 16 * 32), [&](int i) {
          if (const auto cell = team.cell(team.box().lo + sp::Coord(i / 32, i % 32))) sp::atomic_add(count, ++x(cell));
        });
        team.team_barrier();
        sp::single(sp::PerTeam(team), [&] {
          teams +=
              team.box().hi - team.box().lo == sp::Coord(16, 32) && !team.cell(60, 60) && team.cell(-1, -1) ? 1 : 0;
          sum += *count;
        });
      },
      blocks, cells);
  EXPECT_EQ(blocks, grid.block_count());
  EXPECT_EQ(cells, grid.active_count());
}

// Appends `times` * i^2 items to cell i, and counts those that are not where append said.
template <class Grid>
int append_squares(const Grid& grid, const sp::CellList<int, Grid>& ids, int cells, int times) {
  using Space = typename Grid::execution_space;
  const int most = times * cells * cells;
  const sp::View<int**, Space> positions("positions", cells, most);
  const sp::MDRangePolicy<Space, sp::Rank<2>> all({0, 0}, {cells, most});
  sp::parallel_for(
      "append", all, SPOROS_LAMBDA(int i, int n) {
        if (n < times * i * i) positions(i, n) = static_cast<int>(ids.append(grid.activate(i), 7 * n + times));
      });
  int wrong = 0;
  sp::parallel_reduce(
      all,
      SPOROS_LAMBDA(int i, int n, int& count) {
        if (n < times * i * i && ids(grid.find(i), positions(i, n)) != 7 * n + times) ++count;
      },
      wrong);
  return wrong;
}

template <class Grid>
std::vector<int64_t> sizes(const Grid& grid, const sp::CellList<int, Grid>& ids, int cells) {
  const sp::View<int64_t*, typename Grid::execution_space> found("sizes", cells);
  sp::parallel_for(range(grid, found.size()), SPOROS_LAMBDA(int i) { found(i) = ids.size(grid.find(i)); });
  return to_vector(found);
}

SPACE_TEST(CellLists, KeepEveryItemUntilCleared) {
  constexpr int cells = 40;
  const GridOf<Space, P<16>, D<16>> grid("grid");
  const sp::CellList<int, GridOf<Space, P<16>, D<16>>> ids("ids", grid);
  std::vector<int64_t> expected;
  for (int64_t i = 0; i < cells; ++i) expected.push_back(3 * i * i);
  const auto fill = [&] {
    EXPECT_EQ(append_squares(grid, ids, cells, 1) + append_squares(grid, ids, cells, 2), 0);
    EXPECT_EQ(sizes(grid, ids, cells), expected);
  };
  fill();
  grid.clear();
  EXPECT_EQ(sizes(grid, ids, cells), std::vector<int64_t>(cells));
  fill();
  remove(grid, grid.domain());
  const size_t bytes = grid.memory_bytes();
  fill();
  grid.shrink_to_fit();
  EXPECT_EQ(sizes(grid, ids, cells), expected);
  EXPECT_LE(grid.memory_bytes(), bytes) << "the chunks of removed cells must be reused";
  ids.clear();
  EXPECT_EQ(sizes(grid, ids, cells), std::vector<int64_t>(cells));
  EXPECT_EQ(grid.active_count(), 48);
}

struct Page {
  char bytes[4096];
};

SPACE_TEST(CellLists, GrowOnTheHostAndNeedReserveOnADevice) {
  using Grid = GridOf<Space, P<4>, B<4>>;
  const Grid grid("grid");
  const sp::CellList<Page, Grid> pages("pages", grid);
  const auto append = SPOROS_LAMBDA(int, int& stored) {
    stored += pages.append(grid.activate(3), Page{}) >= 0 ? 1 : 0;
  };
  int stored = 0;
  if constexpr (!sp::HostExecutionSpace<Space>) {
    EXPECT_TRUE(throws<sp::CapacityError>([&] { sp::parallel_reduce("fill", range(grid, 5000), append, stored); },
                                          {"'fill'", "reserve"}));
    pages.clear();
    pages.reserve(5000, 1);
  }
  sp::parallel_reduce(range(grid, 5000), append, stored);
  EXPECT_EQ(stored, 5000);
}

}  // namespace test

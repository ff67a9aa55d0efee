// Packing, numbering and copying, against a std::map.
#include "support/grids.hpp"

#include <map>

namespace test::transfer {

SPACE_SUITE(Transfer);
using DenseCopy = OnSpace<MainSpace>;
using SparseCopy = OnSpace<MainSpace>;

template <class Space>
using Plane = GridOf<Space, P<>, B<16, 8>>;
template <class Space>
using PlaneField = sp::SparseView<int, Plane<Space>>;

SPACE_TEST(Transfer, PacksAFewCellsOfAHugeDomain) {
  using Grid = GridOf<Space, P<>, P<2, 16, 16>, B<8, 8, 8>>;
  const Grid grid("grid", {16, 2048, 2048});
  const sp::SparseView<int, Grid> x("x", grid);
  EXPECT_EQ(sp::pack(x).size(), 0U);
  const Coords<Grid> cells{{0, 0, 0}, {7, 7, 7}, {3, 1000, 9}, {15, 2047, 2047}};
  write_marks(x, cells);
  EXPECT_EQ(to_vector(sp::active_coords(grid)), cells);
  EXPECT_EQ(to_vector(sp::pack(x)), read(x, cells));
  EXPECT_LT(grid.memory_bytes(), size_t{32} << 20) << "a dense field would take 256 MiB";
}

SPACE_TEST(Transfer, PacksIntoAnySpaceAndStrideOfTheRightSize) {
  const Plane<Space> grid("grid", {40, 40});
  const PlaneField<Space> x("x", grid);
  write_marks(x, {{1, 2}, {3, 4}, {39, 39}});
  const sp::View<int**, sp::HostSpace> table("table", 3, 2);
  const auto column = sp::subview(table, sp::ALL, 1);
  sp::pack(column, x);
  EXPECT_EQ(table(2, 1), mark(sp::Coord(39, 39)));
  table(1, 1) = -5;
  sp::unpack(x, column);
  EXPECT_EQ(read(x, {{1, 2}, {3, 4}}), (std::vector{mark(sp::Coord(1, 2)), -5}));

  const sp::View<int*, Space> wrong("wrong", 7);
  EXPECT_TRUE(throws<sp::DomainError>([&] { sp::pack(wrong, x); }, {"'wrong' has 7", "'x' has 3"}));
  EXPECT_TRUE(throws<sp::DomainError>([&] { sp::unpack(x, wrong); }, {"'wrong' has 7", "'x' has 3"}));
}

template <class Grid>
std::vector<int64_t> rows_of(const sp::Numbering<Grid>& numbering, const Coords<Grid>& cells) {
  const auto list = to_view<typename Grid::execution_space>(cells);
  const sp::View<int64_t*, typename Grid::execution_space> rows("rows", cells.size());
  sp::parallel_for(
      range(numbering.grid(), cells.size()), SPOROS_LAMBDA(int i) {
        const int64_t row = numbering.row(list(i));
        const bool comes_back =
            row < 0 || (numbering.cell(row).coord() == list(i) && numbering.row(numbering.cell(row)) == row);
        rows(i) = comes_back ? row : -2;
      });
  return to_vector(rows);
}

SPACE_TEST(Transfer, NumberingNoticesChanges) {
  const Plane<Space> grid("grid", {40, 40});
  test::activate(grid, {{1, 1}, {20, 20}});
  sp::Numbering numbering(grid);
  test::activate(grid, {{1, 1}});
  EXPECT_EQ(numbering.size(), 2);

  if constexpr (sp::HostExecutionSpace<Space>) {
    EXPECT_TRUE(throws<sp::Error>([&] { numbering.cell(2); }, {"row"}));
    grid.activate(0, 0);
    EXPECT_TRUE(throws<sp::Error>([&] { numbering.row({1, 1}); }, {"activated"})) << "before the grid has noticed";
  }
  test::activate(grid, {{0, 0}, {39, 0}});
  EXPECT_TRUE(throws<sp::Error>([&] { numbering.size(); }, {"'grid'", "its 2 cells", "has 4"}));
  if constexpr (sp::HostExecutionSpace<Space>) {
    EXPECT_TRUE(throws<sp::Error>([&] { rows_of(numbering, {{0, 0}}); }, {"activated"}));
    EXPECT_TRUE(throws<sp::Error>([&] { rows_of(numbering, {{20, 20}}); }, {"activated"}));
    EXPECT_TRUE(throws<sp::Error>([&] { numbering.cell(0); }, {"activated"}));
  }
  numbering.update();
  EXPECT_EQ(rows_of(numbering, {{0, 0}, {1, 1}, {2, 2}, {20, 20}}), (std::vector<int64_t>{0, 1, -1, 2}));

  remove(grid, {{0, 0}, {1, 1}});
  test::activate(grid, {{2, 2}});
  EXPECT_FALSE(numbering.is_current()) << "the count is the same, but the cells are not";
  if constexpr (sp::HostExecutionSpace<Space>) {
    EXPECT_TRUE(throws<sp::Error>([&] { rows_of(numbering, {{1, 1}}); }, {"removed"}));
  }
  numbering.update();
  EXPECT_EQ(rows_of(numbering, {{0, 0}, {1, 1}, {2, 2}}), (std::vector<int64_t>{-1, 0, 1}));
}

TEST_F(DenseCopy, GoesBothWaysThroughAWindow) {
  const Plane<MainSpace> grid("grid", {-20, -20}, {20, 20});
  const PlaneField<MainSpace> x("x", grid, -1);
  write_marks(x, {{-3, -2}, {0, 4}, {9, 9}});
  const sp::View<int**, sp::LayoutLeft, sp::HostSpace> dense("dense", 5, 30);
  sp::deep_copy(dense, x, {-3, -25});
  const auto window = cells_of<2>({{-3, -25}, {2, 5}});
  std::vector<int> copied;
  for (const auto& [i, j] : window) copied.push_back(std::exchange(dense(i + 3, j + 25), 100 * i + j));
  EXPECT_EQ(copied, read(x, window));

  sp::deep_copy(x, dense, {-3, -25});
  EXPECT_EQ(read(x, {{-3, -2}, {0, 4}, {0, 3}, {9, 9}}), (std::vector{-302, 4, -1, mark(sp::Coord(9, 9))}));

  EXPECT_TRUE(throws<sp::DomainError>([&] { sp::deep_copy(dense, x); }, {"(5, 30)", "(-3, -2) to (10, 10)"}));
  EXPECT_TRUE(throws<sp::DomainError>([&] { sp::deep_copy(x, dense); }, {"(5, 30)", "(-3, -2) to (10, 10)"}));
  grid.clear();
  write_marks(x, {{4, 19}});
  sp::deep_copy(dense, x);
  EXPECT_EQ(dense(4, 19), mark(sp::Coord(4, 19)));
  EXPECT_EQ(dense(0, 0), -1);
}

TEST_F(SparseCopy, RefusesWhatTheTargetCannotRead) {
  const Plane<MainSpace> wide("wide", {-40, -40}, {40, 40});
  const Plane<MainSpace> narrow("narrow", {10, 10});
  const PlaneField<MainSpace> x("x", wide, 7);
  const PlaneField<MainSpace> y("y", narrow, 7);
  write_marks(x, {{1, 1}});
  test::activate(wide, {{10, 1}, {-30, 0}});
  EXPECT_TRUE(
      throws<sp::Error>([&] { sp::deep_copy(PlaneField<MainSpace>("z", narrow, 8), x); }, {"'z'", "backgrounds"}));

  sp::deep_copy(y, x);  // The cells outside hold the background.
  EXPECT_EQ(visits(narrow), (Coords<Plane<MainSpace>>{{1, 1}}));

  write_marks(x, {{1, 1}, {10, 1}}, 10000);
  EXPECT_TRUE(throws<sp::DomainError>([&] { sp::deep_copy(y, x); }, {"1 values", "(0, 0) to (10, 10)"}));
  EXPECT_EQ(read(y, {{1, 1}}), std::vector{mark(sp::Coord(1, 1))});

  const Plane<MainSpace> limited("limited", {-40, -40}, {40, 40});
  limited.limit_blocks(1);
  const PlaneField<MainSpace> z("z", limited, 7);
  write_marks(z, {{2, 2}});
  EXPECT_TRUE(throws<sp::CapacityError>([&] { sp::deep_copy(z, x); }, {"'limited'"}));
  EXPECT_EQ(read(z, {{39, 39}, {2, 2}}), (std::vector{7, mark(sp::Coord(2, 2))}));
}

TEST_F(SparseCopy, WorksWithinOneGrid) {
  const Plane<MainSpace> grid("grid", {40, 40});
  const PlaneField<MainSpace> x("x", grid, 7);
  const PlaneField<MainSpace> y("y", grid, 7);
  write_marks(x, {{1, 1}, {30, 2}});
  sp::deep_copy(x, x);
  sp::deep_copy(y, x);
  EXPECT_EQ(read(y, {{1, 1}, {1, 2}, {30, 2}}), (std::vector{mark(sp::Coord(1, 1)), 7, mark(sp::Coord(30, 2))}));
}

constexpr sp::Box<2> region{{-37, -21}, {30, 43}};
constexpr int background = -3;

// A view with scattered cells and a solid patch, and what it should read.
template <class Grid>
struct Modelled {
  Grid grid{"grid", region.lo, region.hi};
  sp::SparseView<int, Grid> view{"view", grid, background};
  std::map<sp::Coord<2>, int> model;

  Modelled(std::mt19937& random, int shift) {
    auto cells = random_cells(random, region, static_cast<int>(random() % 200));
    const auto corner = random_cells(random, region, 1)[0];
    for (const auto& c : cells_of(intersection(region, {corner, corner + sp::Coord(33, 17)}))) cells.push_back(c);
    write_marks(view, cells, shift);
    for (const auto& c : cells) model[c] = mark(c) + shift;
  }

  std::vector<int> expected(const Coords<Grid>& cells) const {
    std::vector<int> values;
    for (const auto& c : cells) values.push_back(model.contains(c) ? model.at(c) : background);
    return values;
  }
};

template <class From, class To>
void expect_transfers_match_the_model() {
  const auto all = cells_of<2>({region.lo - sp::Coord(2, 2), region.hi + sp::Coord(2, 2)});
  for (unsigned seed = 0; seed < 3; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random(seed);
    Modelled<From> from(random, 0);
    const auto coords = to_vector(sp::active_coords(from.grid));
    ASSERT_EQ(sorted(coords), sorted(visits(from.grid)));
    ASSERT_EQ(to_vector(sp::pack(from.view)), from.expected(coords));

    std::map<sp::Coord<2>, int64_t> rows;
    for (const auto& c : coords) rows.emplace(c, rows.size());
    std::vector<int64_t> expected_rows;
    for (const auto& c : all) expected_rows.push_back(rows.contains(c) ? rows[c] : -1);
    ASSERT_EQ(rows_of(sp::Numbering(from.grid), all), expected_rows);

    for (const auto& c : coords) from.model[c] = static_cast<int>(random() % 1000);
    sp::unpack(from.view, to_view<typename From::execution_space>(from.expected(coords)));
    ASSERT_EQ(read(from.view, all), from.expected(all));

    const Modelled<To> other(random, 20000);
    const sp::SparseView<int, To> to("to", other.grid, background);
    sp::fill(to, 12345);
    sp::deep_copy(to, from.view);
    ASSERT_EQ(read(to, all), from.expected(all));
    ASSERT_EQ(read(other.view, all), other.expected(all));
    const auto active = sorted(visits(other.grid));
    ASSERT_TRUE(
        std::ranges::all_of(coords, [&](auto c) { return std::binary_search(active.begin(), active.end(), c); }));
  }
}

template <class Space>
using Hashed = GridOf<Space, sp::Hash<>, B<2, 3>, sp::ColumnMajor<D<3, 5>>>;

TEST_F(SparseCopy, MatchesAMapAcrossTreesAndSpaces) {
  expect_transfers_match_the_model<Plane<MainSpace>, Plane<MainSpace>>();
  expect_transfers_match_the_model<Plane<MainSpace>, Hashed<sp::Serial>>();
  expect_transfers_match_the_model<Hashed<sp::Serial>, Plane<MainSpace>>();
  expect_transfers_match_the_model<GridOf<MainSpace, D<>, B<7, 11>>, Plane<MainSpace>>();
  expect_transfers_match_the_model<Plane<MainSpace>, GridOf<MainSpace, P<>, B<6, 12>>>();
}

TEST_F(SparseCopy, OneCallBringsAFieldToTheHost) {
  const Hashed<MainSpace> grid("grid");
  const sp::SparseView<int, Hashed<MainSpace>> x("x", grid, 7);
  EXPECT_EQ(sp::create_mirror_view_and_copy(x)(0, 0), 7);
  const sp::Coord far(-(1 << 30), (1 << 30) - 1);
  write_marks(x, {{-1, 0}, far});
  const auto host = sp::create_mirror_view_and_copy(sp::HostSpace(), x);
  EXPECT_EQ(host(far), mark(far));
  EXPECT_EQ(host(-1, 0), mark(sp::Coord(-1, 0)));
  EXPECT_EQ(host(-2, 0), 7);
  EXPECT_EQ(host.grid().active_count(), grid.active_count());
  EXPECT_EQ(host.data() == x.data(), sp::HostExecutionSpace<MainSpace>);
}

}  // namespace test::transfer

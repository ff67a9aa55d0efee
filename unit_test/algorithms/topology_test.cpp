// The topology operations against sets of coordinates.
#include "containers/model.hpp"

namespace test {

SPACE_SUITE(Topology);

SPACE_TEST(Topology, OneCellDilatesAndErodes) {
  const GridOf<Space, sp::Hash<>, B<8, 8, 8>> grid("grid");
  activate(grid, {{0, 7, -1}});
  std::vector<int64_t> counts;
  for (int step = 0; step < 3; ++step) {
    step < 2 ? sp::dilate(grid, sp::Star<1>{}) : sp::erode(grid, sp::Star<1>{});
    counts.push_back(grid.active_count());
  }
  EXPECT_EQ(counts, (std::vector<int64_t>{7, 25, 7}));
}

SPACE_TEST(Topology, CoarseningFloors) {
  using Grid = GridOf<Space, sp::Hash<>, B<8, 8, 8>>;
  const Grid fine("fine");
  activate(fine, {{-1, -1, -1}, {0, 2, 3}, {-3, -4, 5}});
  const Grid thirds("thirds");
  const Grid columns("columns");
  sp::coarsen(thirds, fine, 3);
  sp::coarsen(columns, fine, {2, 2, 1});
  EXPECT_EQ(sorted(visits(thirds)), (Coords<Grid>{{-1, -2, 1}, {-1, -1, -1}, {0, 0, 1}}));
  EXPECT_EQ(sorted(visits(columns)), (Coords<Grid>{{-2, -2, 5}, {-1, -1, -1}, {0, 1, 3}}));
}

SPACE_TEST(Topology, PowersOfTwoMatchDivision) {
  using Grid = GridOf<Space, sp::Hash<>, sp::ColumnMajor<B<6, 16>>>;
  std::mt19937 random(7);
  const auto cells = random_cells<2>(random, {{-40, -40}, {40, 40}}, 60);
  const Grid source("source");
  activate(source, cells);
  for (const sp::Coord<2> factors : {sp::Coord(2, 2), {1, 4}, {8, 1}, {4, 32}}) {
    std::set<sp::Coord<2>> coarse_cells, fine_cells;
    for (const auto& c : cells) {
      coarse_cells.insert(floor_div(c, factors));
      for (const auto& part : cells_of<2>({c * factors, c * factors + factors})) fine_cells.insert(part);
    }
    const Grid coarse("coarse"), fine("fine");
    sp::coarsen(coarse, source, factors);
    sp::refine(fine, source, factors);
    EXPECT_EQ(sorted(visits(coarse)), Coords<Grid>(coarse_cells.begin(), coarse_cells.end())) << factors;
    EXPECT_EQ(sorted(visits(fine)), Coords<Grid>(fine_cells.begin(), fine_cells.end())) << factors;
  }
}

template <class Grid>
void expect_a_list_to_be_activated(const Grid& grid, const Coords<Grid>& cells) {
  const Grid one_by_one("one by one", grid.domain().lo, grid.domain().hi);
  activate(one_by_one, cells);
  sp::activate(grid, to_view<typename Grid::execution_space>(cells));
  EXPECT_EQ(sorted(visits(grid)), sorted(visits(one_by_one)));
}

SPACE_TEST(Topology, AListIsActivatedInAnyOrder) {
  using Grid = GridOf<Space, P<>, B<3, 50>>;
  std::mt19937 random(8);
  const Grid grid("grid", {-100, -77}, {100, 123});
  expect_a_list_to_be_activated(grid, {});
  auto cells = cells_of<2>({{-100, -77}, {0, 123}});
  std::erase_if(cells, [&](const auto&) { return random() % 30 == 0; });
  for (const auto& c : random_cells(random, grid.domain(), 3000)) cells.push_back(c);
  expect_a_list_to_be_activated(grid, cells);
  expect_a_list_to_be_activated(GridOf<Space, B<>, D<4>>("dense", -50, 51), {-50, -49, 7, 50, 7});

  grid.clear();
  const auto overhanging = to_view<Space>(cells_of<2>({{5, 121}, {6, 124}}));
  EXPECT_TRUE(throws<sp::DomainError>([&] { sp::activate(grid, overhanging); }, {"'grid'", "(5, 123)"}));
  EXPECT_EQ(sorted(visits(grid)), (Coords<Grid>{{5, 121}, {5, 122}}));
}

#ifdef SPOROS_ENABLE_CUDA
// The default stream does not wait for such a stream, so any work that strays there is out of order.
SPACE_TEST(Topology, WorksOnABorrowedStream) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  {
    using Grid = GridOf<Space, sp::Hash<>, B<8, 8, 8>>;
    const Grid grid(Space(stream), "grid");
    const sp::SparseView<int, Grid> x("x", grid, 5), y("y", grid, 5);
    for (int side = 6; side < 12; side += 5) {
      grid.clear();
      sp::activate(grid, {{0, 0, 0}, {side, side, side}});
      sp::fill(x, 1);
      sp::dilate(grid, sp::Cube<1>{});
      sp::swap_values(x, y);
      EXPECT_EQ(sp::sum(y), 5 * (side + 2) * (side + 2) * (side + 2) - 4 * side * side * side);
      sp::erode(grid, sp::Cube<1>{});
      grid.shrink_to_fit();
      EXPECT_EQ(to_vector(sp::pack(y)), std::vector(static_cast<size_t>(side * side * side), 1));
    }
  }
  cudaStreamDestroy(stream);
}
#endif

SPACE_TEST(Topology, WhatCannotBeDoneChangesNothing) {
  using Grid = GridOf<Space, sp::Hash<>, B<8, 8, 8>>;
  const Grid small("small", {9, 9, 9});
  const Grid wide("wide");
  activate(wide, {{4, 4, 4}});
  EXPECT_TRUE(throws<sp::DomainError>([&] { sp::activate(small, {{0, 0, 0}, {9, 10, 9}}); },
                                      {"'small'", "(9, 10, 9)", "(9, 9, 9)"}));
  EXPECT_TRUE(throws<sp::DomainError>([&] { sp::activate(small, {{2, 0, 0}, {1, 1, 1}}); }, {"lo above hi"}));
  EXPECT_TRUE(throws<sp::DomainError>([&] { sp::refine(small, wide, 3); }, {"'small'", "(12, 12, 12)"}));
  EXPECT_TRUE(throws<sp::DomainError>([&] { sp::refine(wide, wide, 1 << 30); }, {"'wide'"}));
  EXPECT_TRUE(throws<sp::DomainError>([&] { sp::coarsen(small, wide, {1, 0, 1}); }, {"(1, 0, 1)"}));
  EXPECT_TRUE(throws<sp::CapacityError>([&] { sp::activate(wide, wide.domain()); }, {"'wide'"}));
  EXPECT_EQ(small.active_count() + wide.active_count(), 1);
  sp::refine(small, wide, 2);
  EXPECT_EQ(visits(small), (Coords<Grid>{{8, 8, 8}}));
}

template <class Grid, class Other, class Shape>
struct TopologyCheck {
  static constexpr int rank = Grid::rank;
  using Coord = typename Grid::Coord;
  using Field = sp::SparseView<int, Grid>;

  Grid grid;
  Model<rank> model;
  Field x{"x", grid, Model<rank>::background};
  std::mt19937 random{rank};
  std::vector<Coord> offsets = offsets_of<Shape, rank>();

  void add(const Coord& c) {
    if (grid.domain().contains(c)) model.write(c, model.value(c));
  }

  // A new cell gets the sum over the old cells around it, and 1 for each of the others.
  void dilate() {
    const auto taps = to_view<MainSpace>(offsets);
    sp::dilate(
        grid, Shape{}, x, SPOROS_LAMBDA(typename Grid::Cell, sp::Stencil<Field, Shape> u) {
          int sum = 0;
          for (int k = 0; k < taps.extent_int(0); ++k) sum += u(taps(k)) + (u.active(taps(k)) ? 0 : 6);
          return sum % 1000;
        });
    const Model<rank> old = model;
    for (const auto& [c, value] : old.cells) {
      for (const Coord& offset : offsets) add(c + offset);
    }
    for (auto& [c, value] : model.cells) {
      if (old.cells.contains(c)) continue;
      value = 0;
      for (const Coord& offset : offsets) value += old.cells.contains(c + offset) ? old.value(c + offset) : 1;
      value %= 1000;
    }
  }

  void erode() {
    sp::erode(grid, Shape{});
    model.remove_if([&](const Coord& c, int /*value*/) {
      return std::ranges::any_of(offsets, [&](const Coord& offset) { return !model.cells.contains(c + offset); });
    });
  }

  // With a second grid that holds a box and some scattered cells.
  void combine(unsigned choice) {
    const Coord factors = random_cells<rank>(random, {Coord::all(1), Coord::all(4)}, 1)[0];
    sp::Box<rank> domain = grid.domain();
    if (choice == 3) domain = {domain.lo * factors, domain.hi * factors};
    if (choice == 4)
      domain = {floor_div(domain.lo, factors), floor_div(domain.hi - Coord::all(1), factors) + Coord::all(1)};
    const Other other("other", domain.lo, domain.hi);
    const Coord corner = random_cells(random, domain, 1)[0];
    const sp::Box<rank> box = intersection(domain, {corner - Coord::all(9), corner + Coord::all(9)});
    auto cells = random_cells(random, domain, 30);
    activate(other, cells);
    sp::activate(other, box);
    for (const Coord& c : cells_of(box)) cells.push_back(c);
    const std::set<Coord> set(cells.begin(), cells.end());

    if (choice == 0) sp::activate(grid, other);
    if (choice == 1) sp::intersect(grid, other);
    if (choice == 2) sp::subtract(grid, other);
    if (choice == 3) sp::coarsen(grid, other, factors);
    if (choice == 4) sp::refine(grid, other, factors);
    if (choice == 1 || choice == 2)
      return model.remove_if([&](const Coord& c, int /*value*/) { return set.contains(c) == (choice == 2); });
    for (const Coord& c : set) {
      if (choice != 4) add(choice == 0 ? c : floor_div(c, factors));
      if (choice != 4) continue;
      for (const Coord& part : cells_of<rank>({c * factors, c * factors + factors})) add(part);
    }
  }

  void run() {
    const auto everywhere = cells_of(grid.domain());
    for (int round = 0; round < 35 && !testing::Test::HasFailure(); ++round) {
      const auto choice = static_cast<unsigned>(round < 7 ? round * 3 % 7 : static_cast<int>(random() % 7));
      SCOPED_TRACE("round " + std::to_string(round) + ", operation " + std::to_string(choice));
      choice == 5 ? dilate() : choice == 6 ? erode() : combine(choice);
      ASSERT_EQ(sorted(visits(grid)), model.active(grid.domain()));
      std::vector<int> expected;
      for (const Coord& c : everywhere) expected.push_back(model.value(c));
      ASSERT_EQ(read(x, everywhere), expected);
    }
  }
};

template <class Grid, class Other, class Shape>
void compare_with_sets(const typename Grid::Box& domain, const typename Grid::Coord& unit) {
  TopologyCheck<Grid, Other, Shape>{Grid("grid", domain.lo, domain.hi), {domain, unit}}.run();
}

TEST_F(Property, TopologyOnEqualBricks) {
  compare_with_sets<GridOf<MainSpace, P<>, B<8, 8, 8>>, GridOf<MainSpace, sp::Hash<>, B<8, 8, 8>>, sp::Cube<1>>(
      {{-11, -9, -3}, {9, 10, 18}}, {1, 1, 1});
}

TEST_F(Property, TopologyWithARimWiderThanABrick) {
  compare_with_sets<GridOf<MainSpace, sp::Hash<>, sp::ColumnMajor<B<3, 29>>>, GridOf<MainSpace, P<>, B<4, 4>>,
                    sp::Star<4>>({{-40, -31}, {23, 40}}, {1, 1});
}

TEST_F(Property, TopologyOnDenseLeavesWithALopsidedShape) {
  compare_with_sets<GridOf<MainSpace, B<>, D<2, 3>>, GridOf<MainSpace, P<>, B<4, 4>>, sp::Window<-1, 2>>(
      {{-31, -20}, {24, 31}}, {2, 3});
}

}  // namespace test

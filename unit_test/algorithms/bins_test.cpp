// Bins, scatter and gather against loops over a std::map.
#include "support/grids.hpp"

#include <cmath>
#include <map>

namespace test {

SPACE_SUITE(Particles);

// It has only +=, and is too large for an atomic.
struct Tally {
  int64_t count = 0;
  int64_t sum = 0;

  SPOROS_FUNCTION Tally& operator+=(const Tally& other) {
    count += other.count;
    sum += other.sum;
    return *this;
  }
  bool operator==(const Tally&) const = default;
};

template <class T>
SPOROS_FUNCTION T share(int id, int offset) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<T>(id % 13 + offset);
  } else {
    return T{1, static_cast<decltype(+T{}.sum)>(id + offset)};
  }
}

template <class T>
SPOROS_FUNCTION int64_t digest(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<int64_t>(value);
  } else {
    return value.count + value.sum;
  }
}

// `activates_exactly` is false below a Dense leaf, which activates more than the footprints.
template <class T, class Shape, class Grid>
void expect_transfers_match(const Grid& grid, const Coords<Grid>& cells, bool activates_exactly = true) {
  using Space = typename Grid::execution_space;
  using Field = sp::SparseView<T, Grid>;
  const auto offsets = offsets_of<Shape, Grid::rank>();
  std::map<typename Grid::Coord, T> sums;
  for (size_t p = 0; p < cells.size(); ++p) {
    for (size_t k = 0; k < offsets.size(); ++k)
      sums[cells[p] + offsets[k]] += share<T>(static_cast<int>(p), static_cast<int>(k));
  }

  const auto taps = to_view<Space>(offsets);
  const auto home = to_view<Space>(cells);
  const sp::View<int* [2], Space> ids("ids", cells.size());
  sp::parallel_for(range(grid, cells.size()), SPOROS_LAMBDA(int p) { ids(p, 1) = p; });
  const Field field("field", grid);
  const sp::Bins<Grid, Shape> bins("bins", grid);
  bins.assign(std::ssize(cells), SPOROS_LAMBDA(int p) { return home(p); });
  bins.reorder(home, ids);
  sp::scatter(
      "scatter", bins, field, SPOROS_LAMBDA(int p, sp::Tile<Field, Shape> tile) {
        for (int k = 0; k < taps.extent_int(0) && tile.coord() == home(p); ++k) tile(taps(k)) += share<T>(ids(p, 1), k);
      });

  Coords<Grid> touched;
  std::vector<T> expected;
  for (const auto& [c, sum] : sums) {
    touched.push_back(c);
    expected.push_back(sum);
  }
  EXPECT_TRUE(read(field, touched) == expected);
  if (activates_exactly) {
    EXPECT_EQ(sorted(visits(grid)), touched);
  }

  const sp::View<int64_t*, Space> gathered("gathered", cells.size());
  sp::gather(
      "gather", sp::BinPolicy<sp::Bins<Grid, Shape>, sp::LaunchBounds<64>>(bins).block_dim(50), field,
      SPOROS_LAMBDA(int p, sp::Stencil<Field, Shape> u) {
        for (int k = 0; k < taps.extent_int(0); ++k) gathered(ids(p, 1)) += (k + 1) * digest(u(taps(k)));
      });
  std::vector<int64_t> weighted(cells.size());
  for (size_t p = 0; p < cells.size(); ++p) {
    for (size_t k = 0; k < offsets.size(); ++k)
      weighted[p] += static_cast<int64_t>(k + 1) * digest(sums[cells[p] + offsets[k]]);
  }
  EXPECT_EQ(to_vector(gathered), weighted);
}

SPACE_TEST(Particles, CubicFootprintsInCrowdedAndLonelyBlocks) {
  std::mt19937 random(1);
  auto cells = random_cells<3>(random, {{0, 0, 0}, {4, 4, 8}}, 4500);
  for (const auto& c : random_cells<3>(random, {{-29, -29, -29}, {29, 29, 29}}, 300)) cells.push_back(c);
  expect_transfers_match<float, sp::Cube<1>>(GridOf<Space, P<>, B<4, 4, 8>>("grid", {-30, -30, -30}, {30, 30, 30}),
                                             cells);
}

using Footprints = OnSpace<MainSpace>;

TEST_F(Footprints, WiderThanABlockWithAStruct) {
  std::mt19937 random(2);
  using Grid = GridOf<MainSpace, sp::Hash<>, sp::ColumnMajor<B<3, 2>>>;
  expect_transfers_match<Tally, sp::Star<4>>(Grid("grid"), random_cells<2>(random, {{-40, -40}, {40, 40}}, 500));
}

TEST_F(Footprints, LopsidedInOneDimension) {
  std::mt19937 random(3);
  using Grid = GridOf<MainSpace, P<>, B<3>, D<100>>;
  expect_transfers_match<int, sp::Window<-1, 2>>(Grid("grid", -5000, 5000), random_cells<1>(random, {-4999, 4998}, 300),
                                                 false);
}

template <class Grid>
static void expect_two_views_in_one_pass(const Grid& grid) {
  using Pair = sp::Vec<float, 2>;
  using Counts = sp::SparseView<char, Grid>;
  using Pairs = sp::SparseView<Pair, Grid>;
  using Around = sp::Cube<1>;
  const Counts counts("counts", grid);
  const Pairs pairs("pairs", grid);
  const sp::View<Pair*, MainSpace> gathered("gathered", 20);
  const sp::Bins<Grid> bins("bins", grid);
  bins.assign(20, SPOROS_LAMBDA(int p) { return sp::Coord(p - 10, 3); });
  sp::scatter(
      "scatter", bins, counts, pairs,
      SPOROS_LAMBDA(int p, sp::Tile<Counts, Around> count, sp::Tile<Pairs, Around> pair) {
        count(0, 0) += 1;
        count(-1, 0) += 2;
        pair(0, 1) += {p, 1};
      });
  sp::gather(
      "gather", bins, pairs, counts,
      SPOROS_LAMBDA(int p, sp::Stencil<Pairs, Around> pair, sp::Stencil<Counts, Around> count) {
        gathered(p) = pair(0, 1) * count(0, 0);
      });
  const auto found = to_vector(gathered);
  for (size_t p = 0; p < found.size(); ++p) EXPECT_TRUE(found[p] == (Pair{p, 1} * (p < 19 ? 3 : 1))) << p;
}

TEST_F(Footprints, TakeSeveralViews) { expect_two_views_in_one_pass(GridOf<MainSpace, sp::Hash<>, B<4, 4>>("grid")); }

SPACE_TEST(Particles, MisuseThrows) {
  using Grid = GridOf<Space, P<>, B<4, 4>>;
  using Field = sp::SparseView<sp::Vec<float, 2>, Grid>;
  const Grid grid("grid", {16, 16});
  const Field field("field", grid, {1, 1});
  const sp::Bins<Grid> bins("bins", grid);
  const auto add = SPOROS_LAMBDA(int, sp::Tile<Field, sp::Cube<1>> tile) { tile(1, 0) -= {1, 2}; };
  const auto diagonal = SPOROS_LAMBDA(int p) { return sp::Coord(p + 1, 1); };
  const auto scatter = [&] { sp::scatter("add", bins, field, add); };

  EXPECT_TRUE(throws<sp::LaunchError>(scatter, {"'bins'", "assign"}));
  EXPECT_TRUE(throws<sp::DomainError>([&] { bins.assign(15, diagonal); }, {"'grid'", "particle 14", "(15, 1)"}));
  EXPECT_TRUE(throws<sp::LaunchError>(scatter, {"assign"}));
  bins.assign(0, diagonal);
  scatter();
  bins.assign(14, diagonal);
  scatter();
  EXPECT_TRUE((read(field, {{15, 1}, {15, 2}}) == std::vector<sp::Vec<float, 2>>{{0, -1}, {1, 1}}));
  EXPECT_TRUE(
      throws<sp::DomainError>([&] { bins.reorder(sp::View<int*, Space>("short", 13)); }, {"'short'", "13", "14"}));
  grid.clear();
  EXPECT_TRUE(throws<sp::LaunchError>(scatter, {"lost or moved"}));

  const auto one_is_lost = SPOROS_LAMBDA(int p) { return sp::floor_coord(sp::Vec<float, 2>{p == 70 ? NAN : 5, 5}); };
  EXPECT_TRUE(throws<sp::DomainError>([&] { bins.assign(99, one_is_lost); }, {"particle 70", "NaN"}));

  const sp::Bins<Grid, sp::Window<0, 1>> corners("corners", grid);
  corners.assign(14, diagonal);
  const auto behind = SPOROS_LAMBDA(int, sp::Tile<Field, sp::Window<0, 1>> tile) { tile(-1, 0) += {1, 1}; };
  EXPECT_TRUE(fails_check<Space>([&] { sp::scatter("behind", corners, field, behind); }, "outside the footprint"));
}

SPACE_TEST(Particles, BinsThrowOnceOthersHaveRenumberedTheirParticles) {
  using Grid = GridOf<Space, P<>, B<4, 4>>;
  using Field = sp::SparseView<int, Grid>;
  std::mt19937 random(3);
  const Grid grid("grid", {64, 64});
  const Field field("field", grid);
  const auto ions = to_view<Space>(random_cells<2>(random, {{1, 1}, {63, 63}}, 500));
  const auto electrons = to_view<Space>(random_cells<2>(random, {{1, 1}, {63, 63}}, 500));
  const auto ion_cell = SPOROS_LAMBDA(int p) { return ions(p); };
  const auto* ion_data = ions.data();
  const auto count = SPOROS_LAMBDA(int, sp::Tile<Field, sp::Cube<1>> tile) { tile(0, 0) += 1; };
  const auto look = SPOROS_LAMBDA(int, sp::Stencil<Field, sp::Cube<1>>){};

  const sp::Bins<Grid> first("first", Grid("coarse", {64, 64}));
  const sp::Bins<Grid> second("second", grid);
  const sp::Bins<Grid> by_pointer("by pointer", grid);
  const sp::Bins<Grid> other_species("other species", grid);
  first.assign(500, ion_cell);
  second.assign(400, ion_cell);
  by_pointer.assign(500, SPOROS_LAMBDA(int p) { return ion_data[p]; });
  other_species.assign(500, SPOROS_LAMBDA(int p) { return electrons(p); });
  first.reorder(ions);

  EXPECT_TRUE(throws<sp::LaunchError>([&] { sp::scatter("count", second, field, count); }, {"'second'", "'first'"}));
  EXPECT_TRUE(throws<sp::LaunchError>([&] { sp::gather("look", second, field, look); }, {"renumbered"}));
  EXPECT_TRUE(throws<sp::LaunchError>([&] { second.reorder(ions); }, {"renumbered"}));
  EXPECT_TRUE(throws<sp::LaunchError>([&] { sp::gather("look", by_pointer, field, look); }, {"renumbered"}));
  sp::scatter("count", other_species, field, count);
  second.assign(400, ion_cell);
  sp::scatter("count", second, field, count);
  EXPECT_EQ(sp::sum(field), 900);
}

}  // namespace test

#include <sporos/kokkos_kernels.hpp>

#include "interop/kokkos/suite.hpp"

#include <map>

namespace test {
namespace {

KOKKOS_SUITE(Assemble);

template <class Space, class Scalar = double, class Ordinal = int, class Offset = size_t>
using Crs = KokkosSparse::CrsMatrix<Scalar, Ordinal, typename Space::device_type, void, Offset>;

// Unsymmetric, so that a transposed or shifted entry shows.
struct ByOffset {
  template <int R>
  SPOROS_FUNCTION int operator()(const sp::Coord<R>& offset) const {
    return mark(offset);
  }
};

struct ByCell {
  template <class Cell, int R, class Stencil>
  SPOROS_FUNCTION int operator()(const Cell& c, const sp::Coord<R>& offset, const Stencil& k) const {
    return mark(c.coord()) - 2 * k(offset);
  }
};

// Compares each row with a search of the cells, where expected(from, to) is the entry that joins two.
template <class Shape, class Matrix, class Grid, class Expected>
void expect_rows(const Matrix& matrix, const Grid& grid, const Expected& expected) {
  const Coords<Grid> cells = to_vector(sp::active_coords(grid));
  std::map<typename Grid::Coord, int64_t> row_of;
  for (size_t row = 0; row < cells.size(); ++row) row_of[cells[row]] = static_cast<int64_t>(row);
  ASSERT_TRUE(std::cmp_equal(matrix.numRows(), cells.size()) && matrix.numCols() == matrix.numRows());

  const auto row_map = on_host(matrix.graph.row_map);
  const auto columns = on_host(matrix.graph.entries);
  const auto values = on_host(matrix.values);
  ASSERT_TRUE(row_map(0) == 0 && row_map(cells.size()) == matrix.nnz());
  for (size_t row = 0; row < cells.size(); ++row) {
    std::vector<std::pair<int64_t, double>> wanted, found;
    for (const auto& offset : offsets_of<Shape, Grid::rank>()) {
      const auto other = row_of.find(cells[row] + offset);
      if (other != row_of.end()) wanted.emplace_back(other->second, expected(cells[row], other->first));
    }
    for (auto n = row_map(row); n < row_map(row + 1); ++n) found.emplace_back(columns(n), values(n));
    ASSERT_EQ(found, sorted(wanted)) << "at " << cells[row];
  }
}

template <class Matrix, class Shape, class Grid>
void expect_random_region(const Grid& grid, const typename Grid::Box& box, int count) {
  std::mt19937 random(6);
  const sp::SparseView<int, Grid> k("k", grid);
  activate(grid, random_cells(random, box, count));
  write_marks(k, to_vector(sp::active_coords(grid)));
  const auto matrix = sp::assemble<Matrix>("A", sp::Numbering(grid), Shape{}, ByCell{}, sp::stencil<Shape>(k));
  expect_rows<Shape>(matrix, grid, [](const auto& from, const auto& to) { return mark(from) - 2 * mark(to); });
}

template <class Space>
using Plane = GridOf<Space, P<>, B<4, 4>>;

SPACE_TEST(Assemble, GivesSortedRowsOnAnyRegion) {
  const GridOf<Space, sp::Hash<>, B<4, 4, 4>> hashed("hashed");
  expect_random_region<Crs<Space>, sp::Star<1>>(hashed, {{-9, -9, -9}, {9, 9, 9}}, 5000);

  // Its blocks are cut by the domain, and its taps come in no order.
  const GridOf<Space, P<>, sp::ColumnMajor<D<3, 5>>> dense("dense", {-20, -21}, {22, 23});
  expect_random_region<Crs<Space, float, int64_t, int>, sp::Window<-1, 2>>(dense, dense.domain(), 100);
}

SPACE_TEST(Assemble, TakesConstantWeightsAndAnEmptyGrid) {
  const Plane<Space> grid("plane", {-9, -9}, {9, 9});
  for (const int side : {0, 1, 7}) {
    sp::activate(grid, {{-side, 0}, {0, side}});
    const auto matrix = sp::assemble<Crs<Space>>("A", sp::Numbering(grid), sp::Star<1>{}, ByOffset{});
    expect_rows<sp::Star<1>>(matrix, grid, [](const auto& from, const auto& to) { return mark(to - from); });
  }
}

// A line of n cells has 3n - 2 entries.
SPACE_TEST(Assemble, FillsItsIntegerTypesToTheBrimAndNoFurther) {
  const Plane<Space> grid("plane", {1, 40000});
  const auto line = [&](int cells) {
    sp::activate(grid, {{0, 0}, {1, cells}});
    return sp::assemble<Crs<Space, double, int16_t, uint16_t>>("narrow", sp::Numbering(grid), sp::Star<1>{},
                                                               ByOffset{});
  };
  line(21844);
  activate(grid, {{0, 30000}, {0, 30001}, {0, 30005}});
  const auto full = line(21844);
  EXPECT_EQ(full.nnz(), 65535);
  expect_rows<sp::Star<1>>(full, grid, [](const auto& from, const auto& to) { return mark(to - from); });

  activate(grid, {{0, 30010}});
  EXPECT_TRUE(throws<sp::CapacityError>([&] { line(21844); }, {"narrow", "65536 entries", "offset type", "65535"}));
  EXPECT_TRUE(throws<sp::CapacityError>([&] { line(32768); }, {"narrow", "32768 rows", "ordinal type", "32767"}));
}

SPACE_TEST(Assemble, MovesVectorsBothWays) {
  const Plane<Space> grid("plane", {-9, -9}, {9, 9});
  const sp::SparseView<double, Plane<Space>> x("x", grid), y("y", grid);
  std::mt19937 random(7);
  write_marks(x, random_cells(random, grid.domain(), 100));
  const sp::Numbering numbering(grid);
  const Kokkos::View<double* [2], Kokkos::LayoutRight, Space> pair("pair", numbering.size());
  const auto column = Kokkos::subview(pair, Kokkos::ALL, 1);

  sp::pack(column, x, numbering);
  int wrong = 0;
  Kokkos::parallel_reduce(
      Kokkos::RangePolicy<Space>(0, numbering.size()),
      KOKKOS_LAMBDA(int row, int& count) { count += pair(row, 0) != 0 || pair(row, 1) != x(numbering.cell(row)); },
      wrong);
  EXPECT_EQ(wrong, 0);
  sp::unpack(y, column, numbering);
  EXPECT_EQ(to_vector(sp::pack(y)), to_vector(sp::pack(x)));
}

SPACE_TEST(Assemble, RefusesRowsThatAreNotTheViews) {
  const Plane<Space> grid("plane", {9, 9}), twin("twin", {9, 9});
  const sp::SparseView<double, Plane<Space>> x("x", grid), stranger("stranger", twin);
  activate(grid, {{1, 1}, {5, 5}});
  activate(twin, {{1, 1}, {5, 6}});
  const sp::Numbering numbering(grid);
  const Kokkos::View<double*, Space> two("two", 2), three("three", 3);
  EXPECT_TRUE(throws<sp::DomainError>([&] { sp::pack(three, x, numbering); }, {"three", "3", "2"}));
  EXPECT_TRUE(throws<sp::Error>([&] { sp::pack(two, stranger, numbering); }, {"stranger"}));

  grid.clear();
  activate(grid, {{2, 2}, {6, 6}});
  EXPECT_TRUE(throws<sp::Error>([&] { sp::unpack(x, two, numbering); }, {"update()"}));
  EXPECT_TRUE(
      throws<sp::Error>([&] { sp::assemble<Crs<Space>>("A", numbering, sp::Star<1>{}, ByOffset{}); }, {"update()"}));
}

}  // namespace
}  // namespace test

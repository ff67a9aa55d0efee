// Stencils give what plain reads give.
#include "support/grids.hpp"

namespace test {

SPACE_SUITE(Stencils);

// Two of every three cells around the origin, where eight blocks meet.
template <class Grid>
sp::SparseView<int, Grid> patchy_field(const Grid& grid) {
  const sp::SparseView<int, Grid> x("x", grid, -1);
  auto cells = cells_of<3>({{-5, -4, -6}, {4, 5, 3}});
  std::erase_if(cells, [](const auto& c) { return mark(c) % 3 == 0; });
  write_marks(x, cells);
  return x;
}

template <class Grid>
struct CountWrongTaps {
  using Field = sp::SparseView<int, Grid>;
  Grid grid;
  Field x;

  template <class Shape>
  SPOROS_FUNCTION int wrong(const sp::Coord<3>& c, const sp::Stencil<Field, Shape>& u,
                            const sp::Coord<3>& offset) const {
    return u(offset) != x(c + offset) || u.active(offset) != grid.is_active(c + offset) ? 1 : 0;
  }

  SPOROS_FUNCTION void operator()(typename Grid::Cell cell, sp::Stencil<Field, sp::Star<1>> near,
                                  sp::Stencil<Field, sp::Star<3>> far, sp::Stencil<Field, sp::Cube<1>> cube, int& cells,
                                  int& errors) const {
    ++cells;
    for (int n = 0; n < 27; ++n) errors += wrong(cell.coord(), cube, {n / 9 - 1, n / 3 % 3 - 1, n % 3 - 1});
    for (int n = 0; n < 21; ++n) {
      sp::Coord<3> offset;
      offset[n / 7] = n % 7 - 3;
      errors += wrong(cell.coord(), far, offset);
      offset[n / 7] /= 3;
      errors += wrong(cell.coord(), near, offset);
    }
  }
};

template <int Side>
void expect_taps_equal_reads() {
  using Grid = GridOf<MainSpace, P<>, B<Side, Side, Side>>;
  const Grid grid("grid", {-5, -20, -20}, {20, 5, 20});
  const auto x = patchy_field(grid);
  int cells = 0;
  int errors = 0;
  const auto policy = sp::ActivePolicy(grid)
                          .with(sp::stencil<sp::Star<1>>(x), sp::stencil<sp::Star<3>>(x))
                          .with(sp::stencil<sp::Cube<1>>(x));
  sp::parallel_reduce(policy, CountWrongTaps<Grid>{grid, x}, cells, errors);
  EXPECT_EQ(cells, grid.active_count());
  EXPECT_EQ(errors, 0) << "with leaves of " << Side;
}

using Taps = OnSpace<MainSpace>;
TEST_F(Taps, EqualPlainReadsWhateverTheLeaf) {
  expect_taps_equal_reads<2>();
  expect_taps_equal_reads<3>();
  expect_taps_equal_reads<4>();
  expect_taps_equal_reads<8>();
}

// Thin, partly filled and full bricks each take their own path through a loop.
SPACE_TEST(Stencils, ALoopWritesEachActiveCellOnceWhateverTheFill) {
  using Grid = GridOf<Space, P<>, B<8, 8, 8>>;
  using Field = sp::SparseView<float, Grid>;
  for (const int percent : {3, 20, 70, 100}) {
    const Grid grid("grid", {16, 16, 16});
    const Field x("x", grid, 1);
    const Field y("y", grid);
    sp::parallel_activate(
        grid, 4096, SPOROS_LAMBDA(int n) {
          if (n * n % 4099 % 100 < percent) grid.activate(n / 256, n / 16 % 16, n % 16);
        });
    sp::parallel_for(
        sp::ActivePolicy(grid).with(sp::stencil<sp::Star<1>>(x)),
        SPOROS_LAMBDA(typename Grid::Cell c, sp::Stencil<Field, sp::Star<1>> u) { y(c) += u(-1, 0, 0) + u(0, 0, 1); });
    int wrong = 0;
    sp::parallel_reduce(
        sp::RangePolicy<Space>(0, 4096),
        SPOROS_LAMBDA(int n, int& errors) {
          const sp::Coord<3> c(n / 256, n / 16 % 16, n % 16);
          errors += y(c) != (grid.is_active(c) ? 2.0f : 0.0f) ? 1 : 0;
        },
        wrong);
    EXPECT_GT(grid.active_count(), 0);
    EXPECT_EQ(wrong, 0) << "at " << percent << " %";
  }
}

SPACE_TEST(Stencils, ARedBlackSweepMayWriteItsOwnSource) {
  using Grid = GridOf<Space, P<>, B<8, 8>>;
  using Field = sp::SparseView<int, Grid>;
  const Grid grid("grid", {40, 40});
  const Field x("x", grid);
  const auto cells = cells_of<2>({{3, 3}, {37, 35}});
  write_marks(x, cells);
  sp::parallel_for(
      sp::ActivePolicy(grid).with(sp::stencil<sp::Star<1>>(x)),
      SPOROS_LAMBDA(typename Grid::Cell c, sp::Stencil<Field, sp::Star<1>> u) {
        if ((c.coord()[0] + c.coord()[1]) % 2 == 0) x(c) = u(1, 0) + u(0, -1);
      });
  const auto old = [](sp::Coord<2> c) { return sp::Box<2>{{3, 3}, {37, 35}}.contains(c) ? mark(c) : 0; };
  std::vector<int> expected;
  for (const auto& [i, j] : cells)
    expected.push_back((i + j) % 2 == 0 ? old({i + 1, j}) + old({i, j - 1}) : old({i, j}));
  EXPECT_EQ(read(x, cells), expected);
}

struct Large {
  double values[12];
};

// Its tile is beyond a device's shared memory, and beyond what the host keeps on the stack.
SPACE_TEST(Stencils, WorkOnLargeStructs) {
  using Grid = GridOf<Space, P<>, B<8, 8, 8>>;
  using Field = sp::SparseView<Large, Grid>;
  const Grid grid("grid", {32, 16, 16});
  const Field x("x", grid, Large{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5}});
  activate(grid, cells_of<3>({{6, 7, 7}, {18, 9, 9}}));
  sp::parallel_for(sp::ActivePolicy(grid), SPOROS_LAMBDA(typename Grid::Cell c) { x(c).values[11] = 1; });
  double sum = 0;
  sp::parallel_reduce(
      sp::ActivePolicy(grid).with(sp::stencil<sp::Window<0, 1>>(x)),
      SPOROS_LAMBDA(typename Grid::Cell, sp::Stencil<Field, sp::Window<0, 1>> u, double& s) {
        s += u(1, 1, 1).values[11];
      },
      sum);
  EXPECT_EQ(sum, 11 * 1 + (48 - 11) * 5);
}

}  // namespace test

// Conway's Game of Life on an unbounded plane. The active cells are the live ones.
#include <sporos/sporos.hpp>

#include <cstdio>

namespace sp = sporos;

using Grid = sp::SparseGrid<sp::Tree<sp::Hash<>, sp::Bitmasked<8, 8>>>;
using Field = sp::SparseView<int, Grid>;
using Neighbours = sp::Cube<1>;

// Every cell that could be born is activated, and those that are dead in the next generation are removed.
void advance(const Grid& grid, const Field& alive) {
  sp::dilate(grid, Neighbours{});
  sp::deactivate_if(
      "die", sp::ActivePolicy(grid).with(sp::stencil<Neighbours>(alive)),
      SPOROS_LAMBDA(Grid::Cell, sp::Stencil<Field, Neighbours> u) {
        const int around = u(-1, -1) + u(-1, 0) + u(-1, 1) + u(0, -1) + u(0, 1) + u(1, -1) + u(1, 0) + u(1, 1);
        return around != 3 && around + u(0, 0) != 3;
      });
  sp::fill(alive, 1);
}

int main() try {
  const Grid grid("plane");
  const Field alive("alive", grid);
  // The R-pentomino, a row at a time.
  sp::activate(grid, {{0, 1}, {1, 3}});
  sp::activate(grid, {{1, 0}, {2, 2}});
  sp::activate(grid, {{2, 1}, {3, 2}});
  sp::fill(alive, 1);

  std::puts("generation  cells  blocks  extent");
  for (int generation = 1; generation <= 1103; ++generation) {
    advance(grid, alive);
    if (generation % 200 != 0 && generation != 1103) continue;
    const auto [rows, columns] = grid.bounding_box().hi - grid.bounding_box().lo;
    std::printf("%10d %6ld %7ld  %d x %d\n", generation, grid.active_count(), grid.block_count(), rows, columns);
  }
  // It is known to settle then, with 116 cells.
  return grid.active_count() == 116 ? 0 : 1;
} catch (const sp::Error& error) {
  std::fprintf(stderr, "game_of_life: %s\n", error.what());
  return 1;
}

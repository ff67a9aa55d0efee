// What the tests of distributed grids share. They use EXPECT, since a rank that returned early would be out of step.
#pragma once

#include <sporos/mpi.hpp>

#include "support/grids.hpp"

#include <map>

namespace test {

template <class... Levels>
using Spread = sp::DistributedGrid<sp::Tree<Levels...>>;

inline int my_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int rank_count() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

inline bool is_last_rank() { return my_rank() == rank_count() - 1; }

template <class T>
std::vector<T> my_share(const std::vector<T>& all) {
  std::vector<T> share;
  for (int n = my_rank(); n < std::ssize(all); n += rank_count()) share.push_back(all[static_cast<size_t>(n)]);
  return share;
}

// The cells that a loop visits on this rank, with their values.
template <class T, class Grid>
std::map<typename Grid::Coord, T> contents(const sp::SparseView<T, Grid>& view) {
  const Coords<Grid> cells = [&] {
    using Record = Record<typename Grid::execution_space, typename Grid::Coord>;
    const Record record{decltype(Record::seen)("seen", view.grid().active_count())};
    sp::parallel_for("record", sp::ActivePolicy(view.grid()), record);
    return record.items();
  }();
  const std::vector<T> values = read(view, cells);
  std::map<typename Grid::Coord, T> all;
  for (size_t n = 0; n < cells.size(); ++n) EXPECT_TRUE(all.emplace(cells[n], values[n]).second) << cells[n];
  return all;
}

// Whether each rank has exactly its part of the view that one process has all of.
template <class View, class Whole>
testing::AssertionResult matches(const View& view, const Whole& whole) {
  auto expected = contents(whole);
  const auto grid = view.grid();
  std::erase_if(expected, [&](const auto& cell) { return grid.owner(cell.first) != grid.comm_rank(); });
  const auto found = contents(view);
  if (found == expected) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << view.label() << "' differs on rank " << my_rank() << ", which has "
                                     << found.size() << " cells and should have " << expected.size();
}

// As SPACE_TEST, on the build's default space.
#define RANKS_TEST(Suite, Name)              \
  void test##Suite##Name();                  \
  TEST(Suite, Name) { test##Suite##Name(); } \
  void test##Suite##Name()

}  // namespace test

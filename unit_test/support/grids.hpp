// Kernels that drive a grid from host data, so that a test reads the same on every back end.
#pragma once

#include <sporos/sporos.hpp>

#include "spaces.hpp"

#include <algorithm>
#include <ostream>
#include <random>

namespace sporos {

template <int R>
std::ostream& operator<<(std::ostream& out, const Coord<R>& c) {
  for (int axis = 0; axis < R; ++axis) out << (axis == 0 ? "(" : ", ") << c[axis];
  return out << ")";
}

template <int R>
std::ostream& operator<<(std::ostream& out, const Box<R>& box) {
  return out << box.lo << " to " << box.hi;
}

}  // namespace sporos

namespace test {

template <int... E>
using P = sp::Pointer<E...>;
template <int... E>
using B = sp::Bitmasked<E...>;
template <int... E>
using D = sp::Dense<E...>;

template <class Space, class... Levels>
using GridOf = sp::SparseGrid<sp::Tree<Levels...>, Space>;

template <class Grid>
using Coords = std::vector<typename Grid::Coord>;

template <class Grid>
auto range(const Grid& grid, size_t count) {
  return sp::RangePolicy(grid.space(), 0, count);
}

template <int R>
std::vector<sp::Coord<R>> cells_of(const sp::Box<R>& box) {
  std::vector<sp::Coord<R>> cells;
  for (sp::Coord<R> c = box.lo; !box.empty() && c[0] < box.hi[0];) {
    cells.push_back(c);
    int axis = R - 1;
    for (; ++c[axis] == box.hi[axis] && axis > 0; --axis) c[axis] = box.lo[axis];
  }
  return cells;
}

template <class Shape, int R>
std::vector<sp::Coord<R>> offsets_of() {
  auto offsets = cells_of<R>({sp::Coord<R>::all(Shape::lo), sp::Coord<R>::all(Shape::hi + 1)});
  std::erase_if(offsets, [](const auto& offset) { return !sp::detail::in_shape<Shape>(offset); });
  return offsets;
}

template <int R>
std::vector<sp::Coord<R>> random_cells(std::mt19937& random, const sp::Box<R>& box, int count) {
  std::vector<sp::Coord<R>> cells(static_cast<size_t>(count));
  for (auto& c : cells) {
    for (int axis = 0; axis < R; ++axis)
      c[axis] = std::uniform_int_distribution(box.lo[axis], box.hi[axis] - 1)(random);
  }
  return cells;
}

// A number that differs from cell to cell, from 0 to 9972.
template <int R>
SPOROS_FUNCTION int mark(const sp::Coord<R>& c) {
  unsigned hash = 1;
  for (int axis = 0; axis < R; ++axis) hash = (hash + static_cast<unsigned>(c[axis])) * 2654435761U;
  return static_cast<int>((hash >> 8) % 9973);
}

template <class T>
std::vector<T> sorted(std::vector<T> values) {
  std::sort(values.begin(), values.end());
  return values;
}

template <class Grid>
static void activate_cells(const Grid& grid, const Coords<Grid>& cells) {
  const auto list = to_view<typename Grid::execution_space>(cells);
  sp::parallel_activate("activate", grid, range(grid, cells.size()), SPOROS_LAMBDA(int i) { grid.activate(list(i)); });
}

// An object, so that argument-dependent lookup does not bring in sporos::activate.
inline constexpr auto activate = []<class Grid>(const Grid& grid, const Coords<Grid>& cells) {
  activate_cells(grid, cells);
};

// Activates the cells, and sets each to its mark plus `shift`.
template <class T, class Grid>
static void write_marks(const sp::SparseView<T, Grid>& view, Coords<Grid> cells, int shift = 0) {
  std::sort(cells.begin(), cells.end());
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  const Grid grid = view.grid();
  const auto list = to_view<typename Grid::execution_space>(cells);
  sp::parallel_activate(
      "write", grid, range(grid, cells.size()),
      SPOROS_LAMBDA(int i) { view(grid.activate(list(i))) = static_cast<T>(mark(list(i)) + shift); });
}

template <class T, class Grid>
static std::vector<T> read(const sp::SparseView<T, Grid>& view, const Coords<Grid>& cells) {
  const auto list = to_view<typename Grid::execution_space>(cells);
  const sp::View<T*, typename Grid::execution_space> values("values", cells.size());
  sp::parallel_for("read", range(view.grid(), cells.size()), SPOROS_LAMBDA(int i) { values(i) = view(list(i)); });
  return to_vector(values);
}

template <class Space, class T>
struct Record {
  sp::View<T*, Space> seen;
  sp::View<int, Space> count{"count"};

  SPOROS_FUNCTION void operator()(const T& item) const {
    const int position = sp::atomic_fetch_add(&count(), 1);
    if (position < seen.extent_int(0)) seen(position) = item;
  }
  template <class Tree>
  SPOROS_FUNCTION void operator()(const sp::Cell<Tree>& cell) const {
    (*this)(cell.coord());
  }

  std::vector<T> items() const {
    int total = 0;
    sp::deep_copy(total, count);
    std::vector<T> all = to_vector(seen);
    all.resize(static_cast<size_t>(total));
    return all;
  }
};

// What a parallel_for gets, in the order of its calls: coordinates, or with AtLevel boxes.
template <class Grid, class... Traits>
auto visits(const sp::ActivePolicy<Grid, Traits...>& policy, int64_t most = 1000) {
  using T =
      std::conditional_t<sp::ActivePolicy<Grid, Traits...>::gives_boxes, typename Grid::Box, typename Grid::Coord>;
  const Record<typename Grid::execution_space, T> record{sp::View<T*, typename Grid::execution_space>("seen", most)};
  sp::parallel_for("record", policy, record);
  return record.items();
}

template <class Tree, class Space>
auto visits(const sp::SparseGrid<Tree, Space>& grid) {
  return visits(sp::ActivePolicy(grid), grid.active_count() + 100);
}

template <class Grid>
static void remove(const Grid& grid, const typename Grid::Box& box) {
  sp::deactivate_if(
      "remove", sp::ActivePolicy(grid), SPOROS_LAMBDA(typename Grid::Cell c) { return box.contains(c.coord()); });
}

// The build's most parallel space, for tests that are slow to compile.
using MainSpace = sp::DefaultExecutionSpace;

}  // namespace test

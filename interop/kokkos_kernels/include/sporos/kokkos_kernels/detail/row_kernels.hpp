// The kernels that turn a stencil into compressed rows. They see the rows' numbers as a view whose background is -1,
// so a Stencil of that view gives a cell's columns.
#pragma once

#include <sporos/algorithms/transfer/numbering.hpp>
#include <sporos/containers/traversal/shapes.hpp>
#include <sporos/containers/traversal/stencil.hpp>

namespace sporos::detail {

template <class Rows>
struct WriteRows {
  Rows rows;
  Numbering<typename Rows::grid_type> numbering;

  SPOROS_INLINE void operator()(const typename Rows::grid_type::Cell& cell) const {
    rows(cell) = static_cast<typename Rows::value_type>(numbering.row(cell));
  }
};

template <class Rows, class Shape, class Offset>
struct CountEntries {
  using Grid = typename Rows::grid_type;

  Offset* lengths;
  bool taps_may_meet;  // Around a short periodic axis.

  SPOROS_INLINE void operator()(const typename Grid::Cell& /*cell*/, const Stencil<Rows, Shape>& columns,
                                int64_t& entries) const {
    int length = 0;
    Taps<Shape, Grid::rank>::for_each([&](const typename Grid::Coord& offset)
                                          SPOROS_ALWAYS_INLINE { length += columns(offset) >= 0 ? 1 : 0; });
    for (int tap = 1; taps_may_meet && tap < Taps<Shape, Grid::rank>::count; ++tap) {
      const auto column_of = [&](int n) { return columns(Taps<Shape, Grid::rank>::offset(n)); };
      int first = 0;
      while (column_of(first) != column_of(tap)) ++first;
      length -= first < tap && column_of(tap) >= 0 ? 1 : 0;
    }
    lengths[columns(typename Grid::Coord())] = static_cast<Offset>(length);
    entries += length;
  }
};

// In place, from the rows' lengths to where each begins.
template <class Offset>
struct FindRowStarts {
  Offset* row_map;
  int64_t rows;

  SPOROS_INLINE void operator()(int64_t row, int64_t& start, bool is_final) const {
    const int64_t length = row < rows ? static_cast<int64_t>(row_map[row]) : 0;
    if (is_final) row_map[row] = static_cast<Offset>(start);
    start += length;
  }
};

template <class Rows, class Shape, class Offset, class Scalar, class Weight>
struct FillRows {
  using Grid = typename Rows::grid_type;
  using Space = typename Grid::execution_space;
  using Point = typename Grid::Coord;
  using Ordinal = typename Rows::value_type;

  const Offset* row_map;
  Ordinal* all_columns;
  Scalar* all_values;
  Weight weight;

  template <class... Stencils>
  SPOROS_INLINE void operator()(const typename Grid::Cell& cell, const Stencil<Rows, Shape>& neighbours,
                                const Stencils&... stencils) const {
    const Offset start = row_map[neighbours(Point())];
    Ordinal* columns = all_columns + start;
    Scalar* values = all_values + start;
    int length = 0;
    Ordinal largest = -1;
    Taps<Shape, Grid::rank>::for_each([&](const Point& offset) SPOROS_ALWAYS_INLINE {
      const Ordinal column = neighbours(offset);
      if (column < 0) return;
      Scalar value{};
      if constexpr (std::is_invocable_v<const Weight&, Point>) {
        value = static_cast<Scalar>(call<Space>(weight, offset));
      } else {
        value = static_cast<Scalar>(call<Space>(weight, cell, offset, stencils...));
      }
      // An insertion sort: within a brick whose last axis is fastest, the taps come in order already.
      int place = length;
      if (column > largest) {
        largest = column;
      } else {
        while (place > 0 && columns[place - 1] > column) --place;
        if (place > 0 && columns[place - 1] == column) return void(values[place - 1] += value);
        for (int n = length; n > place; --n) {
          columns[n] = columns[n - 1];
          values[n] = values[n - 1];
        }
      }
      ++length;
      columns[place] = column;
      values[place] = value;
    });
  }
};

}  // namespace sporos::detail

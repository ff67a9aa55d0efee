// A stencil on a grid's active cells, as a KokkosSparse::CrsMatrix.
#pragma once

#include <sporos/kokkos/detail/native.hpp>
#include <sporos/kokkos_kernels/detail/row_kernels.hpp>

#include <KokkosSparse_CrsMatrix.hpp>

#include <limits>
#include <utility>

namespace sporos {
namespace detail {

template <class Integer>
void require_fits(const std::string& matrix, int64_t count, const char* of_what, const char* type) {
  constexpr Integer most = std::numeric_limits<Integer>::max();
  if (std::cmp_less_equal(count, most)) return;
  throw CapacityError("matrix '" + matrix + "' has " + std::to_string(count) + " " + of_what + ", but its " + type +
                      " holds at most " + std::to_string(most) + "; use a CrsMatrix with a wider one");
}

template <class Array>
auto uninitialised(const std::string& label, int64_t size) {
  return
      typename Array::non_const_type(Kokkos::view_alloc(label, Kokkos::WithoutInitializing), static_cast<size_t>(size));
}

}  // namespace detail

// Row numbering.row(cell) has an entry for each offset of the shape at which there is an active cell, in rising order
// of column. Its value is weight(offset), or weight(cell, offset, one Stencil for each stencil<Shape>(view) given).
// Waits for all earlier work, and for itself.
template <class Matrix, class Grid, class Shape, class Weight, class... Views, class... Shapes>
Matrix assemble(const std::string& label, const Numbering<Grid>& numbering, Shape /*shape*/, const Weight& weight,
                const detail::StencilSource<Views, Shapes>&... stencils) {
  using Scalar = typename Matrix::non_const_value_type;
  using Ordinal = typename Matrix::non_const_ordinal_type;
  using Offset = typename Matrix::non_const_size_type;
  using Rows = SparseView<Ordinal, Grid>;
  using Point = typename Grid::Coord;
  static_assert(std::same_as<detail::native<typename Matrix::memory_space>, typename Grid::memory_space>,
                "assemble needs a CrsMatrix in the grid's memory space");
  static_assert((sizeof...(Views) == 0 && std::is_invocable_r_v<Scalar, const Weight&, Point>) ||
                    std::is_invocable_r_v<Scalar, const Weight&, typename Grid::Cell, Point, Stencil<Views, Shapes>...>,
                "write a const weight as (Coord offset), or as (Cell c, Coord offset, one Stencil for each given), "
                "returning the entry's value");

  const Grid grid = numbering.grid();
  grid.sync();
  const int64_t size = numbering.size();
  detail::require_fits<Ordinal>(label, size, "rows", "ordinal type");
  const Rows rows("sporos::assemble::rows", grid, -1);
  parallel_for("sporos::assemble::number", ActivePolicy(grid), detail::WriteRows<Rows>{rows, numbering});
  const auto with_columns = ActivePolicy(grid).with(stencil<Shape>(rows));

  const auto row_map = detail::uninitialised<typename Matrix::row_map_type>(label + "_row_map", size + 1);
  const bool taps_may_meet = !Point::on_every_axis([&](int axis) {
    return !grid.periodic()[axis] || int64_t{grid.domain().hi[axis]} - grid.domain().lo[axis] > Shape::hi - Shape::lo;
  });
  int64_t entries = 0;
  parallel_reduce("sporos::assemble::count", with_columns,
                  detail::CountEntries<Rows, Shape, Offset>{row_map.data(), taps_may_meet}, entries);
  detail::require_fits<Offset>(label, entries, "entries", "offset type (size_type)");
  parallel_scan("sporos::assemble::row_map", RangePolicy(grid.space(), 0, size + 1),
                detail::FindRowStarts<Offset>{row_map.data(), size});

  const auto columns = detail::uninitialised<typename Matrix::index_type>(label + "_columns", entries);
  const auto values = detail::uninitialised<typename Matrix::values_type>(label + "_values", entries);
  parallel_for(
      "sporos::assemble::fill", with_columns.with(stencils...),
      detail::FillRows<Rows, Shape, Offset, Scalar, Weight>{row_map.data(), columns.data(), values.data(), weight});
  detail::wait(grid.space());
  return Matrix(label, static_cast<Ordinal>(size), static_cast<Ordinal>(size), static_cast<Offset>(entries), values,
                row_map, columns);
}

}  // namespace sporos

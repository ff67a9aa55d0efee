// Between a sparse view and a Kokkos vector in a Numbering's rows. Each waits for all earlier work, and for itself.
#pragma once

#include <sporos/algorithms/transfer/numbering.hpp>
#include <sporos/algorithms/transfer/pack.hpp>
#include <sporos/kokkos/views.hpp>

namespace sporos {
namespace detail {

// Throws unless the rows are still those of the view's cells, in list order.
template <class T, class Grid>
void require_rows_of(const SparseView<T, Grid>& view, const Numbering<Grid>& numbering, std::string_view call) {
  require_field_of(&numbering.grid().storage(), &view.storage(), call);
  numbering.size();
}

}  // namespace detail

// vector(numbering.row(cell)) = view(cell). The vector may be strided, and in any memory.
template <class... Vector, class T, class Grid>
void pack(const Kokkos::View<Vector...>& vector, const SparseView<T, Grid>& view, const Numbering<Grid>& numbering) {
  view.grid().sync();
  detail::require_rows_of(view, numbering, "sporos::pack");
  pack(as_sporos(vector), view);
}

// view(cell) = vector(numbering.row(cell)).
template <class T, class Grid, class... Vector>
void unpack(const SparseView<T, Grid>& view, const Kokkos::View<Vector...>& vector, const Numbering<Grid>& numbering) {
  view.grid().sync();
  detail::require_rows_of(view, numbering, "sporos::unpack");
  unpack(view, as_sporos(vector));
}

}  // namespace sporos

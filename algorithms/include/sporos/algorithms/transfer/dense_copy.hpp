// Copies between sparse and dense views, in any spaces. Each waits for all earlier work, and for itself.
#pragma once

#include <sporos/containers/traversal/row_loop.hpp>
#include <sporos/core/memory/copy.hpp>

namespace sporos {
namespace detail {

template <class Dense, class Sparse, bool ToDense>
struct CopyDense {
  using Grid = typename Sparse::grid_type;
  using T = typename Sparse::value_type;

  Dense dense;
  Sparse sparse;
  typename Grid::Coord origin;

  SPOROS_INLINE void operator()(const typename Grid::Cell& cell) const {
    auto& element = at(cell.coord(), std::make_integer_sequence<int, Grid::rank>{});
    if constexpr (ToDense) {
      copy_value<T>(element, sparse(cell));
    } else {
      copy_value<T>(sparse(cell), element);
    }
  }

  template <int... Axes>
  SPOROS_INLINE auto& at(const typename Grid::Coord& c, std::integer_sequence<int, Axes...> /*axes*/) const {
    return dense(int64_t{c[Axes]} - origin[Axes]...);
  }
};

template <class Dense, int R>
Box<R> box_of(const Dense& dense, const Coord<R>& origin) {
  return {origin, Coord<R>::from([&](int axis) { return origin[axis] + static_cast<int64_t>(dense.extent(axis)); })};
}

template <bool ToDense, class Dense, class T, class Grid>
void copy_dense(const Dense& dense, const SparseView<T, Grid>& sparse, const typename Grid::Coord& origin) {
  static_assert(Dense::rank() == Grid::rank && std::same_as<typename Dense::non_const_value_type, T>,
                "deep_copy needs views of the same rank and value type");
  const Grid grid = sparse.grid();
  if constexpr (SameMemory<Dense, Grid>) {
    grid.sync();
    if constexpr (ToDense) deep_copy(dense, sparse.background());
    // One loop for each image of the domain that the box overlaps.
    const Seams<Grid::rank> seams{grid.domain(), grid.periodic().axes()};
    const auto copy_piece = [&](const typename Grid::Box& piece, const typename Grid::Coord& shift) {
      parallel_for("sporos::deep_copy::dense",
                   ActivePolicy(grid).within({seams.shifted(piece.lo, shift), seams.shifted(piece.hi, shift)}),
                   CopyDense<Dense, SparseView<T, Grid>, ToDense>{dense, sparse, seams.shifted(origin, shift)});
    };
    seams.for_each_piece(box_of(dense, origin), Grid::Coord::all(INT32_MAX), copy_piece);
    wait(grid.space());
  } else {
    const auto staged = create_mirror(grid.space(), dense);
    if constexpr (!ToDense) deep_copy(staged, dense);
    copy_dense<ToDense>(staged, sparse, origin);
    if constexpr (ToDense) deep_copy(dense, staged);
  }
}

template <class Dense, class T, class Grid>
void require_dense_holds_cells(const Dense& dense, const SparseView<T, Grid>& sparse) {
  const auto box = box_of(dense, typename Grid::Coord());
  if (box.encloses(sparse.grid().domain())) return;
  const auto cells = sparse.grid().bounding_box();
  if (cells.empty() || box.encloses(cells)) return;
  throw DomainError("deep_copy: '" + dense.label() + "' covers " + to_string(box) + ", but the active cells of '" +
                    sparse.label() + "' span " + to_string(cells) + "; give an origin to copy a part");
}

}  // namespace detail

// to(i, j, k) = from(origin + {i, j, k}) for every element, so those at inactive cells get the background.
template <detail::DenseView To, class T, class Grid>
void deep_copy(const To& to, const SparseView<T, Grid>& from, const typename Grid::Coord& origin) {
  detail::copy_dense<true>(to, from, origin);
}

// Sets the active cells that `from` covers, with its first element at the origin. It activates nothing.
template <class T, class Grid, detail::DenseView From>
void deep_copy(const SparseView<T, Grid>& to, const From& from, const typename Grid::Coord& origin) {
  detail::copy_dense<false>(from, to, origin);
}

// With no origin, the dense view starts at 0 and must cover every active cell.
template <detail::DenseView To, class T, class Grid>
void deep_copy(const To& to, const SparseView<T, Grid>& from) {
  detail::require_dense_holds_cells(to, from);
  deep_copy(to, from, typename Grid::Coord());
}

template <class T, class Grid, detail::DenseView From>
void deep_copy(const SparseView<T, Grid>& to, const From& from) {
  detail::require_dense_holds_cells(from, to);
  deep_copy(to, from, typename Grid::Coord());
}

}  // namespace sporos

// Between a grid's active cells and flat arrays in list order.
#pragma once

#include <sporos/containers/traversal/row_loop.hpp>
#include <sporos/core/memory/copy.hpp>

namespace sporos {
namespace detail {

template <class Rows>
struct WriteCoords {
  Rows coords;

  template <class Brick>
  SPOROS_INLINE void operator()(const ListedCell<Brick>& cell) const {
    coords.data()[cell.row] = cell.coord();
  }
};

template <class T, class Rows>
struct PackValues {
  Rows rows;
  Prefetched<T> view;

  template <class Brick>
  SPOROS_INLINE void operator()(const ListedCell<Brick>& cell) const {
    copy_value<T>(rows(cell.row), view.data[cell.index]);
  }
};

template <class T, class Rows>
struct UnpackValues {
  Prefetched<T> view;
  Rows rows;

  template <class Brick>
  SPOROS_INLINE void operator()(const ListedCell<Brick>& cell) const {
    copy_value<T>(view.data[cell.index], rows(cell.row));
  }
};

template <class Rows, class T, class Grid>
void require_row_for_each_cell(const char* operation, const Rows& rows, const SparseView<T, Grid>& view) {
  static_assert(Rows::rank() == 1 && std::same_as<typename Rows::non_const_value_type, T>,
                "pack and unpack need a View of rank 1 with the sparse view's value type");
  const int64_t cells = view.grid().active_count();
  if (static_cast<int64_t>(rows.size()) == cells) return;
  throw DomainError(std::string(operation) + ": '" + rows.label() + "' has " + std::to_string(rows.size()) +
                    " elements, but '" + view.label() + "' has " + std::to_string(cells) + " active cells");
}

}  // namespace detail

template <class Tree, class Space>
View<Coord<Tree::rank>*, Space> active_coords(const SparseGrid<Tree, Space>& grid) {
  using Coords = View<Coord<Tree::rank>*, Space>;
  const Coords coords(grid.label() + "_coords", grid.active_count());
  detail::for_each_row("sporos::active_coords", grid, detail::WriteCoords<Coords>{coords});
  return coords;
}

// `out` has one element for each active cell, and may be in any space.
template <detail::DenseView Rows, class T, class Grid>
void pack(const Rows& out, const SparseView<T, Grid>& view) {
  static_assert(!std::is_const_v<typename Rows::value_type>, "pack cannot write to a View of const");
  detail::require_row_for_each_cell("pack", out, view);
  if constexpr (detail::SameMemory<Rows, Grid>) {
    detail::for_each_row("sporos::pack", view.grid(),
                         detail::PackValues<T, Rows>{out, {view.data(), view.shared_storage()}});
  } else {
    const View<T*, typename Grid::execution_space> staged("sporos::pack", out.size());
    pack(staged, view);
    deep_copy(out, staged);
  }
}

template <class T, class Grid>
View<T*, typename Grid::execution_space> pack(const SparseView<T, Grid>& view) {
  const View<T*, typename Grid::execution_space> out(view.label() + "_packed", view.grid().active_count());
  pack(out, view);
  return out;
}

// `packed` has one element for each active cell, and may be in any space.
template <class T, class Grid, detail::DenseView Rows>
void unpack(const SparseView<T, Grid>& view, const Rows& packed) {
  detail::require_row_for_each_cell("unpack", packed, view);
  if constexpr (detail::SameMemory<Rows, Grid>) {
    detail::for_each_row("sporos::unpack", view.grid(),
                         detail::UnpackValues<T, Rows>{{view.data(), view.shared_storage()}, packed});
  } else {
    unpack(view, create_mirror_view_and_copy(view.grid().space(), packed));
  }
}

}  // namespace sporos

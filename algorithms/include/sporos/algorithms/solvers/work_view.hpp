// A new view of zeros that an algorithm is about to update everywhere.
#pragma once

#include <sporos/containers/fields/packed_view.hpp>
#include <sporos/core/dispatch/parallel.hpp>

namespace sporos::detail {

template <class T, int Volume>
struct WriteEachPage {
  const ListEntry* bricks;
  T* values;

  SPOROS_INLINE void operator()(int64_t n) const {
    T* brick = values + int64_t{bricks[n].node} * Volume;
    for (int i = 0; i < Volume; i += ceil_div(4096, int{sizeof(T)})) brick[i] = {};
    brick[Volume - 1] = {};
  }
};

// A host page that is read before it is written faults twice, and the second fault interrupts every thread.
template <class T, class Grid>
SparseView<T, Grid> work_view(std::string_view label, const Grid& grid) {
  const SparseView<T, Grid> view(label, grid);
  using Space = typename Grid::execution_space;
  if constexpr (HostExecutionSpace<Space> && std::same_as<Grid, SparseGrid<typename Grid::tree_type, Space>>) {
    const List bricks = grid.storage().snapshot().bricks;
    parallel_for("sporos::write_pages", RangePolicy(grid.space(), 0, bricks.count),
                 WriteEachPage<T, BrickOf<typename Grid::tree_type>::volume()>{bricks.entries, view.data()});
  }
  return view;
}

template <class View>
View work_view_like(std::string_view label, const View& other) {
  if constexpr (is_packed<View>) {
    return View(label, other.grid());
  } else {
    return work_view<typename View::value_type>(label, other.grid());
  }
}

}  // namespace sporos::detail

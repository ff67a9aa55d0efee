// A vector field on the faces of cells, as in a MAC grid.
#pragma once

#include <sporos/containers/fields/packed_view.hpp>

namespace sporos {

template <class View>
struct Staggered {
  View view;
};

// Stands for a view whose component a lies on the cell's low face along axis a, half a cell below the cell's centre.
template <template <class, class> class View, class T, int N, class Grid>
SPOROS_INLINE Staggered<View<Vec<T, N>, Grid>> staggered(const View<Vec<T, N>, Grid>& view) {
  static_assert(N == Grid::rank, "a staggered view has one component for each axis");
  return {view};
}

}  // namespace sporos

// Any view, as the blocks that the compiled code takes.
#pragma once

#include <sporos/algorithms/transfer/sparse_copy.hpp>
#include <sporos/openvdb/detail/exchange.hpp>

namespace sporos::detail {

// Cells go by way of this grid where OpenVDB's leaves cannot be copied to or from their own.
using VdbStage = SparseGrid<Tree<Hash<>, Bitmasked<8, 8, 8>>, DefaultHostExecutionSpace>;

template <class T, class Grid>
auto with_vdb_bricks(const SparseView<T, Grid>& view) {
  if constexpr (SameMemory<Grid, HostSpace> && std::same_as<BrickOf<typename Grid::tree_type>, VdbBrick>) {
    return view;
  } else {
    SparseView<T, VdbStage> staged(view.label(), VdbStage("sporos::vdb::stage"), view.background());
    deep_copy(staged, view);
    return staged;
  }
}

// Returns f(VdbCells).
template <class T, class Grid, class Words, class F>
auto with_host_cells(const SparseView<T, Grid>& view, const Words& interior, double interior_value, const F& f) {
  const auto host = with_vdb_bricks(view);
  const auto words = create_mirror_view_and_copy(HostSpace(), interior);
  const Snapshot& cells = host.grid().storage().snapshot();
  return f(VdbCells{vdb_type<T>, &host.background(), cells.bricks, host.data(),
                    words.size() == 0 ? nullptr : words.data(), interior_value, view.grid().domain()});
}

}  // namespace sporos::detail

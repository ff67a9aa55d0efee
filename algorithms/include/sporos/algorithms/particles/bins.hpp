// Particles grouped by where they are, for scatter and gather.
#pragma once

#include <sporos/algorithms/particles/bin_kernels.hpp>
#include <sporos/containers/traversal/activation.hpp>

namespace sporos {

// Each particle has a cell, and touches the cells at the offsets of Footprint from it.
template <class Grid, class Footprint = Cube<1>>
class Bins {
  using Tree = typename Grid::tree_type;
  using Space = typename Grid::execution_space;

 public:
  using grid_type = Grid;
  using footprint = Footprint;

  Bins() = default;
  Bins(std::string_view label, const Grid& grid) : storage_(new detail::BinStorage(grid.shared_storage(), label)) {}

  // Bins particles 0 to count - 1 by cell_of(particle), which returns a Coord and must be safe to repeat, and activates
  // their footprints. Throws DomainError, which names the particle, if one reaches outside the domain.
  template <class CellOf>
  void assign(int64_t count, const CellOf& cell_of) const {
    using Index = detail::IndexFor<CellOf, 0, int64_t>;
    static_assert(std::is_invocable_r_v<typename Grid::Coord, const CellOf&, Index>,
                  "write Bins::assign's function as (int particle), returning the particle's cell as a Coord");
    detail::check_range<int64_t, Index>(label(), 0, count);
    const Grid grid = this->grid();
    const detail::SortArrays arrays = storage().start(count);
    using FindBricks = detail::FindBricks<Grid, Footprint, Index, CellOf>;
    parallel_activate(label() + "::find_blocks", grid, detail::ceil_div(count, FindBricks::batch),
                      FindBricks{detail::Activator<Tree>(grid.storage()), cell_of, arrays, count});
    const detail::BinTable& table = storage().make_bins(detail::Backend<Space>::Thresholds::unit_items);
    detail::activate_footprints(label(), grid, detail::BinAnchors<Tree, Footprint>{table},
                                storage().patches().start(table.bin_count));
    detail::finish_patches(grid, storage().patches(), table.bins, table.bin_count);
    detail::HeldViews read;
    read.add(cell_of);
    storage().finish(std::move(read));
  }

  // Renumbers the particles in the order of the bins, and moves their rows in these views to match. Pass every view
  // that is indexed by particle. Other Bins of these particles then throw until they are assigned again.
  template <detail::DenseView... Views>
  void reorder(const Views&... views) const {
    static_assert(((Views::rank() > 0 && !std::is_const_v<typename Views::value_type> &&
                    std::same_as<typename Views::memory_space, typename Grid::memory_space>) &&
                   ...) &&
                      sizeof...(Views) > 0,
                  "Bins::reorder takes writable Views in the grid's memory space, whose first index is the particle");
    const detail::StridedArray arrays[] = {detail::erase_type(views)...};
    storage().reorder(arrays);
  }

  int64_t size() const { return storage().size(); }
  size_t memory_bytes() const { return storage().bytes(); }
  Grid grid() const { return Grid(storage().grid()); }
  std::string label() const { return storage().label(); }

  // For the rest of the library.
  detail::BinStorage& storage() const { return detail::storage_of(storage_); }

 private:
  detail::Shared<detail::BinStorage> storage_;
};

// Stands in for the bins in scatter and gather, to give them traits or a block_dim.
template <class Bins, class... Traits>
class BinPolicy
    : public detail::PolicyBase<BinPolicy<Bins, Traits...>, typename Bins::grid_type::execution_space, Traits...> {
  static_assert(detail::common_traits<Traits...> == sizeof...(Traits) &&
                    detail::OnGridSpace<typename Bins::grid_type, Traits...>,
                "after the bins, BinPolicy takes LaunchBounds<T, B>, StaticBatchSize<B> and IndexType<I>");

 public:
  explicit BinPolicy(const Bins& binned) : BinPolicy::PolicyBase(binned.grid().space()), bins(binned) {}

  Bins bins;
};

}  // namespace sporos

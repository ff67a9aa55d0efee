// One field on a sparse grid.
#pragma once

#include <sporos/containers/sparse_grid.hpp>

namespace sporos {

template <class T, class Grid>
class SparseView {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                "a SparseView's values must be trivially copyable, and not const");
  using Tree = typename Grid::tree_type;

 public:
  using value_type = T;
  using grid_type = Grid;
  using execution_space = typename Grid::execution_space;
  using memory_space = typename Grid::memory_space;

  SparseView() = default;

  // Inactive cells read as the background, and a cell holds it when it becomes active.
  SparseView(std::string_view label, const Grid& grid, const T& background = T{})
      : tree_(grid.storage().arrays()),
        storage_(detail::FieldStorage::create(grid.shared_storage(), label, &background, sizeof(T))),
        data_(static_cast<T*>(storage_->data())) {}

  SPOROS_INLINE T& operator()(const typename Grid::Cell& cell) const {
    detail::require_accessible<execution_space>();
    return data_[cell.index(tree_.number)];
  }

  // Reads at any coordinate, and never activates. To write, use a Cell: x(grid.activate(i, j, k)) = value.
  SPOROS_INLINE const T& operator()(const typename Grid::Coord& c) const {
    detail::require_accessible<execution_space>();
    return data_[tree_.value_index(c)];
  }
  template <class... I>
    requires detail::CoordParts<Grid::rank, I...>
  SPOROS_INLINE const T& operator()(I... c) const {
    return (*this)(typename Grid::Coord(c...));
  }

  SPOROS_INLINE const T& background() const {
    SPOROS_ON_DEVICE(return data_[0];)
    SPOROS_ON_HOST(return *static_cast<const T*>(storage().background());)
  }

  Grid grid() const { return Grid(storage().grid()); }
  std::string label() const { return storage().label(); }

  // For the rest of the library.
  detail::FieldStorage& storage() const { return detail::storage_of(storage_); }
  SPOROS_INLINE T* data() const { return data_; }

 private:
  detail::Topology<Tree> tree_;
  detail::Shared<detail::FieldStorage> storage_;
  T* data_ = nullptr;
};

}  // namespace sporos

// One field on a sparse grid, that stores only its active cells.
#pragma once

#include <sporos/containers/fields/sparse_view.hpp>
#include <sporos/containers/storage/packed_storage.hpp>

namespace sporos {
namespace detail {

SPOROS_FUNCTION_OBJECT PackedHeader unassigned_packed_view{};

}  // namespace detail

// It reads by value, and is written by transform, fill and set. It follows the topology between kernels.
template <class T, class Grid>
class PackedView {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T> && !std::is_array_v<T>,
                "a PackedView's values must be trivially copyable, and neither const nor an array: use a Vec");
  using Tree = typename Grid::tree_type;
  static_assert(detail::is_local_grid<Grid>, "a PackedView needs a SparseGrid");

 public:
  using value_type = T;
  using grid_type = Grid;
  using execution_space = typename Grid::execution_space;
  using memory_space = typename Grid::memory_space;

  // It is const so that x(cell) = value, which would be lost, does not compile.
  using Copy = std::conditional_t<std::is_class_v<T> || std::is_union_v<T>, const T, T>;

  PackedView() = default;

  // Inactive cells read as the background, and a cell holds it when it becomes active.
  PackedView(std::string_view label, const Grid& grid, const T& background = T{})
      : tree_(grid.storage().arrays()),
        storage_(detail::PackedStorage::create(grid.shared_storage(), label, &background, sizeof(T),
                                               detail::Components<T>::count)),
        header_(static_cast<const detail::PackedHeader*>(storage_->header())) {}

  // A false cell reads as the background.
  SPOROS_INLINE Copy operator()(const typename Grid::Cell& cell) const {
    const Rows own = current();
    return own.get(cell ? own.row(index_of(cell)) : 0);
  }
  SPOROS_INLINE Copy operator()(const typename Grid::Coord& c) const {
    const Rows own = current();
    SPOROS_ON_HOST(if (header_->data_for_lookups == nullptr) detail::require_not_being_set(*header_, tree_.wrap(c));)
    return own.get(own.row(tree_.value_index(c)));
  }
  template <class... I>
    requires detail::CoordParts<Grid::rank, I...>
  SPOROS_INLINE Copy operator()(I... c) const {
    return (*this)(typename Grid::Coord(c...));
  }

  // What is written to a false cell is dropped. Throws Error for a cell that the same kernel activated.
  SPOROS_INLINE void set(const typename Grid::Cell& cell, const T& value) const {
    if (!cell) return;
    SPOROS_ON_HOST(if (current().row(index_of(cell)) == 0) storage().follow_or_throw();)
    const Rows own = current();
    const int64_t row = own.row(index_of(cell));
    detail::require(row != 0, "a cell of a packed view was set by the kernel that activated it");
    own.set(row, value);
  }

  SPOROS_INLINE T background() const {
    SPOROS_ON_DEVICE(return current().get(0);)
    SPOROS_ON_HOST(return *static_cast<const T*>(storage().background());)
  }

  Grid grid() const { return Grid(storage().grid()); }
  std::string label() const { return storage().label(); }
  // Its values, and its table of where they are.
  size_t memory_bytes() const { return rows(), storage().bytes(); }

  // For the rest of the library.
  using Rows = detail::PackedRows<T, detail::BrickOf<Tree>>;
  detail::PackedStorage& storage() const { return static_cast<detail::PackedStorage&>(detail::storage_of(storage_)); }
  // On the host, for a kernel that comes next.
  Rows rows() const {
    storage().follow();
    return Rows(storage().shown());
  }

 private:
  SPOROS_INLINE Rows current() const {
    detail::require_accessible<execution_space>();
    detail::require(header_->data != nullptr, "a view was used before anything was assigned to it");
    return Rows(*header_);
  }
  SPOROS_INLINE int64_t index_of(const typename Grid::Cell& cell) const {
    return cell.from() == detail::CellFrom::own_loop ? cell.unchecked_index() : cell.index(tree_.stamp);
  }

  detail::Topology<Tree> tree_;
  detail::Shared<detail::FieldStorage> storage_;
  const detail::PackedHeader* header_ = &detail::unassigned_packed_view;
};

// As for sparse views.
template <class T, class Grid>
void swap_values(const PackedView<T, Grid>& a, const PackedView<T, Grid>& b) {
  a.storage().swap_values(b.storage());
}

namespace detail {

template <class View>
inline constexpr bool is_packed = false;
template <class T, class Grid>
inline constexpr bool is_packed<PackedView<T, Grid>> = true;

// Either layout.
template <class View>
concept FieldView =
    is_packed<View> || std::same_as<View, SparseView<typename View::value_type, typename View::grid_type>>;

}  // namespace detail
}  // namespace sporos

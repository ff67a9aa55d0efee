// One field on a sparse grid.
#pragma once

#include <sporos/containers/fields/sparse_grid.hpp>
#include <sporos/core/dispatch/loops.hpp>

namespace sporos {
namespace detail {

SPOROS_FUNCTION_OBJECT FieldHeader unassigned_view{};

template <int R>
SPOROS_INLINE void require_not_being_set(const FieldHeader& header, const Coord<R>& c) {
  require(!to_rank<R>(header.being_set).contains(c),
          "transform's function looked up a cell of the view that it is setting, so the result would depend "
          "on the order: read that view only at the function's Cell, or set a second view and swap_values");
}

// Where a view's values are. The header always knows. Each host thread copies a functor as its kernel starts, so there
// the address that the copy saw is right too, and the compiler can keep that in a register.
template <class Space>
struct FieldValues {
  const FieldHeader* header = &unassigned_view;
  void* when_copied = nullptr;

  FieldValues() = default;
  SPOROS_INLINE explicit FieldValues(const FieldHeader* given) : header(given) {
    if constexpr (HostExecutionSpace<Space>) when_copied = header->data;
  }
  SPOROS_INLINE FieldValues(const FieldValues& other) : FieldValues(other.header) {
    SPOROS_ON_HOST(if (header == &unassigned_view) BorrowHandles::note_unassigned();)
  }
  SPOROS_INLINE FieldValues& operator=(FieldValues other) {
    header = other.header;
    when_copied = other.when_copied;
    return *this;
  }
  ~FieldValues() = default;
};

}  // namespace detail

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
        values_(storage_->header()) {}

  // A false cell reads as the background, and what is written to it is dropped.
  SPOROS_INLINE T& operator()(const typename Grid::Cell& cell) const {
    detail::require_accessible<execution_space>();
    if (cell.vouches_for(this)) return static_cast<T*>(values_.when_copied)[cell.unchecked_index()];
    T* values = cell.from() > detail::CellFrom::lookup ? data() : data_for_lookup(cell.coord());
    if (!cell) [[unlikely]] {
      return values_.header->spares.copy_of(*values);
    }
    require_assigned(values);
    return values[cell.index(tree_.stamp)];
  }

  // As a PackedView is written.
  SPOROS_INLINE void set(const typename Grid::Cell& cell, const T& value) const {
    detail::copy_value((*this)(cell), value);
  }

  // Reads at any coordinate, and never activates. To write, use a Cell: x(grid.activate(i, j, k)) = value.
  SPOROS_INLINE const T& operator()(const typename Grid::Coord& c) const {
    detail::require_accessible<execution_space>();
    return data_for_lookup(c)[tree_.value_index(c)];
  }
  template <class... I>
    requires detail::CoordParts<Grid::rank, I...>
  SPOROS_INLINE const T& operator()(I... c) const {
    return (*this)(typename Grid::Coord(c...));
  }

  SPOROS_INLINE const T& background() const {
    SPOROS_ON_DEVICE(return *data();)
    SPOROS_ON_HOST(return *static_cast<const T*>(storage().background());)
  }

  Grid grid() const { return Grid(storage().grid()); }
  std::string label() const { return storage().label(); }

  // For the rest of the library.
  detail::FieldStorage& storage() const { return detail::storage_of(storage_); }
  const detail::Shared<detail::FieldStorage>& shared_storage() const { return storage_; }
  // It changes at swap_values.
  SPOROS_INLINE T* data() const {
    if constexpr (!HostExecutionSpace<execution_space>) {
      SPOROS_ON_HOST(return static_cast<T*>(storage().data());)
    }
    return static_cast<T*>(detail::load_constant_address(&values_.header->data));
  }

 private:
  SPOROS_INLINE static void require_assigned([[maybe_unused]] const T* values) {
    SPOROS_ON_HOST(detail::require(values != nullptr, "a view was used before anything was assigned to it");)
  }

  SPOROS_INLINE T* data_for_lookup([[maybe_unused]] const typename Grid::Coord& c) const {
    if constexpr (HostExecutionSpace<execution_space>) {
      if (void* values = values_.header->data_for_lookups; values != nullptr) [[likely]] {
        return static_cast<T*>(values);
      }
      require_assigned(data());
      detail::require_not_being_set(*values_.header, tree_.wrap(c));
    }
    return data();
  }

  detail::Topology<Tree> tree_;
  detail::Shared<detail::FieldStorage> storage_;
  detail::FieldValues<execution_space> values_;
};

// Exchanges the values of two views of one grid in constant time, for every copy of the two handles. The labels stay.
// Throws Error if the backgrounds differ.
template <class T, class Grid>
void swap_values(const SparseView<T, Grid>& a, const SparseView<T, Grid>& b) {
  a.storage().swap_values(b.storage());
}

}  // namespace sporos

// Setting a view on its active cells.
#pragma once

#include <sporos/containers/traversal/packed_loop.hpp>
#include <sporos/containers/traversal/storage_order.hpp>

namespace sporos {
namespace detail {

template <class View, class Function>
struct Assign {
  using Grid = typename View::grid_type;
  using T = typename View::value_type;

  View out;
  Function function;

  template <class... Stencils>
  SPOROS_INLINE void operator()(const typename Grid::Cell& cell, const Stencils&... stencils) const {
    copy_value<T>(out(cell), call<typename Grid::execution_space>(function, cell, stencils...));
  }

  template <class... Stencils>
  SPOROS_INLINE void operator()(std::same_as<int> auto is_active, const typename Grid::Cell& cell,
                                const Stencils&... stencils) const {
    out(cell) = blend<T>(is_active, call<typename Grid::execution_space>(function, cell, stencils...), out(cell));
  }
};

// With `Padded`, the function may also run on inactive cells.
template <bool Padded, class Policy, class T, class Grid, class Function>
void assign(std::string_view label, const Policy& policy, const SparseView<T, Grid>& out, const Function& function) {
  require_field_of(&policy.grid().storage(), &out.storage(), label);
  if constexpr (Blendable<T>) {
    auto loop = policy.template loop<Function, Padded ? CellsAs::padded_cells : CellsAs::cells, T>(label);
    loop.results = {out.data(), out.shared_storage()};
    parallel_for(label, with_loop(policy, loop), function);
  } else {
    parallel_for(label, policy, Assign<SparseView<T, Grid>, Function>{out, function});
  }
}

template <bool Padded, class Policy, class T, class Grid, class Function>
void assign(std::string_view label, const Policy& policy, const PackedView<T, Grid>& out, const Function& function) {
  require_field_of(&policy.grid().storage(), &out.storage(), label);
  const auto cells = policy.template loop<Function>(label);
  parallel_for(label, with_loop(policy, PackedLoop<T, std::remove_const_t<decltype(cells)>>{cells, out.rows()}),
               function);
}

// The rows of a packed view's active cells.
template <class T, class Grid>
auto rows_of(const PackedView<T, Grid>& view) {
  view.storage().follow();
  return RangePolicy(view.grid().space(), 1, view.storage().rows() + 1);
}

template <class Rows, class T>
struct FillRowsWith {
  Rows rows;
  T value;

  SPOROS_INLINE void operator()(int64_t row) const { rows.set(row, value); }
};

// While it lives, a host kernel that looks up one of the view's cells in the box throws.
class BeingSet {
 public:
  BeingSet(FieldStorage& field, const Box<4>& box) {
    require_outside_kernel("transform");
    if (!field.grid()->space().on_host()) return;
    header_ = field.header();
    header_->being_set = box;
    header_->data_for_lookups = nullptr;
  }
  BeingSet(const BeingSet&) = delete;
  BeingSet& operator=(const BeingSet&) = delete;
  ~BeingSet() {
    if (header_ != nullptr) header_->data_for_lookups = header_->data;
  }

 private:
  FieldHeader* header_ = nullptr;
};

// The loop of CellsAs::padded_cells that is quickest for work which does not ask for coordinates.
template <class Grid>
auto pointwise_policy(std::string_view label, const Grid& grid) {
  const ActivePolicy policy(grid);
  if constexpr (GainsByStorageOrder<Grid>) {
    return with_loop(policy, StoredCells<typename Grid::tree_type>(grid.storage()));
  } else {
    return with_loop(policy, policy.template loop<void, CellsAs::padded_cells>(label));
  }
}

// For a pure function of the values at a cell.
template <class T, class Grid, class Function>
void assign_pointwise(std::string_view label, const SparseView<T, Grid>& out, const Function& function) {
  if constexpr (Blendable<T>) {
    parallel_for(label, pointwise_policy(label, out.grid()), Assign<SparseView<T, Grid>, Function>{out, function});
  } else {
    assign<false>(label, ActivePolicy(out.grid()), out, function);
  }
}

template <class T, class Grid, class Function>
void assign_pointwise(std::string_view label, const PackedView<T, Grid>& out, const Function& function) {
  assign<false>(label, ActivePolicy(out.grid()), out, function);
}

template <class T>
struct Constant {
  T value;

  template <class Cell>
  SPOROS_INLINE const T& operator()(const Cell& /*cell*/) const {
    return value;
  }
};

template <class View>
struct ValueOf {
  View view;

  SPOROS_INLINE decltype(auto) operator()(const typename View::grid_type::Cell& cell) const { return view(cell); }
};

}  // namespace detail

// out(cell) = f(cell, stencils...) on the policy's cells. f may read `out` only at its own cell.
template <class Grid, class... Traits, detail::FieldView View, class Function>
void transform(std::string_view label, const ActivePolicy<Grid, Traits...>& policy, const View& out,
               const Function& f) {
  static_assert(std::same_as<typename View::grid_type, Grid>, "transform sets a view of the policy's grid");
  static_assert(!ActivePolicy<Grid, Traits...>::gives_boxes, "transform sets cells, so it takes no AtLevel<L>");
  static_assert(detail::gives_value<Function, typename decltype(policy.template loop<Function>(label))::Arguments>,
                "write a const transform function as (Cell c, one Stencil for each in with()), returning the value");
  if (policy.has_stencil_of(out.storage())) {
    detail::throw_launch_error(label, "transform would set '" + out.label() +
                                          "' while it reads a stencil of it: set a second view, and swap_values");
  }
  if constexpr (detail::is_packed<View>) out.storage().follow();
  const detail::BeingSet guard(out.storage(), detail::to_rank<4>(policy.window()));
  detail::assign<ActivePolicy<Grid, Traits...>::has_whole_rows>(label, policy, out, f);
}

template <class Grid, class... Traits, detail::FieldView View, class Function>
void transform(const ActivePolicy<Grid, Traits...>& policy, const View& out, const Function& f) {
  transform("transform", policy, out, f);
}

// Sets every active cell.
template <class T, class Grid>
void fill(const SparseView<T, Grid>& view, const std::type_identity_t<T>& value) {
  detail::Constant<T> constant{};
  detail::copy_value(constant.value, value);
  detail::assign_pointwise("sporos::fill", view, constant);
}

template <class T, class Grid>
void fill(const PackedView<T, Grid>& view, const std::type_identity_t<T>& value) {
  parallel_for("sporos::fill", detail::rows_of(view),
               detail::FillRowsWith<decltype(view.rows()), T>{view.rows(), value});
}

}  // namespace sporos

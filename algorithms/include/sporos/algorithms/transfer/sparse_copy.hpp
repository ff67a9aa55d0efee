// Copies between sparse views, in any trees and spaces. Each waits for all earlier work, and for itself.
#pragma once

#include <sporos/algorithms/transfer/import_cells.hpp>
#include <sporos/algorithms/transfer/pack.hpp>
#include <sporos/algorithms/transfer/transform.hpp>

namespace sporos {
namespace detail {

template <class View>
struct CountValuesOutside {
  View view;
  typename View::grid_type::Box box;

  SPOROS_INLINE void operator()(const typename View::grid_type::Cell& cell, int64_t& count) const {
    // The first value of a view is in the shared empty block.
    count += box.contains(cell.coord()) || same_bytes(view(cell), view.data()[0]) ? 0 : 1;
  }
};

// Whether every active cell of `from` is in the domain of `to`. Throws if one that is not has a value to lose.
template <class To, class From>
bool check_cells_fit(const To& to, const From& from) {
  const auto domain = to.grid().domain();
  if (domain.encloses(from.grid().domain()) || domain.encloses(from.grid().bounding_box())) return true;
  int64_t lost = 0;
  parallel_reduce("sporos::deep_copy::check", ActivePolicy(from.grid()), CountValuesOutside<From>{from, domain}, lost);
  if (lost == 0) return false;
  throw DomainError("deep_copy: " + std::to_string(lost) + " values of '" + from.label() + "', whose cells span " +
                    to_string(from.grid().bounding_box()) + ", are outside the domain of '" + to.label() + "', " +
                    to_string(domain));
}

template <class Grid, class Item, class Space>
View<const Item*, Space> send_to(const Space& space, const Item* items, int64_t count) {
  return create_mirror_view_and_copy(space, View<const Item*, typename Grid::memory_space>(items, count));
}

}  // namespace detail

// Afterwards `to` reads as `from` does at every coordinate. Its grid gains the cells of `from` and loses none, so its
// other views read as before. Throws, with nothing changed, if the backgrounds differ or a value is outside the domain.
template <class T, class ToGrid, class U, class FromGrid>
void deep_copy(const SparseView<T, ToGrid>& to, const SparseView<U, FromGrid>& from) {
  static_assert(std::same_as<T, U> && ToGrid::rank == FromGrid::rank,
                "deep_copy needs views of the same rank and value type");
  using Brick = detail::BrickOf<typename FromGrid::tree_type>;
  if (!detail::same_bytes(to.background(), from.background())) {
    throw Error("deep_copy: '" + to.label() + "' and '" + from.label() +
                "' have different backgrounds, so their inactive cells cannot read the same");
  }
  from.grid().sync();
  to.grid().sync();
  const auto space = to.grid().space();
  if constexpr (std::same_as<ToGrid, FromGrid>) {
    if (to.grid() == from.grid()) {
      detail::assign_pointwise("sporos::deep_copy::values", to, detail::ValueOf<SparseView<T, ToGrid>>{from});
      return detail::wait(space);
    }
  }

  const bool all_fit = detail::check_cells_fit(to, from);
  const detail::Snapshot& cells = from.grid().storage().snapshot();
  // As late as can be, so that `to` keeps its values if memory runs out.
  const auto forget_values = [&to, has_values = to.grid().active_count() > 0] {
    if (has_values) fill(to, to.background());
  };
  if constexpr (detail::SameMemory<ToGrid, FromGrid>) {
    detail::import_cells<Brick>(to, detail::Imported<T, false>{cells.bricks, from.data()}, all_fit, forget_values);
  } else {
    const int64_t count = cells.bricks.count;
    const auto bricks = detail::send_to<FromGrid>(space, cells.bricks.entries, count);
    const auto masks = detail::send_to<FromGrid>(space, cells.bricks.masks, count * Brick::words());
    const auto values = create_mirror_view_and_copy(space, pack(from));
    detail::import_cells<Brick>(to, detail::Imported<T, true>{{{bricks.data(), count}, masks.data()}, values.data()},
                                all_fit, forget_values);
  }
  detail::wait(space);
}

// Kokkos's way to set every element, which here could mean the active cells or the background too.
template <class T, class Grid, std::convertible_to<T> Value>
  requires(!detail::DenseView<Value>)
void deep_copy(const SparseView<T, Grid>& /*to*/, const Value& /*value*/) {
  static_assert(sizeof(Value) == 0, "to set the active cells of a SparseView, write fill(view, value)");
}

// The view itself if it is already in that memory; otherwise a copy, on a new grid with the same tree and domain.
template <class Space, class T, class Grid>
auto create_mirror_view_and_copy([[maybe_unused]] const Space& space, const SparseView<T, Grid>& view) {
  if constexpr (detail::SameMemory<detail::native<Space>, Grid>) {
    detail::fence_devices();
    return view;
  } else {
    using Mirror = SparseGrid<typename Grid::tree_type, typename detail::native<Space>::execution_space>;
    typename Mirror::execution_space instance;
    if constexpr (ExecutionSpace<Space>) instance = space;
    const auto domain = view.grid().domain();
    const Mirror grid(instance, view.grid().label() + "_mirror", domain.lo, domain.hi, view.grid().periodic());
    SparseView<T, Mirror> mirror(view.label() + "_mirror", grid, view.background());
    deep_copy(mirror, view);
    return mirror;
  }
}

template <class T, class Grid>
auto create_mirror_view_and_copy(const SparseView<T, Grid>& view) {
  return create_mirror_view_and_copy(HostSpace(), view);
}

}  // namespace sporos

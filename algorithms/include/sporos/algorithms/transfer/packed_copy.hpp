// Copies to and from packed views. Between views of one grid they are direct; otherwise the values pass through a
// sparse view.
#pragma once

#include <sporos/algorithms/transfer/dense_copy.hpp>
#include <sporos/algorithms/transfer/sparse_copy.hpp>

namespace sporos {
namespace detail {

// A packed view's values in a new sparse view of its grid. Any other view is itself.
template <class View>
auto in_blocks(const View& view) {
  if constexpr (is_packed<View>) {
    SparseView<typename View::value_type, typename View::grid_type> copy(view.label(), view.grid(), view.background());
    assign<false>("sporos::unpack", ActivePolicy(view.grid()), copy, ValueOf<View>{view});
    return copy;
  } else {
    return view;
  }
}

// Calls f with the view in blocks, and keeps what it leaves there unless it throws.
template <class View, class F>
void change_in_blocks(const View& view, const F& f) {
  const auto copy = in_blocks(view);
  f(copy);
  if constexpr (is_packed<View>)
    assign_pointwise("sporos::pack", view, ValueOf<std::remove_const_t<decltype(copy)>>{copy});
}

}  // namespace detail

// As for sparse views.
template <class To, class From>
  requires((detail::is_packed<To> && (detail::FieldView<From> || detail::DenseView<From>)) ||
           (detail::is_packed<From> && (detail::FieldView<To> || detail::DenseView<To>)))
void deep_copy(const To& to, const From& from) {
  if constexpr (requires {
                  to.grid() == from.grid();
                  requires std::same_as<typename To::value_type, typename From::value_type>;
                }) {
    if (to.grid() == from.grid() && detail::same_bytes(to.background(), from.background())) {
      to.grid().sync();
      detail::assign<false>("sporos::deep_copy::values", ActivePolicy(to.grid()), to, detail::ValueOf<From>{from});
      return detail::wait(to.grid().space());
    }
  }
  detail::fence_devices();
  detail::change_in_blocks(to, [&](const auto& own) { deep_copy(own, detail::in_blocks(from)); });
  detail::fence_devices();
}

template <detail::DenseView To, class T, class Grid>
void deep_copy(const To& to, const PackedView<T, Grid>& from, const typename Grid::Coord& origin) {
  from.grid().sync();
  deep_copy(to, detail::in_blocks(from), origin);
}

template <class T, class Grid, detail::DenseView From>
void deep_copy(const PackedView<T, Grid>& to, const From& from, const typename Grid::Coord& origin) {
  to.grid().sync();
  detail::change_in_blocks(to, [&](const auto& own) { deep_copy(own, from, origin); });
  detail::wait(to.grid().space());
}

template <class Space, class T, class Grid>
auto create_mirror_view_and_copy(const Space& space, const PackedView<T, Grid>& view) {
  detail::fence_devices();
  if constexpr (detail::SameMemory<detail::native<Space>, Grid>) {
    return view;
  } else {
    const auto values = create_mirror_view_and_copy(space, detail::in_blocks(view));
    PackedView<T, decltype(values.grid())> mirror(values.label(), values.grid(), view.background());
    deep_copy(mirror, values);
    return mirror;
  }
}

template <class T, class Grid>
auto create_mirror_view_and_copy(const PackedView<T, Grid>& view) {
  return create_mirror_view_and_copy(HostSpace(), view);
}

template <detail::DenseView Rows, class T, class Grid>
void pack(const Rows& out, const PackedView<T, Grid>& view) {
  pack(out, detail::in_blocks(view));
}

template <class T, class Grid>
View<T*, typename Grid::execution_space> pack(const PackedView<T, Grid>& view) {
  return pack(detail::in_blocks(view));
}

template <class T, class Grid, detail::DenseView Rows>
void unpack(const PackedView<T, Grid>& view, const Rows& packed) {
  detail::change_in_blocks(view, [&](const auto& own) { unpack(own, packed); });
}

}  // namespace sporos

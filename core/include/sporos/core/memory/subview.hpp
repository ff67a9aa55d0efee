// A View of part of another.
#pragma once

#include <sporos/core/memory/view.hpp>

#include <type_traits>

namespace sporos {

struct ALL_t {
  SPOROS_INLINE constexpr ALL_t operator()() const { return {}; }
};
SPOROS_FUNCTION_OBJECT ALL_t ALL{};

namespace detail {

// Kokkos's rule. The slices, slowest axis first, are indices, then one range at most, then whole axes; or they keep
// the fastest axis and one other, which makes a matrix with gaps between its rows.
template <class... Slices>
constexpr bool slices_keep_layout(bool first_is_slowest) {
  constexpr int count = sizeof...(Slices);
  constexpr bool is_index[] = {Index<Slices>..., false};
  constexpr bool is_all[] = {std::is_same_v<Slices, ALL_t>..., false};
  constexpr int kept = (0 + ... + (Index<Slices> ? 0 : 1));
  if (kept == 2 && !is_index[first_is_slowest ? count - 1 : 0]) return true;
  bool kept_one = false;
  for (int n = 0; n < count; ++n) {
    const int axis = first_is_slowest ? n : count - 1 - n;
    if (kept_one && !is_all[axis]) return false;
    kept_one = kept_one || !is_index[axis];
  }
  return true;
}

}  // namespace detail

// Each slice is an index, which drops its axis, a pair {begin, end}, or ALL. The result shares the elements.
template <class Data, class... Properties, class... Slices>
SPOROS_FUNCTION auto subview(const View<Data, Properties...>& view, Slices... slices) {
  using Source = View<Data, Properties...>;
  using Layout = typename Source::array_layout;
  static_assert(sizeof...(Slices) == Source::rank(), "give subview one index, pair or ALL for each dimension");
  constexpr int rank = (0 + ... + (detail::Index<Slices> ? 0 : 1));
  constexpr bool keeps_layout = detail::slices_keep_layout<Slices...>(std::is_same_v<Layout, LayoutRight>);
  using Result = View<typename detail::WithPointers<typename Source::value_type, rank>::type,
                      std::conditional_t<keeps_layout, Layout, LayoutStride>,
                      typename detail::ViewProperties<Properties...>::space>;

  int64_t extents[rank + 1] = {};
  int64_t strides[rank + 1] = {};
  int64_t offset = 0;
  int axis = 0;
  int kept = 0;
  [[maybe_unused]] const auto take = [&]<class Slice>(const Slice& slice) {
    const auto extent = static_cast<int64_t>(view.extent(axis));
    const auto stride = static_cast<int64_t>(view.stride(axis++));
    int64_t begin = 0;
    int64_t end = extent;
    if constexpr (detail::Index<Slice>) {
      begin = static_cast<int64_t>(slice);
      end = begin + 1;
    } else {
      if constexpr (!std::is_same_v<Slice, ALL_t>) {
        begin = static_cast<int64_t>(slice.first);
        end = static_cast<int64_t>(slice.second);
      }
      extents[kept] = end - begin;
      strides[kept++] = stride;
    }
    detail::require(0 <= begin && begin <= end && end <= extent, "a subview reaches outside its View");
    offset += begin * stride;
  };
  (take(slices), ...);
  return detail::ViewAccess::part_of<Result>(view, offset, extents, strides);
}

}  // namespace sporos

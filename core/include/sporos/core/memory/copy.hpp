// Copies between views and spaces. With a space instance first, a copy is queued there; without, it waits for all
// earlier work and is complete when it returns.
#pragma once

#include <sporos/core/memory/view.hpp>

#include <string>
#include <type_traits>

namespace sporos {
namespace detail {

// A view with its type erased.
struct StridedArray {
  static constexpr int max_rank = 8;

  AnySpace space;
  std::string label;
  void* data = nullptr;
  size_t item_bytes = 0;
  int rank = 0;
  int64_t extents[max_rank] = {};
  int64_t strides[max_rank] = {};
};

template <DenseView V>
StridedArray erase_type(const V& view) {
  static_assert(V::rank() <= StridedArray::max_rank, "deep_copy takes views of up to 8 dimensions");
  StridedArray array{typename V::execution_space(), view.label(),
                     const_cast<typename V::non_const_value_type*>(view.data()), sizeof(*view.data()), V::rank()};
  for (int axis = 0; axis < V::rank(); ++axis) {
    array.extents[axis] = static_cast<int64_t>(view.extent(axis));
    array.strides[axis] = static_cast<int64_t>(view.stride(axis));
  }
  return array;
}

// `queue` is null for a blocking copy.
void copy_array(const AnySpace* queue, const StridedArray& to, const StridedArray& from);
void fill_array(const AnySpace* queue, const StridedArray& to, const void* value);

template <DenseView To, class From>
void copy_into(const AnySpace* queue, const To& to, const From& from) {
  using T = typename To::value_type;
  static_assert(!std::is_const_v<T>, "deep_copy cannot write to a View of const");
  if constexpr (DenseView<From>) {
    static_assert(To::rank() == From::rank() && std::is_same_v<T, typename From::non_const_value_type>,
                  "deep_copy needs views of the same rank and value type");
    copy_array(queue, erase_type(to), erase_type(from));
  } else {
    const T value = static_cast<T>(from);
    fill_array(queue, erase_type(to), &value);
  }
}

template <class A, class B>
concept SameMemory = std::same_as<typename A::memory_space, typename B::memory_space>;

template <class From, class To>
concept CopySource = DenseView<From> || std::is_convertible_v<From, typename To::value_type>;

}  // namespace detail

// `from` is a view of the same extents in any layout and space, or one value for every element.
template <detail::DenseView To, detail::CopySource<To> From>
void deep_copy(const To& to, const From& from) {
  detail::copy_into(nullptr, to, from);
}

template <ExecutionSpace Space, detail::DenseView To, detail::CopySource<To> From>
void deep_copy(const Space& space, const To& to, const From& from) {
  const detail::AnySpace queue = detail::native<Space>(space);
  detail::copy_into(&queue, to, from);
}

// Reads a view of rank 0.
template <detail::DenseView From>
  requires(From::rank() == 0)
void deep_copy(typename From::non_const_value_type& to, const From& from) {
  deep_copy(View<typename From::non_const_value_type, HostSpace>(&to), from);
}

template <ExecutionSpace Space, detail::DenseView From>
  requires(From::rank() == 0)
void deep_copy(const Space& space, typename From::non_const_value_type& to, const From& from) {
  deep_copy(space, View<typename From::non_const_value_type, HostSpace>(&to), from);
}

// A new view with the same extents and layout in `Space`.
template <class Space, detail::DenseView V>
auto create_mirror(const Space& /*space*/, const V& view) {
  using Host = typename V::HostMirror;
  using Mirror =
      View<typename Host::data_type, typename Host::array_layout, typename detail::native<Space>::memory_space>;
  return detail::ViewAccess::allocate_like<Mirror>(view, view.label() + "_mirror");
}

template <detail::DenseView V>
auto create_mirror(const V& view) {
  return create_mirror(HostSpace(), view);
}

// The view itself if it is already in that memory and can be written; otherwise a new one.
template <class Space, detail::DenseView V>
auto create_mirror_view(const Space& space, const V& view) {
  if constexpr (detail::SameMemory<detail::native<Space>, V> && !std::is_const_v<typename V::value_type>) {
    return view;
  } else {
    return create_mirror(space, view);
  }
}

template <detail::DenseView V>
auto create_mirror_view(const V& view) {
  return create_mirror_view(HostSpace(), view);
}

// The view itself if it is already in that memory; otherwise a copy.
template <class Space, detail::DenseView V>
auto create_mirror_view_and_copy([[maybe_unused]] const Space& space, const V& view) {
  if constexpr (detail::SameMemory<detail::native<Space>, V>) {
    detail::fence_devices();
    return view;
  } else {
    auto mirror = create_mirror(space, view);
    deep_copy(mirror, view);
    return mirror;
  }
}

template <detail::DenseView V>
auto create_mirror_view_and_copy(const V& view) {
  return create_mirror_view_and_copy(HostSpace(), view);
}

}  // namespace sporos

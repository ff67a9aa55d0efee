// The same elements as a View of the other library. Nothing is copied, and nothing waits.
#pragma once

#include <sporos/kokkos/detail/native.hpp>

namespace sporos {
namespace detail {

template <class KokkosView>
struct KokkosViewStorage final : ViewStorage {
  explicit KokkosViewStorage(const KokkosView& kept) : ViewStorage(Serial(), kept.label()), view(kept) {}
  long other_owners() const override { return view.use_count() - 1; }

  KokkosView view;
};

template <class Layout>
using KokkosLayout =
    std::conditional_t<std::is_same_v<Layout, LayoutStride>, Kokkos::LayoutStride,
                       std::conditional_t<std::is_same_v<Layout, LayoutLeft>, Kokkos::LayoutLeft, Kokkos::LayoutRight>>;

template <class Memory>
struct KokkosMemory {
  static_assert(std::is_same_v<Memory, HostSpace>, "as_kokkos needs a View in a memory space that this Kokkos has");
  using type = Kokkos::HostSpace;
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
struct KokkosMemory<CudaSpace> : std::type_identity<Kokkos::CudaSpace> {};
#endif

template <class Result, class Source>
Result unmanaged_like(const Source& view) {
  typename Result::array_layout layout;
  for (int axis = 0; axis < Source::rank(); ++axis) {
    layout.dimension[axis] = view.extent(axis);
    if constexpr (std::is_same_v<decltype(layout), Kokkos::LayoutStride>) layout.stride[axis] = view.stride(axis);
  }
  if constexpr (Source::rank() == 2 && Result::rank_dynamic == 2 &&
                !std::is_same_v<decltype(layout), Kokkos::LayoutStride>) {
    // Kokkos makes a matrix with gaps between its rows only as part of a wider one.
    constexpr int fastest = std::is_same_v<decltype(layout), Kokkos::LayoutLeft> ? 0 : 1;
    layout.dimension[fastest] = max(view.extent(fastest), view.stride(1 - fastest));
    return Kokkos::subview(Result(view.data(), layout), std::pair(size_t{0}, view.extent(0)),
                           std::pair(size_t{0}, view.extent(1)));
  } else {
    return Result(view.data(), layout);
  }
}

// A layout of one library cannot always express the gaps between the rows of the other's.
template <int Rank, class To, class From>
void require_same_strides(const char* call, const To& to, const From& from) {
  if constexpr (Rank > 0) {
    for (int axis = 0; axis < Rank && from.size() > 0; ++axis) {
      if (from.extent(axis) <= 1 || to.stride(axis) == from.stride(axis)) continue;
      throw Error(std::string(call) + ": '" + from.label() +
                  "' has gaps between its rows; assign it to a View with LayoutStride first");
    }
  }
}

}  // namespace detail

// The result shares the ownership, so it too must be gone before Kokkos::finalize.
template <class Data, class... Properties>
auto as_sporos(const Kokkos::View<Data, Properties...>& view) {
  using Source = Kokkos::View<Data, Properties...>;
  using Result =
      View<Data, detail::native<typename Source::array_layout>, detail::native<typename Source::memory_space>>;
  static_assert(!Source::memory_traits::is_atomic, "a View of Sporos is never atomic; use atomic_add and the like");
  int64_t extents[Result::rank() + 1] = {};
  int64_t strides[Result::rank() + 1] = {};
  if constexpr (Result::rank() > 0) {
    for (int axis = 0; axis < Result::rank(); ++axis) {
      extents[axis] = static_cast<int64_t>(view.extent(axis));
      strides[axis] = static_cast<int64_t>(view.stride(axis));
    }
  }
  const detail::Shared<detail::ViewStorage> owner(new detail::KokkosViewStorage<Source>(view));
  const auto result = detail::ViewAccess::make<Result>(view.data(), owner, extents, strides);
  detail::require_same_strides<Result::rank()>("as_sporos", result, view);
  return result;
}

// The result is unmanaged: keep a handle of `view` for as long as it is used.
template <class Data, class... Properties>
auto as_kokkos(const View<Data, Properties...>& view) {
  using Source = View<Data, Properties...>;
  using Result =
      Kokkos::View<Data, detail::KokkosLayout<typename Source::array_layout>,
                   typename detail::KokkosMemory<typename Source::memory_space>::type, Kokkos::MemoryUnmanaged>;
  const auto result = detail::unmanaged_like<Result>(view);
  detail::require_same_strides<Source::rank()>("as_kokkos", result, view);
  return result;
}

// Throws Error for the last handle of a View, whose elements are about to be freed.
template <class Data, class... Properties>
auto as_kokkos(const View<Data, Properties...>&& view) {
  if (view.use_count() == 1) {
    throw Error("as_kokkos: '" + view.label() + "' is a temporary that would take its elements with it; name it first");
  }
  return as_kokkos(view);
}

}  // namespace sporos

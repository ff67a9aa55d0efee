// How a View's indices map to memory, and what its template arguments mean.
#pragma once

#include <sporos/core/dispatch/spaces.hpp>

#include <type_traits>

namespace sporos {

// The last index is adjacent in memory.
struct LayoutRight {};
// The first index is adjacent in memory.
struct LayoutLeft {};
// Any strides. The other two allow only gaps between whole rows or columns.
struct LayoutStride {};

// Hints, and without effect. A View made from a pointer or from scratch never owns its memory.
enum MemoryTraitFlags : std::uint8_t { Unmanaged = 1, RandomAccess = 2, Restrict = 8, Aligned = 16 };
template <unsigned Flags>
struct MemoryTraits {
  static_assert((Flags & ~unsigned{Unmanaged | RandomAccess | Restrict | Aligned}) == 0,
                "a View of Sporos is never atomic; use atomic_add and the like. MemoryTraits takes Unmanaged, "
                "RandomAccess, Restrict and Aligned");
  static constexpr unsigned memory_flags = Flags;
};
using MemoryUnmanaged = MemoryTraits<Unmanaged>;

namespace detail {

template <class T>
concept Layout = std::is_same_v<T, LayoutRight> || std::is_same_v<T, LayoutLeft> || std::is_same_v<T, LayoutStride>;

template <class T>
concept MemoryTrait = requires { T::memory_flags; };

// Takes `float**[3]` apart: run-time extents come first, then fixed ones.
template <class T>
struct DataType {
  using value_type = T;
  using non_const = std::remove_const_t<T>;
  using with_const = const T;
  static constexpr int dynamic_rank = 0;
  static constexpr int rank = 0;
  static constexpr size_t fixed_extent(int /*axis*/) { return 0; }
};

template <class T>
struct DataType<T*> : DataType<T> {
  using non_const = typename DataType<T>::non_const*;
  using with_const = typename DataType<T>::with_const*;
  static constexpr int dynamic_rank = DataType<T>::dynamic_rank + 1;
  static constexpr int rank = DataType<T>::rank + 1;
};

template <class T, size_t N>
struct DataType<T[N]> : DataType<T> {
  using non_const = typename DataType<T>::non_const[N];
  using with_const = typename DataType<T>::with_const[N];
  static constexpr int rank = DataType<T>::rank + 1;
  static constexpr size_t fixed_extent(int axis) {
    constexpr int first = DataType<T>::dynamic_rank;
    return axis < first ? 0 : axis == first ? N : DataType<T>::fixed_extent(axis - 1);
  }
};

template <class T, int Rank>
struct WithPointers : WithPointers<T*, Rank - 1> {};

template <class T>
struct WithPointers<T, 0> {
  using type = T;
};

template <class... Properties>
struct ViewProperties {
  using space = DefaultExecutionSpace;
  using layout = void;
};

template <class Given, class... Rest>
struct ViewProperties<Given, Rest...> : ViewProperties<Rest...> {
  using First = native<Given>;
  static_assert(
      Layout<First> || MemoryTrait<First> || requires { typename First::memory_space; },
      "after its data type, a View takes a layout and a space, such as View<float**, LayoutLeft, Cuda>");
  using space = std::conditional_t<Layout<First> || MemoryTrait<First>, typename ViewProperties<Rest...>::space, First>;
  using layout = std::conditional_t<Layout<First>, First, typename ViewProperties<Rest...>::layout>;
};

// The instance that initialises and copies a view when the caller names none.
template <class Space>
struct ExecutionSpaceOf {
  using type = void;
};

template <class Space>
  requires requires { typename Space::execution_space; }
struct ExecutionSpaceOf<Space> {
  using type = typename Space::execution_space;
};

}  // namespace detail
}  // namespace sporos

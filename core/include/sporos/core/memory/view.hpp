// A reference-counted multidimensional array.
#pragma once

#include <sporos/core/dispatch/scratch.hpp>
#include <sporos/core/error.hpp>
#include <sporos/core/math/vec.hpp>
#include <sporos/core/memory/layout.hpp>
#include <sporos/core/memory/owners.hpp>
#include <sporos/core/memory/shared.hpp>

#include <concepts>
#include <string>
#include <string_view>

namespace sporos {
namespace detail {

struct ViewStorage : Counted {
  // For a derived class that keeps the elements alive in its own way.
  ViewStorage(AnySpace space, std::string label) : buffer(space, std::move(label)) {}
  // Throws for a negative extent or too little memory. Every item starts as the object at `value`.
  ViewStorage(AnySpace space, std::string_view label, const int64_t* extents, int rank, const void* value, size_t size);
  virtual long other_owners() const { return 0; }

  Buffer buffer;
};

struct ViewAccess;

template <class T>
concept Index = std::integral<T> || std::is_enum_v<T>;

}  // namespace detail

template <class Data, class... Properties>
class View {
  using Parts = detail::DataType<Data>;
  using Space = typename detail::ViewProperties<Properties...>::space;
  using GivenLayout = typename detail::ViewProperties<Properties...>::layout;
  static constexpr int Rank = Parts::rank;

  template <size_t Count>
  static constexpr bool enough_extents = Count == Parts::dynamic_rank || Count == Rank;

 public:
  using data_type = Data;
  using value_type = typename Parts::value_type;
  using non_const_value_type = std::remove_const_t<value_type>;
  using memory_space = typename Space::memory_space;
  using execution_space = typename detail::ExecutionSpaceOf<Space>::type;
  using array_layout = std::conditional_t<std::is_void_v<GivenLayout>, typename Space::array_layout, GivenLayout>;
  using size_type = size_t;
  using const_type = View<typename Parts::with_const, Properties...>;
  using non_const_type = View<typename Parts::non_const, Properties...>;
  using HostMirror = View<typename Parts::non_const, array_layout, HostSpace>;
  using host_mirror_type = HostMirror;
  // Both `View::rank` and `View::rank()` work.
  static constexpr std::integral_constant<int, Rank> rank{};

  static_assert(std::is_trivially_copyable_v<value_type>, "a View's elements must be trivially copyable");

  View() = default;

  // Allocates, with every element value-initialised.
  template <detail::Index... Extents>
    requires enough_extents<sizeof...(Extents)>
  explicit View(std::string_view label, Extents... extents) {
    set_shape(extents...);
    allocate(label);
  }

  // Refers to memory that the caller owns. (A string literal is a label, except for a view of const char.)
  template <std::convertible_to<value_type*> Pointer, detail::Index... Extents>
    requires enough_extents<sizeof...(Extents)>
  SPOROS_INLINE explicit View(Pointer data, Extents... extents) : data_(data) {
    detail::require(((static_cast<int64_t>(extents) >= 0) && ...), "a View was given a negative extent");
    set_shape(extents...);
  }

  template <detail::Index... Extents>
    requires enough_extents<sizeof...(Extents)>
  SPOROS_INLINE explicit View(const ScratchSpace& scratch, Extents... extents) {
    static_assert(alignof(value_type) <= ScratchSpace::alignment, "scratch is aligned to 16 bytes");
    set_shape(extents...);
    data_ = static_cast<value_type*>(scratch.get_shmem_aligned(size() * sizeof(value_type), alignof(value_type)));
  }

  // The scratch that a view of these extents takes.
  template <detail::Index... Extents>
  static size_t shmem_size(Extents... extents) {
    View shape;
    shape.set_shape(extents...);
    return detail::round_up(shape.size() * sizeof(value_type), ScratchSpace::alignment);
  }

  // Shares the elements of a view that differs in constness, in fixed extents, or in how its layout is named.
  template <class OtherData, class... Others, class Other = View<OtherData, Others...>>
    requires(Other::rank() == Rank && std::is_same_v<typename Other::memory_space, memory_space> &&
             std::is_convertible_v<typename Other::value_type (*)[], value_type (*)[]> &&
             (Rank <= 1 || std::is_same_v<typename Other::array_layout, array_layout> ||
              std::is_same_v<typename Other::array_layout, LayoutStride> || std::is_same_v<array_layout, LayoutStride>))
  SPOROS_INLINE View(const View<OtherData, Others...>& other) : data_(other.data_), storage_(other.storage_) {
    for (int axis = 0; axis < Rank; ++axis) {
      extents_[axis] = other.extents_[axis];
      detail::require(data_ == nullptr || extent(axis) == other.extent(axis),
                      "a View was assigned to one with other fixed extents");
    }
    set_strides();
    for (int axis = 0; axis < Rank && data_ != nullptr; ++axis) {
      // A View may have gaps between its rows in any layout.
      if constexpr (std::is_same_v<array_layout, LayoutStride> ||
                    std::is_same_v<array_layout, typename Other::array_layout>) {
        strides_[axis] = other.strides_[axis];
      }
      detail::require(extent(axis) <= 1 || size() == 0 || stride(axis) == other.stride(axis),
                      "a strided View was assigned to a contiguous one");
    }
  }

  template <detail::Index... Indices>
  SPOROS_INLINE value_type& operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank, "give a View one index for each of its dimensions");
    if constexpr (std::is_same_v<memory_space, CudaSpace>) {
      SPOROS_ON_HOST(
          detail::throw_error("host code used a View in CudaSpace; copy it with create_mirror_view_and_copy");)
    }
    return data_[offset(std::make_integer_sequence<int, Rank>{}, static_cast<int64_t>(indices)...)];
  }

  template <detail::Index I>
  SPOROS_INLINE value_type& operator[](I index) const {
    return (*this)(index);
  }

  SPOROS_INLINE size_t extent(int axis) const {
    if (axis >= Rank) return 1;
    return axis < Parts::dynamic_rank ? static_cast<size_t>(extents_[axis]) : Parts::fixed_extent(axis);
  }
  SPOROS_INLINE int extent_int(int axis) const { return static_cast<int>(extent(axis)); }

  // In elements. A constant wherever the layout and the fixed extents make it one.
  SPOROS_INLINE size_t stride(int axis) const {
    if (axis >= Rank) return stride_beyond_rank();
    if (std::is_same_v<array_layout, LayoutLeft> && axis == 0) return 1;
    if (std::is_same_v<array_layout, LayoutRight> && axis + 1 >= Parts::dynamic_rank) {
      size_t product = 1;
      for (int later = axis + 1; later < Rank; ++later) product *= Parts::fixed_extent(later);
      return product;
    }
    return static_cast<size_t>(strides_[axis]);
  }

  SPOROS_INLINE size_t size() const {
    size_t product = 1;
    for (int axis = 0; axis < Rank; ++axis) product *= extent(axis);
    return product;
  }

  // The number of elements from the first to the last, with the gaps.
  SPOROS_INLINE size_t span() const {
    size_t last = 0;
    for (int axis = 0; axis < Rank; ++axis) last += (extent(axis) - 1) * stride(axis);
    return size() == 0 ? 0 : last + 1;
  }
  SPOROS_INLINE bool span_is_contiguous() const { return span() == size(); }

  SPOROS_INLINE value_type* data() const { return data_; }
  SPOROS_INLINE bool is_allocated() const { return data_ != nullptr; }
  std::string label() const { return storage_ ? storage_->buffer.label() : std::string(); }
  long use_count() const { return storage_ ? storage_->use_count() + storage_->other_owners() : 0; }

  // Whether the two are the same elements in the same shape.
  template <class OtherData, class... Others>
    requires(View<OtherData, Others...>::rank() == Rank)
  SPOROS_INLINE bool operator==(const View<OtherData, Others...>& other) const {
    bool same = data_ == other.data_;
    for (int axis = 0; axis < Rank; ++axis) {
      same = same && extent(axis) == other.extent(axis) && (extent(axis) <= 1 || stride(axis) == other.stride(axis));
    }
    return same;
  }

 private:
  template <class, class...>
  friend class View;
  friend struct detail::ViewAccess;

  // As in Kokkos, where every View has further axes of extent 1.
  SPOROS_INLINE size_t stride_beyond_rank() const {
    if constexpr (std::is_same_v<array_layout, LayoutLeft> && Rank > 0) {
      return static_cast<size_t>(strides_[Rank - 1]) * extent(Rank - 1);
    } else {
      return std::is_same_v<array_layout, LayoutStride> ? 0 : 1;
    }
  }

  template <class... Extents>
  SPOROS_INLINE void set_shape(Extents... extents) {
    const int64_t given[] = {static_cast<int64_t>(extents)..., 0};
    for (int axis = 0; axis < Rank; ++axis) {
      const bool is_given = axis < static_cast<int>(sizeof...(Extents));
      extents_[axis] = is_given ? given[axis] : static_cast<int64_t>(Parts::fixed_extent(axis));
      detail::require(static_cast<size_t>(extents_[axis]) == extent(axis), "a View was given other fixed extents");
    }
    set_strides();
  }

  SPOROS_INLINE void set_strides() {
    size_t product = 1;
    for (int n = 0; n < Rank; ++n) {
      const int axis = std::is_same_v<array_layout, LayoutLeft> ? n : Rank - 1 - n;
      strides_[axis] = static_cast<int64_t>(product);
      product *= extent(axis);
    }
  }

  void allocate(std::string_view label) {
    const auto value = [] {
      if constexpr (std::is_default_constructible_v<non_const_value_type>) {
        return non_const_value_type();
      } else {
        return Vec<char, sizeof(value_type)>{};
      }
    }();
    storage_ = detail::Shared(new detail::ViewStorage(execution_space(), label, extents_, Rank, &value, sizeof(value)));
    data_ = storage_->buffer.template as<value_type>();
  }

  template <int... Axes, class... Indices>
  SPOROS_INLINE int64_t offset(std::integer_sequence<int, Axes...> /*axes*/, Indices... indices) const {
    if constexpr (detail::debug_checks) {
      detail::require(((static_cast<size_t>(indices) < extent(Axes)) && ...), "a View's index is out of bounds");
    }
    return (int64_t{0} + ... + (indices * static_cast<int64_t>(stride(Axes))));
  }

  value_type* data_ = nullptr;
  int64_t extents_[Rank > 0 ? Rank : 1] = {};
  int64_t strides_[Rank > 0 ? Rank : 1] = {};
  detail::Shared<detail::ViewStorage> storage_;
};

namespace detail {

template <class T>
inline constexpr bool is_view = false;
template <class Data, class... Properties>
inline constexpr bool is_view<View<Data, Properties...>> = true;

template <class T>
concept DenseView = is_view<std::remove_cvref_t<T>>;

// For the functions that build one view out of another.
struct ViewAccess {
  template <class Result, class Source>
  SPOROS_INLINE static Result part_of(const Source& source, int64_t offset, const int64_t* extents,
                                      const int64_t* strides) {
    return make<Result>(source.data_ + offset, source.storage_, extents, strides);
  }

  template <class Result>
  SPOROS_INLINE static Result make(typename Result::value_type* data, const Shared<ViewStorage>& owner,
                                   const int64_t* extents, const int64_t* strides) {
    Result result;
    result.data_ = data;
    result.storage_ = owner;
    for (int axis = 0; axis < Result::Rank; ++axis) {
      result.extents_[axis] = extents[axis];
      result.strides_[axis] = strides[axis];
    }
    return result;
  }

  template <class Result, class Source>
  static Result allocate_like(const Source& source, std::string_view label) {
    Result result;
    for (int axis = 0; axis < Result::Rank; ++axis) result.extents_[axis] = static_cast<int64_t>(source.extent(axis));
    result.set_strides();
    if constexpr (std::is_same_v<typename Result::array_layout, LayoutStride>) {
      // With no gaps, and the axes in the source's order.
      for (int axis = 0; axis < Result::Rank; ++axis) {
        result.strides_[axis] = 1;
        for (int other = 0; other < Result::Rank; ++other) {
          const bool is_faster = std::pair(source.stride(other), -other) < std::pair(source.stride(axis), -axis);
          if (is_faster) result.strides_[axis] *= result.extents_[other];
        }
      }
    }
    result.allocate(label);
    return result;
  }
};

}  // namespace detail
}  // namespace sporos

// A loop over a box of integers.
#pragma once

#include <sporos/core/dispatch/launch.hpp>
#include <sporos/core/dispatch/loops.hpp>
#include <sporos/core/dispatch/signature.hpp>
#include <sporos/core/memory/layout.hpp>

namespace sporos {

// Which index varies fastest: the first (Left), the last (Right), or the one that is adjacent in the space's Views.
enum class Iterate : std::uint8_t { Default, Left, Right };

namespace detail {
struct RankKind;
}

// Kokkos has one order for tiles and one within them. There are no tiles here, and the second sets the order.
template <int N, Iterate Outer = Iterate::Default, Iterate Inner = Outer>
struct Rank {
  static_assert(N >= 2 && N <= 6, "MDRangePolicy takes Rank<2> to Rank<6>; for one dimension use RangePolicy");
  using trait_kind = detail::RankKind;
  static constexpr int rank = N;
  static constexpr Iterate order = Inner;
};

namespace detail {

// A corner of the box: a braced list of any integers, or an array of them.
template <int N>
struct Corner {
  int64_t values[N];

  template <std::integral... Integers>
    requires(sizeof...(Integers) == N)
  Corner(Integers... integers) : values{to_bound(integers)...} {}

  template <class Array>
    requires requires(const Array& array) { to_bound(array[0]); } &&
             (sizeof(Array) == N * sizeof(std::declval<Array>()[0]))
  Corner(const Array& array) {
    for (int axis = 0; axis < N; ++axis) values[axis] = to_bound(array[axis]);
  }
};

// The elements are numbered in memory order, so rows along the fastest axis are the inner loop on the host, and
// neighbouring threads take neighbouring elements on a device.
template <bool FirstIsFastest, class... Indices>
struct BoxLoop : ItemShape {
  using Arguments = Types<Indices...>;
  static constexpr int rank = sizeof...(Indices);
  SPOROS_INLINE static constexpr int nth_fastest(int n) { return FirstIsFastest ? n : rank - 1 - n; }
  static constexpr int fastest = FirstIsFastest ? 0 : rank - 1;
  static constexpr int second = FirstIsFastest ? 1 : rank - 2;
  using RowIndex = typename TypeAt<fastest, Arguments>::type;

  int64_t begin[rank];
  int64_t extent[rank];
  int64_t count;

  template <class Visit>
  SPOROS_INLINE void item(int64_t n, const Visit& visit) const {
    int64_t point[rank];
    if (count <= UINT32_MAX) {  // A device divides 32-bit numbers several times faster.
      locate(static_cast<uint32_t>(n), point);
    } else {
      locate(static_cast<uint64_t>(n), point);
    }
    visit_at(visit, 0, point, static_cast<RowIndex>(point[fastest]), point[second],
             std::make_integer_sequence<int, rank>{});
  }

  template <class Sweep, class Visit>
  SPOROS_INLINE void sweep(int64_t first, int64_t last, const Visit& visit) const {
    using PlaneIndex = typename TypeAt<second, Arguments>::type;
    // Each turn takes whole rows of one plane, or part of a row, as a loop nest that the compiler can simplify.
    while (first < last) {
      int64_t point[rank];
      locate(static_cast<uint64_t>(first), point);
      const int64_t length = min(last - first, begin[fastest] + extent[fastest] - point[fastest]);
      const int64_t rows =
          length < extent[fastest] ? 1 : min((last - first) / length, begin[second] + extent[second] - point[second]);
      const auto plane_end = static_cast<PlaneIndex>(point[second] + rows);
      for (auto j = static_cast<PlaneIndex>(point[second]); j < plane_end; ++j) {
        Sweep::row(static_cast<RowIndex>(point[fastest]), static_cast<RowIndex>(point[fastest] + length),
                   [&](int lane, RowIndex i) SPOROS_ALWAYS_INLINE {
                     visit_at(visit, lane, point, i, j, std::make_integer_sequence<int, rank>{});
                   });
      }
      first += rows * length;
    }
  }

 private:
  template <class Unsigned>
  SPOROS_INLINE void locate(Unsigned n, int64_t* point) const {
    SPOROS_UNROLL
    for (int k = 0; k < rank - 1; ++k) {
      const int axis = nth_fastest(k);
      point[axis] = begin[axis] + static_cast<int64_t>(n % static_cast<Unsigned>(extent[axis]));
      n /= static_cast<Unsigned>(extent[axis]);
    }
    point[nth_fastest(rank - 1)] = begin[nth_fastest(rank - 1)] + static_cast<int64_t>(n);
  }

  template <class Visit, class PlaneIndex, int... Axes>
  SPOROS_INLINE static void visit_at(const Visit& visit, int lane, const int64_t* point, RowIndex i, PlaneIndex j,
                                     std::integer_sequence<int, Axes...> /*axes*/) {
    visit(lane, (Axes == fastest  ? static_cast<Indices>(i)
                 : Axes == second ? static_cast<Indices>(j)
                                  : static_cast<Indices>(point[Axes]))...);
  }
};

}  // namespace detail

template <class... Traits>
class MDRangePolicy : public detail::PolicyBase<MDRangePolicy<Traits...>, DefaultExecutionSpace, Traits...> {
  using Base = detail::PolicyBase<MDRangePolicy, DefaultExecutionSpace, Traits...>;
  using Space = typename Base::execution_space;
  using RankTrait = detail::trait_or<detail::RankKind, Rank<2>, Traits...>;
  static_assert(detail::count_of_kind<detail::RankKind, Traits...> == 1 &&
                    detail::common_traits<Traits...> + 1 == sizeof...(Traits),
                "MDRangePolicy needs Rank<N>, and takes an execution space, LaunchBounds<T, B>, StaticBatchSize<B> and "
                "IndexType<I>");

 public:
  static constexpr int rank = RankTrait::rank;
  using point_type = detail::Corner<rank>;

  MDRangePolicy(const Space& space, const point_type& begin, const point_type& end)
      : Base(space), begin_(begin), end_(end) {}
  MDRangePolicy(const point_type& begin, const point_type& end) : MDRangePolicy(Space(), begin, end) {}

  // Kokkos's tile sizes are a hint, and unused here.
  MDRangePolicy(const Space& space, const point_type& begin, const point_type& end, const point_type& /*tile*/)
      : MDRangePolicy(space, begin, end) {}
  MDRangePolicy(const point_type& begin, const point_type& end, const point_type& /*tile*/)
      : MDRangePolicy(begin, end) {}

  template <class Functor>
  auto loop(std::string_view label) const {
    return loop<Functor>(label, std::make_integer_sequence<int, rank>{});
  }

 private:
  template <class Functor, int... Axes>
  auto loop(std::string_view label, std::integer_sequence<int, Axes...> /*axes*/) const {
    using Default = typename Base::index_type;
    constexpr bool left =
        RankTrait::order == Iterate::Left ||
        (RankTrait::order == Iterate::Default && std::is_same_v<typename Space::array_layout, LayoutLeft>);
    (detail::check_range<Default, detail::IndexFor<Functor, Axes, Default>>(label, begin_.values[Axes],
                                                                            end_.values[Axes]),
     ...);
    detail::BoxLoop<left, detail::IndexFor<Functor, Axes, Default>...> box{
        {}, {begin_.values[Axes]...}, {(end_.values[Axes] - begin_.values[Axes])...}, 0};
    box.count = detail::checked_volume(label, box.extent, rank);
    return box;
  }

  point_type begin_;
  point_type end_;
};

}  // namespace sporos

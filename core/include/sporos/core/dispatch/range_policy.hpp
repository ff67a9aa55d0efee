// A loop over the integers from begin up to end.
#pragma once

#include <sporos/core/dispatch/launch.hpp>
#include <sporos/core/dispatch/loops.hpp>
#include <sporos/core/dispatch/signature.hpp>

namespace sporos {
namespace detail {

template <class Index>
struct RangeLoop : ItemShape {
  using Arguments = Types<Index>;

  int64_t begin;
  int64_t count;

  template <class Visit>
  SPOROS_INLINE void item(int64_t n, const Visit& visit) const {
    visit(0, static_cast<Index>(begin + n));
  }

  template <class Sweep, class Visit>
  SPOROS_INLINE void sweep(int64_t first, int64_t last, const Visit& visit) const {
    Sweep::row(static_cast<Index>(begin + first), static_cast<Index>(begin + last), visit);
  }
};

}  // namespace detail

template <class... Traits>
class RangePolicy : public detail::PolicyBase<RangePolicy<Traits...>, DefaultExecutionSpace, Traits...> {
  using Base = detail::PolicyBase<RangePolicy, DefaultExecutionSpace, Traits...>;
  static_assert(detail::common_traits<Traits...> == sizeof...(Traits),
                "RangePolicy takes an execution space, LaunchBounds<T, B>, StaticBatchSize<B> and IndexType<I>");

 public:
  using member_type = typename Base::index_type;

  template <std::integral Begin, std::integral End>
  RangePolicy(const typename Base::execution_space& space, Begin begin, End end)
      : Base(space), begin_(detail::to_bound(begin)), end_(detail::to_bound(end)) {}

  template <std::integral Begin, std::integral End>
  RangePolicy(Begin begin, End end) : RangePolicy(typename Base::execution_space(), begin, end) {}

  member_type begin() const { return static_cast<member_type>(begin_); }
  member_type end() const { return static_cast<member_type>(end_); }

  template <class Functor>
  auto loop(std::string_view label) const {
    using Index = detail::IndexFor<Functor, 0, member_type>;
    detail::check_range<member_type, Index>(label, begin_, end_);
    return detail::RangeLoop<Index>{{}, begin_, end_ - begin_};
  }

 private:
  int64_t begin_;
  int64_t end_;
};

template <std::integral Begin, std::integral End>
RangePolicy(Begin, End) -> RangePolicy<>;
template <ExecutionSpace Space, std::integral Begin, std::integral End>
RangePolicy(Space, Begin, End) -> RangePolicy<Space>;

}  // namespace sporos

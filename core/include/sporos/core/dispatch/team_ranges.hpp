// Loops inside a team, shared among its threads, a thread's vector lanes, or both.
#pragma once

#include <sporos/core/dispatch/loops.hpp>
#include <sporos/core/dispatch/visitors.hpp>

namespace sporos {
namespace detail {

template <class Member>
concept TeamMember = std::derived_from<Member, MemberBase>;

template <Spread Among, class Member, class Index>
struct NestedRange {
  using Space = typename Member::execution_space;

  const Member& member;
  Index begin;
  Index end;

  // With `Ordered`, each rank takes consecutive indices; otherwise neighbouring ranks take neighbouring ones.
  template <bool Ordered, class Visit>
  SPOROS_INLINE void run(const Visit& visit) const {
    const int rank = member.rank_in(Among);
    const int size = member.size_of(Among);
    if (HostExecutionSpace<Space> && size == 1) {
      for (Index i = begin; i < end; ++i) visit(0, i);
      return;
    }
    const int64_t count = begin < end ? static_cast<int64_t>(end) - static_cast<int64_t>(begin) : 0;
    const int64_t share = Ordered ? ceil_div(count, size) : 0;
    const int64_t last = Ordered ? min(count, (rank + 1) * share) : count;
    for (int64_t n = Ordered ? rank * share : rank; n < last; n += Ordered ? 1 : size) {
      visit(0, static_cast<Index>(static_cast<int64_t>(begin) + n));
    }
    if (Among != Spread::threads) member.join_lanes();
  }

  template <class Functor>
  SPOROS_INLINE void for_each(const Functor& functor) const {
    run<false>(ForVisitor<Space, Functor>{functor});
  }

  // Every rank gets the results.
  template <class Functor, class... Reducers>
  SPOROS_INLINE void reduce(const Functor& functor, const Reducers&... reducers) const {
    using Joined = Reduction<Space, Reducers...>;
    const Joined reduction{{{reducers}...}};
    auto value = reduction.identity();
    run<!Joined::commutes>(ReduceVisitor<Functor, Joined>{functor, value});
    member.scan(Among, reduction, value).apply([&](const auto&... totals) { ((reducers.reference() = totals), ...); });
  }

  template <class Functor, class T>
  SPOROS_INLINE void scan(const Functor& functor, T& total) const {
    const Reduction<Space, Sum<T>> reduction{{{Sum<T>(total)}}};
    auto value = reduction.identity();
    const bool alone = member.size_of(Among) == 1;
    if (!alone) {
      run<true>(ScanVisitor<Space, Functor, decltype(value)>{functor, value, false});
      total = item<0>(member.scan(Among, reduction, value));
    }
    run<true>(ScanVisitor<Space, Functor, decltype(value)>{functor, value, true});
    if (alone) total = item<0>(value);
  }
};

template <Spread Among>
struct NestedRangeMaker {
  template <TeamMember Member, std::integral Begin, std::integral End>
  SPOROS_INLINE auto operator()(const Member& member, Begin begin, End end) const {
    using Index = std::common_type_t<Begin, End>;
    return NestedRange<Among, Member, Index>{member, static_cast<Index>(begin), static_cast<Index>(end)};
  }

  template <TeamMember Member, std::integral Index>
  SPOROS_INLINE auto operator()(const Member& member, Index count) const {
    return (*this)(member, Index{0}, count);
  }
};

template <Spread Among, class Member>
struct Single {
  const Member& member;
};

}  // namespace detail

// Each is called as (member, count) or (member, begin, end).
SPOROS_FUNCTION_OBJECT detail::NestedRangeMaker<detail::Spread::threads> TeamThreadRange{};
SPOROS_FUNCTION_OBJECT detail::NestedRangeMaker<detail::Spread::lanes> ThreadVectorRange{};
SPOROS_FUNCTION_OBJECT detail::NestedRangeMaker<detail::Spread::threads_and_lanes> TeamVectorRange{};

template <detail::TeamMember Member>
SPOROS_INLINE detail::Single<detail::Spread::threads_and_lanes, Member> PerTeam(const Member& member) {
  return {member};
}

template <detail::TeamMember Member>
SPOROS_INLINE detail::Single<detail::Spread::lanes, Member> PerThread(const Member& member) {
  return {member};
}

// Runs the functor once for the team or the thread.
template <detail::Spread Among, class Member, class Functor>
SPOROS_INLINE void single(detail::Single<Among, Member> once, const Functor& functor) {
  if (once.member.rank_in(Among) == 0) detail::call<typename Member::execution_space>(functor);
  if (Among == detail::Spread::lanes) once.member.join_lanes();
}

// The functor sets `value`, and all the team's threads, or the thread's lanes, get it.
template <detail::Spread Among, class Member, class Functor, class T>
SPOROS_INLINE void single(detail::Single<Among, Member> once, const Functor& functor, T& value) {
  if (once.member.rank_in(Among) == 0) detail::call<typename Member::execution_space>(functor, value);
  once.member.broadcast(Among, value, 0);
}

}  // namespace sporos

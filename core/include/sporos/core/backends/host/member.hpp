// On the host a team is one thread with one lane, so its collectives have nothing to do.
#pragma once

#include <sporos/core/dispatch/launch.hpp>
#include <sporos/core/dispatch/loops.hpp>

namespace sporos::detail::host {

class Member : public MemberBase {
 public:
  using execution_space = DefaultHostExecutionSpace;
  using MemberBase::MemberBase;

  SPOROS_INLINE void team_barrier() const {}
  SPOROS_INLINE void join_lanes() const {}

  SPOROS_INLINE int rank_in(Spread /*spread*/) const { return 0; }
  SPOROS_INLINE int size_of(Spread /*spread*/) const { return 1; }

  // Replaces `value` by the join over the earlier ranks, and returns the join over all of them.
  template <class Reduction, class Value>
  SPOROS_INLINE Value scan(Spread /*spread*/, const Reduction& reduction, Value& value) const {
    const Value total = value;
    value = reduction.identity();
    return total;
  }

  template <class T>
  SPOROS_INLINE void broadcast(Spread /*spread*/, T& /*value*/, int /*from_rank*/) const {}
};

// Throws LaunchError unless the host can give such a team. Returns the bytes of scratch for both levels.
size_t check_team(const Launch& launch, const TeamRequest& request);

}  // namespace sporos::detail::host

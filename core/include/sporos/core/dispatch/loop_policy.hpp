// A policy for a loop that is already made. Every launch of it runs over the same elements.
#pragma once

#include <sporos/core/dispatch/traits.hpp>

#include <string_view>

namespace sporos::detail {

template <class Space, class Loop, class Options = Tuning<0, 0, 1>>
struct LoopPolicy {
  using execution_policy = LoopPolicy;
  using execution_space = Space;
  using tuning = Options;

  Space instance;
  Loop made;
  BlockDim requested = {};
  // The same kernel again, so nothing that it uses may be made anew.
  bool is_repeat = false;

  const Space& space() const { return instance; }
  BlockDim requested_block_dim() const { return requested; }
  template <class Functor>
  Loop loop(std::string_view /*label*/) const {
    return made;
  }
};

// A functor for a loop that does all its work itself.
struct DoNothing {
  SPOROS_INLINE void operator()() const {}
};

// The loop, with the policy's instance, traits and block_dim.
template <class Policy, class Loop>
LoopPolicy<typename Policy::execution_space, Loop, typename Policy::tuning> with_loop(const Policy& policy,
                                                                                      const Loop& loop) {
  return {policy.space(), loop, policy.requested_block_dim()};
}

}  // namespace sporos::detail

// A back end is a Runtime (runtime.hpp) and a specialisation of Backend. Everything else is written once on the two.
//
//   group_is_one_thread  then a group needs no atomics, and gains by taking memory in order
//   unit_items           how many particles, or the like, make a good unit of work for one group
//   overlapped_items     how many of them a thread should take through a step together, so that their waits overlap
//   Member               a thread of a team: barriers and collectives
//   max_team_size(vector_length)
//   add_in_group(sum, value, lock)
//   for_each<Tuning>(launch, loop, functor)           for each shape of loop in loops.hpp
//   reduce<Tuning>(launch, loop, functor, reduction)
//   scan<Tuning>(launch, loop, functor, reduction)
#pragma once

#include <sporos/core/cuda/backend.hpp>
#include <sporos/core/host/backend.hpp>

namespace sporos::detail {

// Whether this file can launch kernels on the space.
template <class Space>
concept CanLaunch = requires(Launch& launch) {
  { Backend<Space>::group_is_one_thread } -> std::convertible_to<bool>;
  { Backend<Space>::unit_items } -> std::convertible_to<int>;
  { Backend<Space>::overlapped_items } -> std::convertible_to<int>;
  typename Backend<Space>::Member;
  Backend<Space>::template for_each<Tuning<0, 0, 1>>(launch, 0, 0);
};

// For the library's own compiled kernels: calls f with the instance as its real type.
template <class F>
void with_space(AnySpace space, const F& f) {
#ifdef SPOROS_ENABLE_CUDA
  if (space.kind == SpaceKind::cuda) return f(Cuda(space.stream));
#endif
  if (space.kind == SpaceKind::serial) return f(Serial());
  f(instance_of<DefaultHostExecutionSpace>(space));
}

}  // namespace sporos::detail

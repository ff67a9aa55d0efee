// A back end is a Runtime (runtime.hpp) and a specialisation of Backend. Everything else is written once on the two.
#pragma once

#include <sporos/core/backends/cuda/backend.hpp>
#include <sporos/core/backends/host/backend.hpp>

namespace sporos::detail {

template <class B>
concept IsBackend = requires(float& sum, int* lock) {
  // If so, a group needs no atomics, and gains by taking memory in order.
  { B::group_is_one_thread } -> std::convertible_to<bool>;
  // How many particles, or the like, make a good unit of work for one group.
  { B::Thresholds::unit_items } -> std::convertible_to<int>;
  // How many of them a thread should take through a step together, so that their waits for memory overlap.
  { B::Thresholds::overlapped_items } -> std::convertible_to<int>;
  // How many particles a group takes through a step together, one on each lane.
  { B::Thresholds::chunk_items } -> std::convertible_to<int>;
  // Up to how many particles a thread should search for their bounding box, to spare the rest of their tile.
  { B::Thresholds::searched_items } -> std::convertible_to<int>;
  // The most of them that one thread, or one thread block, takes to a tile or from it.
  { B::Thresholds::bin_items } -> std::convertible_to<int>;
  // How far they may stray from their brick before they are sorted again. A tile is wider by that much.
  { B::Thresholds::slack_cells } -> std::convertible_to<int>;
  // A thread of a team, with its barriers and collectives.
  requires std::derived_from<typename B::Member, MemberBase>;
  { B::max_team_size(1) } -> std::convertible_to<int>;
  // Adds to a value that the threads of one group share.
  B::add_in_group(sum, 1.0f, lock);
};

static_assert(IsBackend<Backend<Serial>> && IsBackend<Backend<DefaultExecutionSpace>>);

// For the types of a kernel. Serial and OpenMP share those, and so their code.
template <class Space>
using KernelSpace = std::conditional_t<HostExecutionSpace<Space>, Serial, Space>;

// Whether this file can launch kernels on the space. Each pattern takes every shape of loop in loops.hpp, and a
// functor.
template <class Space>
concept CanLaunch = IsBackend<Backend<Space>> && requires(Launch& launch) {
  Backend<Space>::template for_each<Tuning<0, 0, 1>>(launch, 0, 0);
  Backend<Space>::template reduce<Tuning<0, 0, 1>>(launch, 0, 0, 0);
  Backend<Space>::template scan<Tuning<0, 0, 1>>(launch, 0, 0, 0);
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

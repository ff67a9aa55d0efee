// One host thread running the units of a loop, for each shape of loop.
#pragma once

#include <sporos/core/backends/host/group.hpp>
#include <sporos/core/backends/host/member.hpp>
#include <sporos/core/backends/host/schedule.hpp>
#include <sporos/core/dispatch/visitors.hpp>
#include <sporos/core/memory/owners.hpp>

namespace sporos::detail::host {

// `Lanes` is what the pattern would like, for a loop that leaves it the choice.
template <class Loop, int Batch>
class Worker;

template <ItemLoop Loop, int Batch>
class Worker<Loop, Batch> {
 public:
  static constexpr int lanes(int preferred) { return preferred; }
  static LoopSize size_of(const Launch& /*launch*/, const Loop& loop) { return {loop.count, 1, false}; }

  Worker(const Launch& /*launch*/, const Loop& /*loop*/) {}
  static Streams* streams() { return nullptr; }

  template <int Lanes, class Visit>
  SPOROS_ALWAYS_INLINE void run(const Loop& loop, int64_t first, int64_t last, const Visit& visit) {
    loop.template sweep<Sweep<Lanes, Batch>>(first, last, visit);
  }
};

template <GroupLoop Loop, int Batch>
class Worker<Loop, Batch> {
 public:
  static constexpr int lanes(int /*preferred*/) { return Loop::lanes; }
  static LoopSize size_of(const Launch& /*launch*/, const Loop& loop) { return {loop.count, Loop::unit_items, true}; }

  Worker(const Launch& /*launch*/, const Loop& loop) : has_streams_(loop.family() != nullptr), streams_(loop.family()) {
    if constexpr (!on_stack) scratch_.allocate(Loop::scratch_bytes);
  }
  Streams* streams() { return has_streams_ ? &streams_ : nullptr; }

  template <int Lanes, class Visit>
  SPOROS_ALWAYS_INLINE void run(const Loop& loop, int64_t first, int64_t last, const Visit& visit) {
    // The compiler knows that nothing else points into a local array.
    alignas(64) char local[on_stack ? Loop::scratch_bytes + 1 : 1];
    char* scratch = local;
    if constexpr (!on_stack) scratch = scratch_.template as<char>();
    constexpr bool is_for = is_for_visitor<Visit>;
    using Own = Group<Loop::batches_units ? 1 : Batch, is_for && Loop::likely_vectorises, is_for>;
    static_assert(IsGroup<Own> && IsChunkGroup<Own>);
    const Own group(scratch, streams_, &visit.functor);
    constexpr int units = Loop::batches_units ? Batch : 1;
    for_batches<units>(first, last, [&](int64_t unit) SPOROS_ALWAYS_INLINE { loop.unit(group, unit, visit); });
  }

 private:
  static constexpr bool on_stack = Loop::scratch_bytes <= Thresholds::stack_scratch_bytes;
  struct Nothing {
    Nothing(AnySpace /*space*/, const char* /*label*/) {}
  };

  bool has_streams_;
  Streams streams_;
  std::conditional_t<on_stack, Nothing, Buffer> scratch_{Serial(), "sporos::scratch"};
};

template <TeamLoop Loop, int Batch>
class Worker<Loop, Batch> {
 public:
  static constexpr int lanes(int /*preferred*/) { return 1; }
  static LoopSize size_of(const Launch& launch, const Loop& loop) {
    check_team(launch, loop.request);
    return {loop.count, 1, true};
  }

  Worker(const Launch& launch, const Loop& loop) { scratch_.allocate(check_team(launch, loop.request)); }
  static Streams* streams() { return nullptr; }

  template <int Lanes, class Visit>
  SPOROS_ALWAYS_INLINE void run(const Loop& loop, int64_t first, int64_t last, const Visit& visit) {
    char* level0 = scratch_.as<char>();
    char* level1 = level0 + loop.request.total_bytes(0, 1);
    for_batches<Batch>(first, last, [&](int64_t rank) SPOROS_ALWAYS_INLINE {
      loop.team(Member(rank, loop.count, 0, 1, loop.request, level0, level1), visit);
    });
  }

 private:
  Buffer scratch_{Serial(), "sporos::scratch"};
};

}  // namespace sporos::detail::host

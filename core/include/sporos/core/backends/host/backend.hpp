// The three patterns on Serial and OpenMP.
#pragma once

#include <sporos/core/backends/host/worker.hpp>
#include <sporos/core/dispatch/visitors.hpp>
#include <sporos/core/math/vec.hpp>
#include <sporos/core/memory/shared.hpp>

#include <vector>

namespace sporos::detail {
namespace host {

// Calls body(worker, loop, functor, first, last) on the threads, each with its own copy of the loop and the functor.
// The compiler can then keep their pointers in registers.
template <class Tuning, class Loop, class Functor, class Body>
SPOROS_FLATTEN void work_on_chunks(const void* loop, const void* functor, const void* body, ChunkQueue& chunks) {
  __builtin_prefetch(functor);
  __builtin_prefetch(body);
  Worker<Loop, Tuning::batch> worker(chunks.launch(), *static_cast<const Loop*>(loop));
  const Loop own_loop = borrowed_copy(*static_cast<const Loop*>(loop), worker.streams());
  const Functor own_functor = borrowed_copy(*static_cast<const Functor*>(functor), worker.streams());
  const Body own_body = *static_cast<const Body*>(body);
  int64_t first = 0;
  int64_t last = 0;
  while (chunks.next(first, last)) own_body(worker, own_loop, own_functor, first, last);
}

template <class Tuning, class Loop, class Functor, class Body>
void run_chunks(Launch& launch, const LoopSize& work, const Loop& loop, const Functor& functor, const Body& body) {
  run(launch, work, work_on_chunks<Tuning, Loop, Functor, Body>, &loop, &functor, &body);
}

// A loop cut into pieces of a fixed size, with a value for each. Threads take whole pieces.
template <class Tuning, class Loop, class Value>
class Pieces {
 public:
  Pieces(const Launch& launch, const Loop& loop)
      : work_(Worker<Loop, Tuning::batch>::size_of(launch, loop)),
        size_(piece_size(work_.units, work_.unit_items, sizeof(Value))),
        values(static_cast<size_t>(ceil_div(work_.units, size_))) {}

  // Calls body(worker, loop, functor, first, last, value) for each piece.
  template <class Functor, class Body>
  void run(Launch& launch, const Loop& loop, const Functor& functor, const Body& body) {
    const LoopSize work{static_cast<int64_t>(values.size()), size_ * work_.unit_items, work_.uneven};
    run_chunks<Tuning>(
        launch, work, loop, functor,
        [body, size = size_, stored = values.data()](auto& worker, const Loop& own_loop, const Functor& own_functor,
                                                     int64_t first, int64_t last) {
          for (int64_t piece = first; piece < last; ++piece) {
            const int64_t begin = piece * size;
            body(worker, own_loop, own_functor, begin, begin + min(size, own_loop.count - begin), stored[piece]);
          }
        });
  }

 private:
  LoopSize work_;
  int64_t size_;

 public:
  std::vector<Value> values;
};

// A reduction's running value: on the stack, so that it can stay in registers, unless a thread's stack may be too
// small.
template <class Value>
class Running {
 public:
  static constexpr bool is_small = sizeof(Value) <= 4096;

  template <class Reduction>
  SPOROS_ALWAYS_INLINE explicit Running(const Reduction& reduction) {
    if constexpr (!is_small) stored_.resize(1);
    reduction.init(**this);
  }

  SPOROS_ALWAYS_INLINE Value& operator*() {
    if constexpr (is_small) {
      return stored_;
    } else {
      return stored_[0];
    }
  }

 private:
  std::conditional_t<is_small, Value, std::vector<Value>> stored_{};
};

template <int Lanes, class Reduction, class Values>
SPOROS_ALWAYS_INLINE inline typename Reduction::Value join_lanes(const Reduction& reduction, Values& values) {
  join_pairwise<Lanes>([&](int into, int from) SPOROS_ALWAYS_INLINE {
    auto value = Reduction::get_lane(values, into);
    reduction.join(value, Reduction::get_lane(values, from));
    Reduction::set_lane(values, into, value);
  });
  return Reduction::get_lane(values, 0);
}

template <class Reduction>
typename Reduction::Results host_results(const Launch& launch, const Reduction& reduction) {
  const auto results = reduction.results();
  if (Reduction::any_result(results, false)) {
    throw_launch_error(launch.label(), "a host kernel cannot put its result in a View in device memory");
  }
  return results;
}

// Not a template of the space, so that a functor is compiled once for Serial and OpenMP.
struct CommonBackend {
  static constexpr bool group_is_one_thread = true;
  using Thresholds = host::Thresholds;
  using Member = host::Member;

  static int max_team_size(int /*vector_length*/) { return 1; }

  template <class T>
  SPOROS_INLINE static void add_in_group(T& sum, const T& value, int* /*lock*/) {
    sum += value;
  }

  template <class Tuning, class Loop, class Functor>
  static void for_each(Launch& launch, const Loop& loop, const Functor& functor) {
    run_chunks<Tuning>(launch, Worker<Loop, Tuning::batch>::size_of(launch, loop), loop, functor,
                       [](auto& worker, const Loop& own, const Functor& f, int64_t first, int64_t last) {
                         worker.template run<1>(own, first, last, ForVisitor<Serial, Functor>{f});
                       });
  }

  template <class Tuning, class Loop, class Functor, class Reduction>
  static void reduce(Launch& launch, const Loop& loop, const Functor& functor, const Reduction& reduction) {
    using Value = typename Reduction::Value;
    const auto results = host_results(launch, reduction);
    Pieces<Tuning, Loop, Value> pieces(launch, loop);
    pieces.run(launch, loop, functor,
               [&](auto& worker, const Loop& own, const Functor& f, int64_t first, int64_t last, Value& result) {
                 if constexpr (Reduction::commutes) {
                   // Four registers of 32 bytes hide the latency of an addition.
                   constexpr int lanes = Worker<Loop, Tuning::batch>::lanes(sizeof(Value) <= 4 ? 32 : 16);
                   typename Reduction::template ByLane<lanes> values;
                   for (int lane = 0; lane < lanes; ++lane) Reduction::set_lane(values, lane, reduction.identity());
                   worker.template run<lanes>(own, first, last, LaneVisitor<Functor, Reduction, lanes>{f, values});
                   result = join_lanes<lanes>(reduction, values);
                 } else {
                   Running<Value> value(reduction);
                   worker.template run<1>(own, first, last, ReduceVisitor<Functor, Reduction>{f, *value});
                   result = *value;
                 }
               });
    Running<Value> total(reduction);
    for (const Value& value : pieces.values) reduction.join(*total, value);
    reduction.finish(*total);
    Reduction::store(results, *total, true);
  }

  template <class Tuning, class Loop, class Functor, class Reduction>
  static void scan(Launch& launch, const Loop& loop, const Functor& functor, const Reduction& reduction) {
    using Value = typename Reduction::Value;
    const auto results = host_results(launch, reduction);
    Pieces<Tuning, Loop, Value> pieces(launch, loop);
    Running<Value> total(reduction);
    // One thread needs no totals first, where leaving them out cannot change a bit of the result.
    const bool one_pass = Reduction::exact && concurrency(launch.space()) == 1;
    const auto pass = [&](auto is_final) {
      pieces.run(launch, loop, functor,
                 [&](auto& worker, const Loop& own, const Functor& f, int64_t first, int64_t last, Value& stored) {
                   Value& carried = one_pass ? *total : stored;
                   Running<Value> value(reduction);
                   if (is_final) *value = carried;
                   worker.template run<1>(own, first, last, ScanVisitor<Serial, Functor, Value>{f, *value, is_final});
                   carried = *value;
                 });
    };
    if (!one_pass) {
      pass(std::false_type{});
      Running<Value> before(reduction);
      for (Value& value : pieces.values) {
        *before = *total;
        reduction.join(*total, value);
        value = *before;
      }
    }
    pass(std::true_type{});
    Reduction::store(results, *total, true);
  }
};

}  // namespace host

template <HostExecutionSpace Space>
struct Backend<Space> : host::CommonBackend {};

}  // namespace sporos::detail

// The three patterns on Cuda: each sizes its launch and queues its kernels.
#pragma once

#include <sporos/core/backends/cuda/kernels.hpp>
#include <sporos/core/dispatch/fault.hpp>
#include <sporos/core/memory/owners.hpp>

namespace sporos::detail::cuda {

template <class Tuning, class Body>
auto kernel_for() {
  return entry_point<Body, Tuning::max_threads, Tuning::min_blocks>();
}

// Every kernel is launched here. Its address is the one that was prepared: each file that uses it may have another.
template <class Tuning, class Body>
void queue(const Launch& launch, int64_t blocks, const Shape& shape, const Body& body) {
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(static_cast<unsigned>(shape.threads));
  config.dynamicSmemBytes = shape.shared_bytes;
  config.stream = stream_for_kernel(launch.space());
  const auto kernel = reinterpret_cast<decltype(kernel_for<Tuning, Body>())>(const_cast<void*>(shape.kernel));
  check_launch(launch, cudaLaunchKernelEx(&config, kernel, body));
}

template <class Tuning, class Map, class Body, class Loop>
Shape shape_for(Launch& launch, const Loop& loop) {
  Needs needs = Map::needs(loop);
  needs.units = loop.count;
  needs.max_threads = Tuning::max_threads;
  return choose_shape(launch, reinterpret_cast<const void*>(kernel_for<Tuning, Body>()), needs);
}

template <class Tuning, class Loop, class Functor>
void for_each(Launch& launch, const Loop& loop, const Functor& functor) {
  using Map = Mapping<Loop, Tuning::batch, false>;
  using Body = ForKernel<Map, Loop, Functor>;
  const Shape shape = shape_for<Tuning, Map, Body>(launch, loop);
  const int64_t chunks = Map::chunks(loop, shape);
  // More chunks than one launch can have, or has level 1 scratch for, go in several launches.
  const int64_t wave = min<int64_t>(chunks, shape.global_bytes > 0 ? shape.resident_blocks : INT32_MAX);
  const Workspace scratch(launch.space(), saturating_product(static_cast<size_t>(wave), shape.global_bytes));
  for (int64_t first = 0; first < chunks; first += wave) {
    queue<Tuning>(launch, min(wave, chunks - first), shape, Body{loop, functor, Plan(loop, shape, scratch), first});
  }
}

template <class Tuning, Pattern Kind, class Loop, class Functor, class Reduction>
void reduce_or_scan(Launch& launch, const Loop& loop, const Functor& functor, const Reduction& reduction) {
  constexpr bool is_scan = Kind == Pattern::parallel_scan;
  using Value = typename Reduction::Value;
  using Map = Mapping<Loop, Tuning::batch, is_scan || !Reduction::commutes>;
  using Body = std::conditional_t<is_scan, ScanKernel<Map, Loop, Functor, Reduction>,
                                  ReduceKernel<Map, Loop, Functor, Reduction>>;
  using Join = JoinKernel<Reduction>;
  static_assert(std::is_trivially_copyable_v<Value>,
                "on Cuda, the result of a reduction or scan must be trivially copyable");

  const Shape shape = shape_for<Tuning, Map, Body>(launch, loop);
  const int64_t chunks = Map::chunks(loop, shape);
  const int64_t block_chunks = max<int64_t>(1, ceil_div(chunks, shape.resident_blocks));
  const int blocks = max(1, static_cast<int>(ceil_div(chunks, block_chunks)));
  const Workspace scratch(launch.space(), saturating_product(static_cast<size_t>(blocks), shape.global_bytes));
  const Workspace partials(launch.space(), blocks > 1 ? static_cast<size_t>(blocks) * sizeof(Value) : 0);
  const auto results = reduction.results();
  const bool host_waits = Reduction::any_result(results, true);
  const Mailbox mailbox(host_waits ? launch.space() : AnySpace());
  const Outcome<Reduction> outcome{results, mailbox.as<Value>()};

  Body body{
      loop, functor, reduction, {chunks, block_chunks, partials.as<Value>(), Plan(loop, shape, scratch)}, outcome};
  if constexpr (is_scan) {
    if (blocks > 1) queue<Tuning>(launch, blocks - 1, shape, body);
    body.is_final = true;
  }
  queue<Tuning>(launch, blocks, shape, body);
  if constexpr (!is_scan) {
    if (blocks > 1) {
      using Bounds = detail::Tuning<Join::threads, 1, 1>;
      const Shape one_block{reinterpret_cast<const void*>(kernel_for<Bounds, Join>()), Join::threads, 0, 0, 1};
      queue<Bounds>(launch, 1, one_block, Join{reduction, partials.as<Value>(), blocks, outcome});
    }
  }
  if (!host_waits) return;
  wait(launch.space());
  Reduction::store(results, *outcome.for_host, true);
  FaultSource::throw_pending(launch.space(), false);
}

}  // namespace sporos::detail::cuda

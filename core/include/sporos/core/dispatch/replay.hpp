// Launches that are made again and again with the same arguments. A device takes them as one graph.
#pragma once

#include <sporos/core/dispatch/spaces.hpp>

#include <memory>

namespace sporos::detail {

class Replay {
 public:
  // Calls launch_all(), or queues the kernels of an earlier call. It must only launch parallel_for on the instance, and
  // what the kernels use must outlive this object. The first call is never recorded, and may do more.
  template <class F>
  void operator()(AnySpace space, const F& launch_all) {
    run(space, [](const void* f) { (*static_cast<const F*>(f))(); }, &launch_all);
  }

 private:
  void run(AnySpace space, void (*call)(const void*), const void* launch_all);

  [[maybe_unused]] int calls_ = 0;
  std::shared_ptr<void> graph_;
};

}  // namespace sporos::detail

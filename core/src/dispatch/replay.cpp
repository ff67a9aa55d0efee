#include <sporos/core/dispatch/replay.hpp>

#include <sporos/core/dispatch/tuner.hpp>
#include <sporos/core/tools/tools.hpp>

#include "../backends/runtimes.hpp"

namespace sporos::detail {

void Replay::run([[maybe_unused]] AnySpace space, void (*call)(const void*), const void* launch_all) {
#ifdef SPOROS_ENABLE_CUDA
  // A tool or the tuner wants to see each launch.
  if (!space.on_host() && !tools::is_wanted() && BlockDimTuner::active() == nullptr) {
    if (calls_ == 1) graph_ = record_graph([&] { call(launch_all); });
    if (calls_ < 2) ++calls_;
    if (graph_ != nullptr) return queue_graph(space, graph_.get());
  }
#endif
  call(launch_all);
}

}  // namespace sporos::detail

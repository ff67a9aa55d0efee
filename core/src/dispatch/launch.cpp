#include <sporos/core/dispatch/launch.hpp>

#include <sporos/core/backends/runtime.hpp>
#include <sporos/core/dispatch/fault.hpp>
#include <sporos/core/dispatch/tuner.hpp>
#include <sporos/core/error.hpp>
#include <sporos/core/tools/tools.hpp>

#include "../backends/runtimes.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <utility>

namespace sporos::detail {
namespace {

using std::to_string;

thread_local Launch* current_launch = nullptr;

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

void throw_launch_error(std::string_view label, const std::string& reason) {
  throw LaunchError(label.empty() ? reason : "kernel '" + std::string(label) + "': " + reason);
}

void require_outside_kernel(std::string_view what) {
  if (current_launch == nullptr) return;
  throw_launch_error(current_launch->label(), "'" + std::string(what) + "' cannot be nested inside a kernel");
}

Launch::Launch(Pattern pattern, std::string_view label, AnySpace space, BlockDim block_dim, int max_threads)
    : pattern_(pattern), label_(label), space_(space), block_dim_(block_dim.size) {
  require_outside_kernel(label);
  if (block_dim.is_set && (block_dim.size < 1 || (max_threads > 0 && block_dim.size > max_threads))) {
    throw_launch_error(label,
                       "block_dim is " + to_string(block_dim.size) + " but must be at least 1" +
                           (max_threads > 0 ? " and, by its LaunchBounds, at most " + to_string(max_threads) : ""));
  }
  max_threads_ = max_threads;
  if (tools::is_wanted()) tool_id_ = tools::begin_kernel(pattern, label, space);
#ifdef SPOROS_ENABLE_CUDA
  if (!space.on_host()) push_nvtx_range(label);
#endif
  current_launch = this;
}

Launch::~Launch() {
  current_launch = nullptr;
  // The functor's own exception is on its way to the caller. These would otherwise be thrown by an innocent later call.
  try {
    if (!faulted_.empty()) FaultSource::sync_all(faulted_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
#ifdef SPOROS_ENABLE_CUDA
  if (!space_.on_host()) pop_nvtx_range();
#endif
  if (tools::is_wanted()) tools::end_kernel(pattern_, tool_id_, space_);
}

void Launch::finish() {
  current_launch = nullptr;
  if (timed_items_ > 0) {
    runtime(space_).wait(space_);
    BlockDimTuner::active()->record(label_, (seconds_now() - start_seconds_) / static_cast<double>(timed_items_));
  }
  if (!faulted_.empty()) FaultSource::sync_all(std::exchange(faulted_, {}));
}

int Launch::tuned_block_dim(std::span<const int> candidates, int64_t items) {
  // A size changes how a device groups a reduction, which must be the same from run to run.
  BlockDimTuner* tuner = BlockDimTuner::active();
  if (tuner == nullptr || pattern_ != Pattern::parallel_for || items == 0) return 0;
  while (max_threads_ > 0 && !candidates.empty() && candidates.back() > max_threads_) {
    candidates = candidates.first(candidates.size() - 1);
  }
  if (candidates.empty()) return 0;
  const BlockDimTuner::Trial trial = tuner->next_trial(label_, candidates);
  if (trial.timed) {
    runtime(space_).wait(space_);
    timed_items_ = items;
    start_seconds_ = seconds_now();
  }
  return trial.block_dim;
}

Launch* Launch::current() { return current_launch; }
Launch* Launch::exchange_current(Launch* launch) { return std::exchange(current_launch, launch); }

void Launch::note_fault(FaultSource* source) {
  if (load_acquire(&last_faulted_) == source) return;
  static constinit std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (std::ranges::find(faulted_, source) == faulted_.end()) faulted_.push_back(source);
  store_release(&last_faulted_, source);
}

}  // namespace sporos::detail

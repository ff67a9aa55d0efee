#include <sporos/core/dispatch/tuner.hpp>

#include <sporos/core/error.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace sporos {
namespace {

thread_local BlockDimTuner* active_tuner = nullptr;

}  // namespace

struct BlockDimTuner::Kernel {
  std::string label;
  std::vector<int> sizes;
  std::vector<double> best_seconds;
  size_t launches_left;

  // The sizes take turns, so that a drift in the machine's speed falls on all alike.
  size_t turn() const { return (launches_left - 1) % sizes.size(); }
  size_t fastest() const {
    return static_cast<size_t>(std::min_element(best_seconds.begin(), best_seconds.end()) - best_seconds.begin());
  }
};

BlockDimTuner::BlockDimTuner(int launches_per_size) : launches_per_size_(launches_per_size), outer_(active_tuner) {
  if (launches_per_size < 1) throw Error("BlockDimTuner needs at least 1 launch for each size");
  active_tuner = this;
}

BlockDimTuner::~BlockDimTuner() {
  for (BlockDimTuner** link = &active_tuner; *link != nullptr; link = &(*link)->outer_) {
    if (*link != this) continue;
    *link = outer_;
    break;
  }
}

BlockDimTuner* BlockDimTuner::active() { return active_tuner; }

BlockDimTuner::Trial BlockDimTuner::next_trial(std::string_view label, std::span<const int> sizes) {
  auto kernel = std::ranges::find(kernels_, label, &Kernel::label);
  if (kernel == kernels_.end()) {
    kernel = kernels_.insert(kernel, {std::string(label),
                                      {sizes.begin(), sizes.end()},
                                      std::vector(sizes.size(), std::numeric_limits<double>::infinity()),
                                      sizes.size() * static_cast<size_t>(launches_per_size_)});
  }
  // Another kernel with the same label may not be able to take these sizes.
  if (!std::ranges::equal(kernel->sizes, sizes)) return {0, false};
  if (kernel->launches_left == 0) return {kernel->sizes[kernel->fastest()], false};
  return {kernel->sizes[kernel->turn()], true};
}

void BlockDimTuner::record(std::string_view label, double seconds_per_item) {
  Kernel& kernel = *std::ranges::find(kernels_, label, &Kernel::label);
  kernel.best_seconds[kernel.turn()] = std::min(kernel.best_seconds[kernel.turn()], seconds_per_item);
  --kernel.launches_left;
}

int BlockDimTuner::best(std::string_view label) const {
  const auto kernel = std::ranges::find(kernels_, label, &Kernel::label);
  return kernel == kernels_.end() || kernel->launches_left > 0 ? 0 : kernel->sizes[kernel->fastest()];
}

std::string BlockDimTuner::report() const {
  std::string text;
  for (const Kernel& kernel : kernels_) {
    text += kernel.label + ": ";
    if (kernel.launches_left > 0) {
      text += "needs " + std::to_string(kernel.launches_left) + " more launches\n";
      continue;
    }
    const auto [least, most] = std::ranges::minmax(kernel.best_seconds);
    text += "pin .block_dim(" + std::to_string(kernel.sizes[kernel.fastest()]) + "); the worst size took " +
            std::to_string(static_cast<int64_t>(least > 0 ? 100 * (most / least - 1) : 0)) + " % longer\n";
  }
  return text;
}

}  // namespace sporos

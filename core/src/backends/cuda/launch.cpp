#include <sporos/core/backends/cuda/launch.hpp>

#include "device.hpp"
#include "graph.hpp"

#include <algorithm>
#include <map>
#include <mutex>

namespace sporos::detail::cuda {
namespace {

using std::to_string;

// What the driver says about a kernel, asked once.
class Kernel {
 public:
  Kernel(const Launch& launch, const void* function) : function_(function) {
    cudaFuncAttributes attributes{};
    check_launch(launch, cudaFuncGetAttributes(&attributes, function));
    max_threads = attributes.maxThreadsPerBlock;
    max_shared_bytes = device().max_shared_bytes - attributes.sharedSizeBytes;
    // Beyond 48 KiB a kernel must opt in. That costs nothing until a launch uses it.
    check_launch(launch, cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                              static_cast<int>(max_shared_bytes)));
  }

  // On one multiprocessor; 0 if the kernel cannot run so.
  int resident_blocks(int threads, size_t shared_bytes) {
    if (threads > max_threads || shared_bytes > max_shared_bytes) return 0;
    const auto [known, is_new] = resident_.try_emplace({threads, shared_bytes});
    if (is_new) {
      check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&known->second, function_, threads, shared_bytes),
            "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
    }
    return known->second;
  }

  int max_threads;
  size_t max_shared_bytes;

 private:
  const void* function_;
  std::map<std::pair<int, size_t>, int> resident_;
};

int default_threads(Launch& launch, Kernel& kernel, const Needs& needs) {
  int most = needs.max_threads > 0 ? std::min(needs.max_threads, kernel.max_threads) : kernel.max_threads;
  if (needs.useful_threads > 0) most = std::min(most, needs.useful_threads);
  // A caller may size its scratch by team_size_max.
  if (needs.whole_slices) most = std::min(most, safe_block_threads);
  const auto resident_threads = [&](int threads) {
    return threads == 0 || threads > most ? 0 : threads * kernel.resident_blocks(threads, needs.bytes(0, threads));
  };
  // In the order of preference where they keep equally many threads resident. Larger blocks start and finish less
  // evenly.
  const int preferred_sizes[] = {
      needs.useful_threads, device().architecture.block_threads, 256, 128, 512, 64, 32, 1024};
  int best = 0;
  for (const int threads : preferred_sizes) {
    if (resident_threads(threads) == 0) continue;
    // A few more resident threads do not make up for a less preferred size.
    if (best == 0 || 8 * resident_threads(threads) > 9 * resident_threads(best)) best = threads;
  }
  if (best == 0) {  // The bounds, or the scratch, allow less than a warp.
    int threads = std::min(most, 32) / needs.slice_threads * needs.slice_threads;
    while (threads > needs.slice_threads && resident_threads(threads) == 0) threads -= needs.slice_threads;
    return threads > 0 ? threads : most;
  }
  int possible[std::size(preferred_sizes)] = {};
  size_t count = 0;
  for (int threads = 32; resident_threads(threads) > 0; threads *= 2) possible[count++] = threads;
  const int tuned = launch.tuned_block_dim({possible, count}, needs.units);
  return tuned > 0 ? tuned : best;
}

int requested_threads(const Launch& launch, const Kernel& kernel, const Needs& needs) {
  const int64_t threads = launch.block_dim() > 0 ? launch.block_dim() : needs.exact_threads;
  const auto fail = [&](const std::string& reason) {
    throw_launch_error(launch.label(), "a thread block of " + to_string(threads) + " threads " + reason);
  };
  if (threads > kernel.max_threads) fail("exceeds the " + to_string(kernel.max_threads) + " that the device allows it");
  if (needs.exact_threads > 0 && threads != needs.exact_threads)
    fail("is not the team's " + to_string(needs.exact_threads));
  if (needs.whole_slices && threads % needs.slice_threads != 0) {
    fail("is not a multiple of the vector length, " + to_string(needs.slice_threads));
  }
  return static_cast<int>(threads);
}

}  // namespace

Needs team_needs(const TeamRequest& request) {
  Needs needs{.exact_threads = request.team_size * request.vector_length,
              .slice_threads = request.vector_length,
              .whole_slices = true};
  for (int level = 0; level < 2; ++level) {
    needs.block_bytes[level] = request.total_bytes(level, 0);
    needs.slice_bytes[level] = request.total_bytes(level, 1) - needs.block_bytes[level];
  }
  return needs;
}

size_t most_shared_bytes() { return device().max_shared_bytes - 1024; }

Shape choose_shape(Launch& launch, const void* function, const Needs& needs) {
  static std::mutex mutex;
  static auto* const kernels = new std::map<const void*, Kernel>;
  const int multiprocessors = device().multiprocessors;
  const std::lock_guard lock(mutex);
  Kernel& kernel = kernels->try_emplace(function, launch, function).first->second;

  const bool is_requested = launch.block_dim() > 0 || needs.exact_threads > 0;
  const int threads = is_requested ? requested_threads(launch, kernel, needs) : default_threads(launch, kernel, needs);
  const size_t shared_bytes = needs.bytes(0, threads);
  const int resident = kernel.resident_blocks(threads, shared_bytes);
  if (resident == 0) {
    throw_launch_error(launch.label(), "a thread block of " + to_string(threads) + " threads needs " +
                                           to_string(shared_bytes) + " bytes of level 0 scratch, and the device has " +
                                           to_string(kernel.max_shared_bytes));
  }
  // Fewer thread blocks run at once where their level 1 scratch would take a large part of the device.
  const size_t global_bytes = needs.bytes(1, threads);
  const size_t budget = device().total_memory / 16;
  if (global_bytes > budget) {
    throw_launch_error(launch.label(),
                       to_string(global_bytes) + " bytes of level 1 scratch exceed the device's " + to_string(budget));
  }
  const size_t blocks = std::min(static_cast<size_t>(resident) * static_cast<size_t>(multiprocessors),
                                 budget / std::max<size_t>(global_bytes, 1));
  return {function,
          threads,
          shared_bytes,
          global_bytes,
          static_cast<int>(blocks),
          device().architecture.busy_warps * multiprocessors};
}

void check_launch(const Launch& launch, int status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw_launch_error(launch.label(), cudaGetErrorString(static_cast<cudaError_t>(status)));
}

Workspace::Workspace(AnySpace space, size_t bytes) : space_(space) {
  if (bytes == 0) return;
  spoil_recording();
  const cudaError_t status = cudaMallocFromPoolAsync(&data_, bytes, device().workspace_pool, working_stream(space));
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw CapacityError("a kernel's workspace needs " + to_string(bytes) +
                        " bytes, more than the device has available");
  }
  check(status, "cudaMallocFromPoolAsync");
}

Workspace::~Workspace() {
  if (data_ != nullptr) cudaFreeAsync(data_, stream_of(space_));
}

}  // namespace sporos::detail::cuda

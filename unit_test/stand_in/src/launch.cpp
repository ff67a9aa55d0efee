// Kernels' attributes, the limits of a launch, and the order of its thread blocks.
#include <stand_in/control.hpp>

#include "block.hpp"
#include "device.hpp"
#include "streams.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <numeric>

namespace stand_in {
namespace {

// A host compiler cannot tell how much a kernel has. It is not 0, so that the back end must allow for it.
constexpr size_t static_shared_bytes = 256;
constexpr size_t multiprocessor_blocks = 16;

struct Kernel {
  int max_threads = max_block_threads;
  size_t max_dynamic_bytes = default_shared_bytes - static_shared_bytes;
};

struct Launches {
  std::map<const void*, Kernel> kernels;
  std::int64_t count = 0;
  int last_block_size = 0;
};

Kernel& kernel_at(const void* function) { return immortal<Launches>().kernels[function]; }

void run_kernel(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  gridDim = config.gridDim;
  blockDim = config.blockDim;
  threadIdx = {0, 0, 0};
  // A stride that shares no factor with the count reaches every block once.
  unsigned stride = 1 + random_below(gridDim.x);
  while (std::gcd(stride, gridDim.x) != 1) --stride;
  blockIdx = {random_below(gridDim.x), 0, 0};
  for (unsigned done = 0; done < gridDim.x && !kernel_has_failed(); ++done) {
    blockIdx.x = (blockIdx.x + stride) % gridDim.x;
    const std::string failure = run_block(config.dynamicSmemBytes, thread);
    if (failure.empty()) continue;
    note_kernel_failure(failure + " (thread " + std::to_string(threadIdx.x) + " of block " +
                        std::to_string(blockIdx.x) + " on the stand-in)");
  }
}

}  // namespace

void set_launch_bounds(const void* function, int max_threads) {
  const auto lock = lock_device();
  kernel_at(function).max_threads = max_threads;
}

cudaError_t launch(const cudaLaunchConfig_t& config, const void* function, std::function<void()> thread) {
  const auto lock = lock_device();
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  if (grid.y != 1 || grid.z != 1 || block.y != 1 || block.z != 1) abort_with("only one dimension is imitated");
  if (grid.x < 1 || grid.x > INT_MAX || block.x < 1 || block.x > max_block_threads) {
    return refuse(cudaErrorInvalidConfiguration);
  }
  const Kernel& kernel = kernel_at(function);
  if (static_cast<int>(block.x) > kernel.max_threads || config.dynamicSmemBytes > kernel.max_dynamic_bytes) {
    return refuse(cudaErrorInvalidValue);
  }
  ++immortal<Launches>().count;
  immortal<Launches>().last_block_size = static_cast<int>(block.x);
  return enqueue(config.stream, [config, body = std::move(thread)] { run_kernel(config, body); });
}

std::int64_t launches() {
  const auto lock = lock_device();
  return immortal<Launches>().count;
}

int last_block_size() {
  const auto lock = lock_device();
  return immortal<Launches>().last_block_size;
}

}  // namespace stand_in

using namespace stand_in;

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  const auto lock = lock_device();
  *attributes = {static_shared_bytes, kernel_at(function).max_threads};
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute /*which*/, int value) {
  const auto lock = lock_device();
  const auto bytes = static_cast<size_t>(value);
  if (value < 0 || bytes + static_shared_bytes > max_shared_bytes) return refuse(cudaErrorInvalidValue);
  kernel_at(function).max_dynamic_bytes = bytes;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t shared_bytes) {
  const auto lock = lock_device();
  if (threads < 1) return refuse(cudaErrorInvalidValue);
  const Kernel& kernel = kernel_at(function);
  const size_t by_threads = multiprocessor_threads / round_up(static_cast<size_t>(threads), warp_size);
  const size_t by_memory = max_shared_bytes / (shared_bytes + static_shared_bytes);
  const bool can_run = threads <= kernel.max_threads && shared_bytes <= kernel.max_dynamic_bytes;
  *blocks = can_run ? static_cast<int>(std::min({by_threads, by_memory, multiprocessor_blocks})) : 0;
  return cudaSuccess;
}

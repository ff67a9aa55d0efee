// The host side of a Cuda launch: its shape, its workspace and its errors.
#pragma once

#include <sporos/core/dispatch/launch.hpp>
#include <sporos/core/dispatch/loops.hpp>

namespace sporos::detail::cuda {

// Every kernel can have this many threads: 255 registers each are all that a thread block's 65,536 allow.
inline constexpr int safe_block_threads = 256;

// What a kernel needs of its thread blocks. A slice is a group, or a thread of a team with its lanes.
struct Needs {
  int64_t units = 0;
  int max_threads = 0;     // From LaunchBounds; 0 for none.
  int exact_threads = 0;   // From a team size; 0 for any.
  int useful_threads = 0;  // The most that a unit can keep busy; 0 for any.
  int slice_threads = 1;
  bool whole_slices = false;
  // Level 0 is shared memory, and level 1 is device memory.
  size_t block_bytes[2] = {};
  size_t slice_bytes[2] = {};

  size_t bytes(int level, int threads) const {
    return block_bytes[level] + static_cast<size_t>(ceil_div(threads, slice_threads)) * slice_bytes[level];
  }
};

Needs team_needs(const TeamRequest& request);

// What a thread block can have, less a little for the kernel's own.
size_t most_shared_bytes();

struct Shape {
  const void* kernel;
  int threads;
  size_t shared_bytes;
  size_t global_bytes;  // For each thread block.
  int resident_blocks;  // How many the whole device runs at once.
  int busy_warps = 0;   // On the whole device; see Architecture.
};

// The caller's block_dim or team size, else the tuner's pick, else the size that keeps most threads resident. Throws
// LaunchError if the kernel cannot run with it.
Shape choose_shape(Launch& launch, const void* kernel, const Needs& needs);

// Throws LaunchError unless `status`, a cudaError_t, is success.
void check_launch(const Launch& launch, int status);

// Where a kernel of the instance goes.
CUstream_st* stream_for_kernel(AnySpace space);

// Device memory that lasts until the work which is queued during its life is done.
class Workspace {
 public:
  Workspace(AnySpace space, size_t bytes);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }

 private:
  AnySpace space_;
  void* data_ = nullptr;
};

}  // namespace sporos::detail::cuda

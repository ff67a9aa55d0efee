// The device that this process uses, and the errors of CUDA's calls.
#pragma once

#include <sporos/core/backends/cuda/thresholds.hpp>
#include <sporos/core/dispatch/spaces.hpp>

#include <cuda_runtime.h>

namespace sporos::detail::cuda {

// Throws Error unless the call succeeded.
void check(cudaError_t status, const char* call);

struct Device {
  int ordinal = 0;
  Architecture architecture = architectures[0];
  int multiprocessors = 0;
  int threads_per_multiprocessor = 0;
  size_t max_shared_bytes = 0;  // For a thread block that opts in.
  size_t total_memory = 0;
  cudaMemPool_t workspace_pool = nullptr;
};

// The device that was current when Cuda was first used, made current again. Throws Error on a machine with none.
const Device& device();

// The instance's stream, which is about to be given work. See Runtime::has_many_instances.
cudaStream_t working_stream(AnySpace space);
bool has_many_streams();

}  // namespace sporos::detail::cuda

// Work is queued, and runs as late as CUDA allows: when the host waits for it.
#pragma once

#include <cuda_runtime.h>

namespace stand_in {

// The caller of each holds the device's lock.
cudaError_t enqueue(cudaStream_t stream, std::function<void()> work, bool is_operation = true);
void run_stream(cudaStream_t stream);

}  // namespace stand_in

// The only header that names the CUDA toolkit or tests for its compiler. The unit tests replace it to run the Cuda
// back end without a GPU.
#pragma once

#include <sporos/config.hpp>

// The statements run on a device and are not compiled for the host.
#ifdef __CUDA_ARCH__
#define SPOROS_ON_DEVICE(...) __VA_ARGS__
#define SPOROS_ON_HOST(...)
#else
#define SPOROS_ON_DEVICE(...)
#define SPOROS_ON_HOST(...) __VA_ARGS__
#endif

#ifdef __CUDACC__
#define SPOROS_DEVICE_COMPILER

#include <cuda_runtime.h>

#define SPOROS_DEVICE __device__ __forceinline__

namespace sporos::detail::cuda {

SPOROS_DEVICE char* dynamic_shared_memory() {
  extern __shared__ __align__(16) char sporos_shared_memory[];
  return sporos_shared_memory;
}

}  // namespace sporos::detail::cuda
#endif

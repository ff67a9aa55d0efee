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

#include <cuda_pipeline_primitives.h>
#include <cuda_runtime.h>

#include <cstdio>

#define SPOROS_DEVICE __device__ __forceinline__

namespace sporos::detail::cuda {

// The text is the format, and so must have no '%'. An argument would give each kernel that can print a stack frame.
SPOROS_DEVICE void print_line(const char* text) {
  printf(text);
  printf("\n");
}

// The compiler cannot tell this of a pointer that was loaded from memory.
SPOROS_DEVICE void* in_global_memory(void* address) {
  size_t global = 0;  // In assembly, since the compiler would cancel the two conversions.
  asm("cvta.to.global.u64 %0, %1;" : "=l"(global) : "l"(address));
  return __cvta_global_to_generic(global);
}

// Adds N floats atomically, four in each instruction, if the device and the memory allow that.
template <int N>
SPOROS_DEVICE bool add_by_fours([[maybe_unused]] float* sums, [[maybe_unused]] const float* values) {
#if __CUDA_ARCH__ >= 900
  if (!__isGlobal(sums)) return false;
  for (int i = 0; i < N; i += 4) {
    // atomicAdd would draw a warning wherever the compiler sees shared memory, although that never gets here.
    asm volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(sums + i)),
                 "f"(values[i]), "f"(values[i + 1]), "f"(values[i + 2]), "f"(values[i + 3])
                 : "memory");
  }
  return true;
#else
  return false;
#endif
}

// From device memory to shared memory, with no register and no wait from sm_80 on. Both are aligned to the size.
template <size_t Bytes>
SPOROS_DEVICE void start_copy(void* to, const void* from) {
  __pipeline_memcpy_async(to, from, Bytes);
}

// Waits for the copies that this thread has started.
SPOROS_DEVICE void finish_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

SPOROS_DEVICE char* dynamic_shared_memory() {
  extern __shared__ __align__(16) char sporos_shared_memory[];
  return sporos_shared_memory;
}

// Uninitialised, and the same array for every call in a thread block.
template <class T, int Count>
SPOROS_DEVICE T* static_shared_memory() {
  alignas(T) __shared__ char storage[Count * sizeof(T)];
  return reinterpret_cast<T*>(storage);
}

template <class Body>
__global__ void kernel(const __grid_constant__ Body body) {
  body();
}

template <class Body, int MaxThreads, int MinBlocks>
__global__ void __launch_bounds__(MaxThreads, MinBlocks) bounded_kernel(const __grid_constant__ Body body) {
  body();
}

// The kernel that calls a Body on each thread. A bound of 0 is no bound.
template <class Body, int MaxThreads, int MinBlocks>
auto entry_point() {
  if constexpr (MaxThreads == 0) {
    return &kernel<Body>;
  } else {
    return &bounded_kernel<Body, MaxThreads, MinBlocks>;
  }
}

}  // namespace sporos::detail::cuda
#endif

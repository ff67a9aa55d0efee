// CUB's radix sort, for the one pair of types that Sporos sorts.
#pragma once

#include <cuda_runtime.h>

// NOLINTBEGIN(readability-identifier-naming): CUB's names.
namespace cub {

template <class T>
struct DoubleBuffer {
  T* d_buffers[2];
  int selector = 0;

  DoubleBuffer(T* current, T* alternate) : d_buffers{current, alternate} {}
  T* Current() const { return d_buffers[selector]; }
  T* Alternate() const { return d_buffers[selector ^ 1]; }
};

struct DeviceRadixSort {
  static cudaError_t SortPairs(void* workspace, size_t& workspace_bytes, DoubleBuffer<std::uint32_t>& keys,
                               DoubleBuffer<std::uint64_t>& values, std::int64_t count, int begin_bit, int end_bit,
                               cudaStream_t stream);
};

}  // namespace cub
// NOLINTEND(readability-identifier-naming)

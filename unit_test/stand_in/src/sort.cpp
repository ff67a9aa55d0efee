#include <cub/device/device_radix_sort.cuh>

#include "device.hpp"
#include "memory.hpp"
#include "streams.hpp"

#include <algorithm>
#include <vector>

using namespace stand_in;

// Either buffer may get the result, and the other is overwritten.
cudaError_t cub::DeviceRadixSort::SortPairs(void* workspace, size_t& workspace_bytes, DoubleBuffer<std::uint32_t>& keys,
                                            DoubleBuffer<std::uint64_t>& values, std::int64_t count, int begin_bit,
                                            int end_bit, cudaStream_t stream) {
  const auto lock = lock_device();
  if (count < 0 || begin_bit < 0 || end_bit < begin_bit || end_bit > 32) return refuse(cudaErrorInvalidValue);
  const auto size = static_cast<size_t>(count);
  const size_t needed = 1024 + size / 8;
  if (workspace == nullptr) {
    workspace_bytes = needed;
    return cudaSuccess;
  }
  bool fits = workspace_bytes >= needed && is_device_range(workspace, needed);
  for (const std::uint32_t* buffer : keys.d_buffers) fits = fits && is_device_range(buffer, size * sizeof(*buffer));
  for (const std::uint64_t* buffer : values.d_buffers) fits = fits && is_device_range(buffer, size * sizeof(*buffer));
  if (!fits) return refuse(cudaErrorInvalidValue);

  const std::uint32_t* keys_in = keys.Current();
  const std::uint64_t* values_in = values.Current();
  const auto flip = static_cast<int>(random_below(2));
  keys.selector ^= flip;
  values.selector ^= flip;
  const std::uint64_t mask = (std::uint64_t{1} << end_bit) - (std::uint64_t{1} << begin_bit);
  return enqueue(stream, [=] {
    std::vector<std::pair<std::uint32_t, std::uint64_t>> pairs(size);
    for (size_t i = 0; i < size; ++i) pairs[i] = {keys_in[i], values_in[i]};
    std::stable_sort(pairs.begin(), pairs.end(), [&](auto a, auto b) { return (a.first & mask) < (b.first & mask); });
    for (size_t i = 0; i < size; ++i) std::tie(keys.Current()[i], values.Current()[i]) = pairs[i];
    std::memset(keys.Alternate(), poison, size * sizeof(std::uint32_t));
    std::memset(values.Alternate(), poison, size * sizeof(std::uint64_t));
    std::memset(workspace, poison, needed);
  });
}

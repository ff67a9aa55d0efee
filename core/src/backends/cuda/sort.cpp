// The one file that includes CUB, which is slow to compile.
#include "sort.hpp"

#include <sporos/core/backends/cuda/launch.hpp>

#include "device.hpp"

#include <cub/device/device_radix_sort.cuh>

namespace sporos::detail::cuda {

void radix_sort(AnySpace space, SortArrays& arrays, int64_t count, int key_bits) {
  if (count < 2 || key_bits == 0) return;
  cub::DoubleBuffer<uint32_t> keys(arrays.keys, arrays.spare_keys);
  cub::DoubleBuffer<uint64_t> values(arrays.values, arrays.spare_values);
  size_t bytes = 0;
  const auto sort = [&](void* workspace) {
    check(cub::DeviceRadixSort::SortPairs(workspace, bytes, keys, values, count, 0, key_bits, working_stream(space)),
          "cub::DeviceRadixSort");
  };
  sort(nullptr);  // Only asks for the size of the workspace.
  const Workspace workspace(space, bytes);
  sort(workspace.as<void>());
  arrays = {keys.Current(), values.Current(), keys.Alternate(), values.Alternate()};
}

}  // namespace sporos::detail::cuda

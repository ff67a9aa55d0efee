// The device's budget of memory, which allocations and mappings share.
#pragma once

#include <cstddef>

namespace stand_in {

// False if the memory is not available, or a test asked for this allocation to fail.
[[nodiscard]] bool take_memory(std::size_t bytes);
void return_memory(std::size_t bytes);

// Whether the range lies within one allocation, or within mapped addresses.
bool is_device_range(const void* start, std::size_t bytes);

}  // namespace stand_in

#pragma once

#include <sporos/core/math/integers.hpp>
#include <sporos/core/memory/owners.hpp>

namespace sporos::detail {

// The arrays for Runtime::sort, in one buffer.
inline SortArrays sort_arrays(Buffer& buffer, int64_t count) {
  const int64_t length = round_up(count, 64);
  auto* values = buffer.room_for<uint64_t>(3 * length);
  auto* keys = reinterpret_cast<uint32_t*>(values + 2 * length);
  return {keys, values, keys + length, values + length};
}

}  // namespace sporos::detail

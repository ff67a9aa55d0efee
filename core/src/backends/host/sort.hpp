#pragma once

#include <sporos/core/backends/runtime.hpp>

namespace sporos::detail::host {

// See Runtime::sort.
void radix_sort(int threads, SortArrays& arrays, int64_t count, int key_bits);

}  // namespace sporos::detail::host

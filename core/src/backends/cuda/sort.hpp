#pragma once

#include <sporos/core/backends/runtime.hpp>

namespace sporos::detail::cuda {

// See Runtime::sort.
void radix_sort(AnySpace space, SortArrays& arrays, int64_t count, int key_bits);

}  // namespace sporos::detail::cuda

// Reserves addresses on the device, and commits memory to them in steps. See Runtime for the meaning of each.
#pragma once

#include <sporos/core/backends/runtime.hpp>

namespace sporos::detail::cuda {

AddressRange reserve_pages(size_t bytes);
// The new memory is not cleared.
size_t commit_pages(AddressRange range, size_t committed, size_t bytes);
size_t decommit_pages(AddressRange range, size_t bytes) noexcept;
void release_pages(AddressRange range) noexcept;

}  // namespace sporos::detail::cuda

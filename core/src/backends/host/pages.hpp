// Reserves addresses on the host, and commits memory to them in steps. See Runtime for the meaning of each.
#pragma once

#include "addresses.hpp"

namespace sporos::detail::host {

AddressRange reserve_pages(size_t bytes);
Committed commit_pages(AddressRange range, size_t committed, size_t bytes, size_t keep_free);
void prefault_pages(char* start, size_t bytes);
size_t decommit_pages(AddressRange range, size_t committed, size_t bytes) noexcept;
void release_pages(AddressRange range, size_t committed) noexcept;

}  // namespace sporos::detail::host

// Where the host's growing arrays lie. None may move, so each needs free addresses above it: its *room*.
//
// Any array may come to fill the machine, and there are not addresses enough to promise that to thousands. So each gets
// twice what it can use while addresses last. After that, a new array takes most of the room of one that is small.
#pragma once

#include <sporos/core/backends/runtime.hpp>

namespace sporos::detail::host {

inline constexpr size_t huge_page = size_t{2} << 20;

// For an array of up to `bytes`, aligned to a huge page. The start is null if no addresses are left.
AddressRange take_addresses(size_t bytes);
void return_addresses(const char* start) noexcept;

// Notes the array's new size, unless that exceeds its room. From then on no other array can take those addresses.
[[nodiscard]] bool use_addresses(const char* start, size_t bytes) noexcept;
size_t room_of(const char* start) noexcept;

// Maps zeroed pages in a range that is not mapped ahead.
[[nodiscard]] bool map_pages(char* start, size_t bytes, AddressRange::Mapping mapping) noexcept;

}  // namespace sporos::detail::host

// What a test can ask of the stand-in. Guard its use with #ifdef SPOROS_STAND_IN.
#pragma once

#include <cstddef>
#include <cstdint>

namespace stand_in {

// Of the device allocations from now on, the n-th fails, counting from 1. With 0 none does.
void fail_allocation(int n, bool and_all_later = false);
// Whether that allocation is still to come.
bool allocation_will_fail();

// Since the program began: calls that made the host wait, and those of them that waited for the whole device.
std::int64_t synchronisations();
std::int64_t device_synchronisations();
// Kernels that were launched or recorded; and all that streams were given, be it a kernel, a copy, a fill or a graph.
std::int64_t launches();
std::int64_t operations();
// Calls that allocated or mapped memory, a workspace included.
std::int64_t allocations();
int last_block_size();

// Memory that is allocated or mapped. A workspace counts until its stream has run.
std::size_t live_bytes();
// Addresses that are reserved.
std::size_t reserved_bytes();
// The NVTX ranges that this thread has open.
int open_ranges();

// Sets the order of threads and thread blocks. The first seed is $SPOROS_STAND_IN_SEED, or 1.
void set_seed(std::uint64_t seed);

}  // namespace stand_in

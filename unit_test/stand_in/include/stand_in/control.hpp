// What a test can ask of the stand-in. Guard its use with #ifdef SPOROS_STAND_IN.
#pragma once

#include <cstddef>
#include <cstdint>

namespace stand_in {

// Of the device allocations from now on, the n-th fails, counting from 1. With 0 none does.
void fail_allocation(int n, bool and_all_later = false);
// Whether that allocation is still to come.
bool allocation_will_fail();

// Calls that made the host wait for the device, and kernels queued, since the program began.
std::int64_t synchronisations();
std::int64_t launches();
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

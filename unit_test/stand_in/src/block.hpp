// What the threads of a thread block share: barriers, shuffles and shared memory.
#pragma once

#include <functional>
#include <string>

namespace stand_in {

// Runs blockDim.x threads. Returns why they failed, or nothing.
std::string run_block(std::size_t shared_bytes, const std::function<void()>& thread);

}  // namespace stand_in

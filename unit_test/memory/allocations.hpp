// Control over the allocations of the default space. host_allocations.cpp and device_allocations.cpp each provide it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace test {

enum class Shortage : std::uint8_t {
  once,     // One request for the space's memory fails.
  lasting,  // So does every later one.
  heap      // One operator new fails. Only labels, handles and other small objects come from there.
};

// The shortage begins with the n-th such allocation from now, counting from 1.
void start_shortage(Shortage kind, int n);
// Returns whether it had begun.
bool end_shortage();

// The memory and the addresses that the library holds in the space.
std::size_t held_bytes();

}  // namespace test

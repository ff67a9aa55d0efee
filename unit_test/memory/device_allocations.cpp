#include "allocations.hpp"

#include <sporos/core/dispatch/spaces.hpp>
#include <stand_in/control.hpp>

namespace test {

void start_shortage(Shortage kind, int n) { stand_in::fail_allocation(n, kind == Shortage::lasting); }

bool end_shortage() {
  const bool has_begun = !stand_in::allocation_will_fail();
  stand_in::fail_allocation(0);
  return has_begun;
}

std::size_t held_bytes() {
  sporos::fence();
  return stand_in::live_bytes() + stand_in::reserved_bytes();
}

}  // namespace test

// A program for a tool to report on.
#include <sporos/core/dispatch/parallel.hpp>
#include <sporos/core/dispatch/range_policy.hpp>

int main() {
  for (const char* label : {"one", "two"}) {
    sporos::parallel_for(label, sporos::RangePolicy<sporos::Serial>(0, 1), [](int /*i*/) {});
  }
}

#pragma once

#include <cstdint>
#include <functional>

namespace sporos::detail {

// Calls f(first, last) for pieces of the blocks from 0 to count, on the host's threads. It is compiled apart, so that
// the file with OpenVDB's headers does not depend on the back ends.
void for_block_ranges(const char* label, int64_t count, const std::function<void(int64_t, int64_t)>& f);

template <class F>
void for_each_block(const char* label, size_t count, const F& f) {
  for_block_ranges(label, static_cast<int64_t>(count), [&](int64_t first, int64_t last) {
    for (int64_t n = first; n < last; ++n) f(static_cast<size_t>(n));
  });
}

}  // namespace sporos::detail

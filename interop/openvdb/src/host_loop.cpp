#include "host_loop.hpp"

#include <sporos/core/dispatch/parallel.hpp>
#include <sporos/core/dispatch/range_policy.hpp>

namespace sporos::detail {

void for_block_ranges(const char* label, int64_t count, const std::function<void(int64_t, int64_t)>& f) {
  constexpr int64_t piece = 128;
  parallel_for(label, RangePolicy<DefaultHostExecutionSpace>(0, ceil_div(count, piece)).block_dim(1),
               [&](int64_t n) { f(n * piece, min(count, (n + 1) * piece)); });
}

}  // namespace sporos::detail

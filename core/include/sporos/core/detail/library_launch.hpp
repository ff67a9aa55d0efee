// Launches for the kernels that are compiled into the library. Their items are cheap, so a short loop does not wake the
// threads.
#pragma once

#include <sporos/core/parallel.hpp>

namespace sporos::detail {

template <class Pattern, class... Arguments>
void launch(const Pattern& pattern, std::string_view label, AnySpace space, int64_t count, Arguments&&... arguments) {
  constexpr int64_t worth_threads = 1024;
  with_space(space.on_host() && count < worth_threads ? AnySpace() : space,
             [&](auto instance) { pattern(label, RangePolicy(instance, 0, count), arguments...); });
}

}  // namespace sporos::detail

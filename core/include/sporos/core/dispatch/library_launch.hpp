// Launches for the kernels that are compiled into the library. Their items are cheap, so a short loop does not wake the
// threads.
#pragma once

#include <sporos/core/dispatch/parallel.hpp>

namespace sporos::detail {

template <class Pattern, class... Arguments>
void launch(const Pattern& pattern, std::string_view label, AnySpace space, int64_t count, Arguments&&... arguments) {
  with_space(space.on_host() && count < host::Thresholds::shared_items ? AnySpace() : space,
             [&](auto instance) { pattern(label, RangePolicy(instance, 0, count), arguments...); });
}

// Calls f with the widest unsigned word in which items of this size, at these addresses, can be copied.
template <class F>
void with_word_for(size_t item_bytes, const void* one, const void* other, const F& f) {
  const auto alignment = item_bytes | reinterpret_cast<std::uintptr_t>(one) | reinterpret_cast<std::uintptr_t>(other);
  if (alignment % sizeof(uint64_t) == 0) return f(uint64_t{});
  if (alignment % sizeof(uint32_t) == 0) return f(uint32_t{});
  f(std::uint8_t{});
}

}  // namespace sporos::detail

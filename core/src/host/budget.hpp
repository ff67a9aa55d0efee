// Linux grants more memory than it has, and kills the process that uses it. This refuses first.
#pragma once

#include <cstddef>

namespace sporos::detail::host {

size_t physical_memory();

// Counts the bytes as Sporos's, unless the machine or the container cannot supply them.
[[nodiscard]] bool claim_memory(size_t bytes);
void return_memory(size_t bytes);

}  // namespace sporos::detail::host

// Linux grants more memory than it has, and kills the process that uses it. This refuses first.
#pragma once

#include <cstddef>

namespace sporos::detail::host {

size_t physical_memory();
size_t page_size();
// What `ulimit -v` allows, or SIZE_MAX.
size_t address_limit();
// How many mappings Sporos may make, and still leave the application some.
size_t mapping_budget();

// Counts the bytes as Sporos's, unless the machine or the container cannot supply them.
[[nodiscard]] bool claim_memory(size_t bytes);
void return_memory(size_t bytes);

// The same for an array that grows, and whose pages may stay unwritten for long. It leaves more memory free, and at
// least `keep_free`.
[[nodiscard]] bool claim_pages(char* array, size_t committed, size_t added, size_t keep_free);
void return_pages(char* array, size_t kept, size_t dropped);

}  // namespace sporos::detail::host

// Events for the Kokkos Tools library that KOKKOS_TOOLS_LIBS names.
#pragma once

#include <sporos/core/detail/launch.hpp>

#include <string_view>

namespace sporos::detail::tools {

// False once it is known that there is no tool. Every event tests this first, and nothing else.
extern bool wanted;

inline bool is_wanted() { return __atomic_load_n(&wanted, __ATOMIC_RELAXED); }

// Throws Error if the library cannot be loaded. The other functions call it too.
void load_tool();

uint64_t begin_kernel(Pattern pattern, std::string_view label, AnySpace space);
void end_kernel(Pattern pattern, uint64_t id, AnySpace space) noexcept;
void allocated(AnySpace space, std::string_view label, const void* data, size_t bytes);
void deallocated(AnySpace space, std::string_view label, const void* data, size_t bytes) noexcept;
void push_region(std::string_view label);
void pop_region() noexcept;

class Region {
 public:
  explicit Region(std::string_view label) {
    if (is_wanted()) push_region(label);
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() {
    if (is_wanted()) pop_region();
  }
};

}  // namespace sporos::detail::tools

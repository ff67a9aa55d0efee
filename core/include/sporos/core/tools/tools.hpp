// Events for the Kokkos Tools library that KOKKOS_TOOLS_LIBS names, or for the application's.
#pragma once

#include <sporos/core/dispatch/launch.hpp>

#include <string>
#include <string_view>

namespace sporos::detail::tools {

// Whoever hears the events. They come one at a time.
class Listener {
 public:
  virtual bool is_listening() const = 0;
  // Whether a kernel's events wait for its instance.
  virtual bool wants_fences() const { return true; }
  // Returns the kernel's id.
  virtual uint64_t begin_kernel(Pattern pattern, const std::string& label, uint32_t device) const = 0;
  virtual void end_kernel(Pattern pattern, uint64_t id) const = 0;
  virtual void allocated(const char* space, const std::string& label, const void* data, uint64_t bytes) const = 0;
  virtual void deallocated(const char* space, const std::string& label, const void* data, uint64_t bytes) const = 0;
  virtual void push_region(const std::string& label) const = 0;
  virtual void pop_region() const = 0;

 protected:
  ~Listener() = default;
};

// False once it is known that there is no tool. Every event tests this first, and nothing else.
extern bool wanted;

inline bool is_wanted() { return __atomic_load_n(&wanted, __ATOMIC_RELAXED); }

// Throws Error if the library cannot be loaded. The other functions call it too.
void load_tool();

uint64_t begin_kernel(Pattern pattern, std::string_view label, AnySpace space);
void end_kernel(Pattern pattern, uint64_t id, AnySpace space) noexcept;
// Returns whether a tool heard it. One that did not must not hear of the deallocation either.
bool allocated(AnySpace space, const std::string& label, const void* data, size_t bytes);
void deallocated(AnySpace space, const std::string& label, const void* data, size_t bytes) noexcept;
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

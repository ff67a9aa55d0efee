#include <sporos/core/detail/tools.hpp>

#include <sporos/core/detail/application.hpp>
#include <sporos/core/detail/runtime.hpp>
#include <sporos/core/error.hpp>

#include "tool_library.hpp"

#include <mutex>

namespace sporos::detail::tools {

bool wanted = true;

namespace {

// Tools expect one event at a time, but the threads of a host kernel each allocate their own scratch.
constinit std::mutex event_mutex;

const Listener& listener() { return application != nullptr ? *application : tool_library(); }

// Calls event(listener) if that is listening, and returns whether it was.
template <class Event>
bool tell(const Event& event) {
  if (!listener().is_listening()) return false;
  const std::lock_guard lock(event_mutex);
  event(listener());
  return true;
}

const char* memory_name(AnySpace space) { return space.on_host() ? HostSpace::name() : CudaSpace::name(); }

}  // namespace

// Tools time a kernel between its two events, so both wait for the device.
uint64_t begin_kernel(Pattern pattern, std::string_view label, AnySpace space) {
  uint64_t id = 0;
  if (listener().is_listening()) runtime(space).wait(space);
  // Kokkos puts the kind of space in the top byte, and numbers the three kinds as SpaceKind does.
  // The low bits number the instance from 1; every borrowed stream is 2.
  const uint32_t device = static_cast<uint32_t>(space.kind) << 24 | (space.stream == nullptr ? 1U : 2U);
  tell([&](const Listener& tool) { id = tool.begin_kernel(pattern, std::string(label), device); });
  return id;
}

void end_kernel(Pattern pattern, uint64_t id, AnySpace space) noexcept {
  try {
    if (listener().is_listening()) runtime(space).wait(space);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a device error stays, and the next wait throws it.
  }
  tell([&](const Listener& tool) { tool.end_kernel(pattern, id); });
}

bool allocated(AnySpace space, const std::string& label, const void* data, size_t bytes) {
  return tell([&](const Listener& tool) { tool.allocated(memory_name(space), label, data, bytes); });
}

void deallocated(AnySpace space, const std::string& label, const void* data, size_t bytes) noexcept {
  tell([&](const Listener& tool) { tool.deallocated(memory_name(space), label, data, bytes); });
}

void push_region(std::string_view label) {
  tell([&](const Listener& tool) { tool.push_region(std::string(label)); });
}

void pop_region() noexcept {
  tell([](const Listener& tool) { tool.pop_region(); });
}

void load_tool() { listener(); }

}  // namespace sporos::detail::tools

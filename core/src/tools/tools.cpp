#include <sporos/core/tools/tools.hpp>

#include <sporos/core/backends/runtime.hpp>
#include <sporos/core/dispatch/application.hpp>
#include <sporos/core/error.hpp>

#include "tool_library.hpp"

#include <atomic>
#include <mutex>

namespace sporos::detail::tools {

bool wanted = true;

namespace {

// Tools expect one event at a time, but the threads of a host kernel each allocate their own scratch.
constinit std::mutex event_mutex;

constinit std::atomic<bool> has_used_device = false;

const Listener& listener() { return application != nullptr ? *application : tool_library(); }

// Calls event(listener) if that is listening, and returns whether it was.
template <class Event>
bool tell(const Event& event) {
  if (!listener().is_listening()) return false;
  const std::lock_guard lock(event_mutex);
  finish_tool_before_mpi();
  event(listener());
  return true;
}

bool wants_fences() { return listener().is_listening() && listener().wants_fences(); }

template <class Wait>
void wait_quietly(const Wait& wait) noexcept {
  try {
    wait();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a device error stays, and the next wait throws it.
  }
}

const char* memory_name(AnySpace space) { return space.on_host() ? HostSpace::name() : CudaSpace::name(); }

}  // namespace

void wait_for_kernels() noexcept {
  if (has_used_device) wait_quietly([] { runtime(AnySpace{SpaceKind::cuda}).wait_for_all(); });
}

// Tools time a kernel between its two events, so both wait for the device, unless the tool has declined that.
uint64_t begin_kernel(Pattern pattern, std::string_view label, AnySpace space) {
  uint64_t id = 0;
  if (!space.on_host()) has_used_device = true;
  if (wants_fences()) runtime(space).wait(space);
  // Kokkos puts the kind of space in the top byte, and numbers the three kinds as SpaceKind does.
  // The low bits number the instance from 1; every borrowed stream is 2.
  const uint32_t device = static_cast<uint32_t>(space.kind) << 24 | (space.stream == nullptr ? 1U : 2U);
  tell([&](const Listener& tool) { id = tool.begin_kernel(pattern, std::string(label), device); });
  return id;
}

void end_kernel(Pattern pattern, uint64_t id, AnySpace space) noexcept {
  if (wants_fences()) wait_quietly([&] { runtime(space).wait(space); });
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

void load_tool() {
  tell([](const Listener& /*tool*/) {});
}

}  // namespace sporos::detail::tools

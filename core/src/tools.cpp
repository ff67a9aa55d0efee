#include <sporos/core/detail/tools.hpp>

#include <sporos/core/detail/runtime.hpp>
#include <sporos/core/error.hpp>

#include <dlfcn.h>

#include <cstdlib>
#include <mutex>
#include <string>

namespace sporos::detail::tools {

bool wanted = true;

namespace {

constexpr uint64_t interface_version = 20211015;

struct SpaceHandle {
  char name[64];
};

// Tools expect one event at a time, but the threads of a host kernel each allocate their own scratch.
constinit std::mutex event_mutex;

// A tool defines the hooks that it wants.
template <class... Parameters>
class Hook {
 public:
  Hook(void* library, const char* name)
      : function_(library != nullptr ? reinterpret_cast<void (*)(Parameters...)>(dlsym(library, name)) : nullptr) {}

  void operator()(Parameters... arguments) const {
    if (function_ == nullptr) return;
    const std::lock_guard lock(event_mutex);
    function_(arguments...);
  }

 private:
  void (*function_)(Parameters...);
};

struct Tool {
  void* library;
  Hook<int, uint64_t, uint32_t, void*> init{library, "kokkosp_init_library"};
  Hook<> finalize{library, "kokkosp_finalize_library"};
  // By Pattern.
  Hook<const char*, uint32_t, uint64_t*> begin[3] = {{library, "kokkosp_begin_parallel_for"},
                                                     {library, "kokkosp_begin_parallel_reduce"},
                                                     {library, "kokkosp_begin_parallel_scan"}};
  Hook<uint64_t> end[3] = {{library, "kokkosp_end_parallel_for"},
                           {library, "kokkosp_end_parallel_reduce"},
                           {library, "kokkosp_end_parallel_scan"}};
  Hook<SpaceHandle, const char*, const void*, uint64_t> allocate{library, "kokkosp_allocate_data"};
  Hook<SpaceHandle, const char*, const void*, uint64_t> deallocate{library, "kokkosp_deallocate_data"};
  Hook<const char*> push{library, "kokkosp_push_profile_region"};
  Hook<> pop{library, "kokkosp_pop_profile_region"};
};

void stop() { __atomic_store_n(&wanted, false, __ATOMIC_RELAXED); }

const Tool& tool();

Tool load() {
  const char* variable = std::getenv("KOKKOS_TOOLS_LIBS");
  const std::string list = variable != nullptr ? variable : "";
  // As in Kokkos, the first library is loaded, and a chaining tool loads the next.
  const std::string path = list.substr(0, list.find(';'));
  if (path.empty()) {
    stop();
    return {nullptr};
  }
  const bool has_owner = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr;
  const Tool loaded{dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL)};
  if (loaded.library == nullptr) throw Error(std::string("KOKKOS_TOOLS_LIBS cannot be loaded: ") + dlerror());
  if (has_owner) {  // Kokkos loaded it, and a tool may be started and finished only once.
    std::atexit(stop);
    return loaded;
  }
  loaded.init(0, interface_version, 0, nullptr);
  std::atexit([] {
    stop();
    tool().finalize();
  });
  return loaded;
}

const Tool& tool() {
  static const Tool loaded = load();
  return loaded;
}

SpaceHandle handle_of(AnySpace space) { return space.on_host() ? SpaceHandle{"Host"} : SpaceHandle{"Cuda"}; }

}  // namespace

// Tools time a kernel between its two events, so both wait for the device.
uint64_t begin_kernel(Pattern pattern, std::string_view label, AnySpace space) {
  uint64_t id = 0;
  if (tool().library == nullptr) return id;
  runtime(space).wait(space);
  // Kokkos puts the kind of space in the top byte, and numbers the three kinds as SpaceKind does.
  // The low bits number the instance from 1; every borrowed stream is 2.
  const uint32_t device = static_cast<uint32_t>(space.kind) << 24 | (space.stream == nullptr ? 1U : 2U);
  tool().begin[static_cast<int>(pattern)](std::string(label).c_str(), device, &id);
  return id;
}

void end_kernel(Pattern pattern, uint64_t id, AnySpace space) noexcept {
  try {
    runtime(space).wait(space);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a device error stays, and the next wait throws it.
  }
  tool().end[static_cast<int>(pattern)](id);
}

void allocated(AnySpace space, std::string_view label, const void* data, size_t bytes) {
  tool().allocate(handle_of(space), std::string(label).c_str(), data, bytes);
}

void deallocated(AnySpace space, std::string_view label, const void* data, size_t bytes) noexcept {
  tool().deallocate(handle_of(space), std::string(label).c_str(), data, bytes);
}

void push_region(std::string_view label) { tool().push(std::string(label).c_str()); }
void pop_region() noexcept { tool().pop(); }

void load_tool() { tool(); }

}  // namespace sporos::detail::tools

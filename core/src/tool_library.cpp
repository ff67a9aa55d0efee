#include "tool_library.hpp"

#include <sporos/core/error.hpp>

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

namespace sporos::detail::tools {
namespace {

constexpr uint64_t interface_version = 20211015;

struct SpaceHandle {
  explicit SpaceHandle(const char* space) { std::snprintf(name, sizeof(name), "%s", space); }
  char name[64] = {};
};

// A tool defines the hooks that it wants.
template <class... Parameters>
class Hook {
 public:
  Hook(void* library, const char* name)
      : function_(library != nullptr ? reinterpret_cast<void (*)(Parameters...)>(dlsym(library, name)) : nullptr) {}

  void operator()(Parameters... arguments) const {
    if (function_ != nullptr) function_(arguments...);
  }

 private:
  void (*function_)(Parameters...);
};

class ToolLibrary final : public Listener {
 public:
  explicit ToolLibrary(void* library) : library_(library) {}

  void start() const { init_(0, interface_version, 0, nullptr); }
  void finish() const { finalize_(); }

  bool is_listening() const override { return is_wanted(); }
  uint64_t begin_kernel(Pattern pattern, const std::string& label, uint32_t device) const override {
    uint64_t id = 0;
    begin_[static_cast<int>(pattern)](label.c_str(), device, &id);
    return id;
  }
  void end_kernel(Pattern pattern, uint64_t id) const override { end_[static_cast<int>(pattern)](id); }
  void allocated(const char* space, const std::string& label, const void* data, uint64_t bytes) const override {
    allocate_(SpaceHandle(space), label.c_str(), data, bytes);
  }
  void deallocated(const char* space, const std::string& label, const void* data, uint64_t bytes) const override {
    deallocate_(SpaceHandle(space), label.c_str(), data, bytes);
  }
  void push_region(const std::string& label) const override { push_(label.c_str()); }
  void pop_region() const override { pop_(); }

 private:
  void* library_;
  Hook<int, uint64_t, uint32_t, void*> init_{library_, "kokkosp_init_library"};
  Hook<> finalize_{library_, "kokkosp_finalize_library"};
  // By Pattern.
  Hook<const char*, uint32_t, uint64_t*> begin_[3] = {{library_, "kokkosp_begin_parallel_for"},
                                                      {library_, "kokkosp_begin_parallel_reduce"},
                                                      {library_, "kokkosp_begin_parallel_scan"}};
  Hook<uint64_t> end_[3] = {{library_, "kokkosp_end_parallel_for"},
                            {library_, "kokkosp_end_parallel_reduce"},
                            {library_, "kokkosp_end_parallel_scan"}};
  Hook<SpaceHandle, const char*, const void*, uint64_t> allocate_{library_, "kokkosp_allocate_data"};
  Hook<SpaceHandle, const char*, const void*, uint64_t> deallocate_{library_, "kokkosp_deallocate_data"};
  Hook<const char*> push_{library_, "kokkosp_push_profile_region"};
  Hook<> pop_{library_, "kokkosp_pop_profile_region"};
};

void stop() { __atomic_store_n(&wanted, false, __ATOMIC_RELAXED); }

ToolLibrary load() {
  const char* variable = std::getenv("KOKKOS_TOOLS_LIBS");
  const std::string list = variable != nullptr ? variable : "";
  // As in Kokkos, the first library is loaded, and a chaining tool loads the next.
  const std::string path = list.substr(0, list.find(';'));
  if (path.empty()) {
    stop();
    return ToolLibrary(nullptr);
  }
  const bool has_owner = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr;
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) throw Error(std::string("KOKKOS_TOOLS_LIBS cannot be loaded: ") + dlerror());
  const ToolLibrary loaded(library);
  if (has_owner) {  // Kokkos loaded it, and a tool may be started and finished only once.
    std::atexit(stop);
    return loaded;
  }
  loaded.start();
  std::atexit([] {
    stop();
    static_cast<const ToolLibrary&>(tool_library()).finish();
  });
  return loaded;
}

}  // namespace

const Listener& tool_library() {
  static const ToolLibrary loaded = load();
  return loaded;
}

}  // namespace sporos::detail::tools

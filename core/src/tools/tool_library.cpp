#include "tool_library.hpp"

#include <sporos/core/error.hpp>

#include "mpi_ending.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <sstream>
#include <vector>

// Null unless the program has Kokkos.
namespace Kokkos::Tools {
[[gnu::weak]] bool profileLibraryLoaded();  // NOLINT(readability-identifier-naming)
}

namespace sporos::detail::tools {
namespace {

constexpr uint64_t interface_version = 20211015;

struct SpaceHandle {
  explicit SpaceHandle(const char* space) { std::snprintf(name, sizeof(name), "%s", space); }
  char name[64] = {};
};

struct ToolSettings {
  bool requires_global_fencing = true;
  bool padding[255] = {};
};

// What a tool may ask of us.
struct ProgrammingInterface {
  void (*fence)(uint32_t device) = [](uint32_t /*device*/) { wait_for_kernels(); };
  void (*padding[31])() = {};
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

  // In Kokkos's order. Each 1 is the number of members that are in use.
  void start() {
    init_(0, interface_version, 0, nullptr);
    ToolSettings settings;
    request_settings_(1, &settings);
    wants_fences_ = settings.requires_global_fencing;
    static const ProgrammingInterface interface;
    provide_interface_(1, &interface, interface);
    pass_arguments();
  }
  void finish() const { finalize_(); }

  bool is_listening() const override { return is_wanted(); }
  bool wants_fences() const override { return wants_fences_; }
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
  void pass_arguments() const {
    const char* variable = std::getenv("KOKKOS_TOOLS_ARGS");
    std::istringstream line(variable != nullptr ? variable : program_invocation_name);
    // Never destroyed: a tool may keep them, as it could those of main.
    static auto* const words = new std::vector<std::string>(std::istream_iterator<std::string>(line), {});
    static auto* const arguments = new std::vector<char*>;
    for (std::string& word : *words) arguments->push_back(word.data());
    arguments->push_back(nullptr);
    if (!words->empty()) parse_arguments_(static_cast<int>(words->size()), arguments->data());
  }

  void* library_;
  bool wants_fences_ = true;
  Hook<int, uint64_t, uint32_t, void*> init_{library_, "kokkosp_init_library"};
  Hook<> finalize_{library_, "kokkosp_finalize_library"};
  Hook<uint32_t, ToolSettings*> request_settings_{library_, "kokkosp_request_tool_settings"};
  // Kokkos passes the struct, but some of its tools declare a pointer. A struct this large goes on the stack, or by
  // address in the pointer's place, so a tool finds whichever it expects.
  Hook<uint32_t, const ProgrammingInterface*, ProgrammingInterface> provide_interface_{
      library_, "kokkosp_provide_tool_programming_interface"};
  Hook<int, char**> parse_arguments_{library_, "kokkosp_parse_args"};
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

// Whether Sporos started the tool, and has yet to finish it.
bool is_ours = false;

void finish() {
  if (!__atomic_exchange_n(&is_ours, false, __ATOMIC_ACQ_REL)) return;
  stop();
  static_cast<const ToolLibrary&>(tool_library()).finish();
}

// A thread's objects are destroyed before all static ones, which include those that the tool makes as it runs.
void finish_when_main_ends() {
  struct Ending {
    ~Ending() { finish(); }
  };
  if (gettid() == getpid()) {
    thread_local const Ending ending;
  }
  std::atexit(finish);
}

int count_libraries() {
  int count = 0;
  dl_iterate_phdr([](dl_phdr_info* /*library*/, size_t /*size*/, void* n) { return ++*static_cast<int*>(n), 0; },
                  &count);
  return count;
}

// Those that were linked or preloaded, and so come first in the loader's list.
int libraries_at_start() {
  static const int count = count_libraries();
  return count;
}
[[gnu::constructor(101)]] void note_libraries_at_start() { libraries_at_start(); }

// A tool may be started and finished only once. One that was opened while the program ran, by Kokkos or by another copy
// of Sporos, has been started. One that was preloaded has not, unless Kokkos says so.
bool has_other_owner(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
  if (library == nullptr) return false;
  if (&Kokkos::Tools::profileLibraryLoaded != nullptr && Kokkos::Tools::profileLibraryLoaded()) return true;
  const link_map* entry = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&entry));
  int place = 0;
  for (; entry != nullptr; entry = entry->l_prev) ++place;
  return place > libraries_at_start();
}

ToolLibrary load() {
  const char* variable = std::getenv("KOKKOS_TOOLS_LIBS");
  const std::string list = variable != nullptr ? variable : "";
  // As in Kokkos, the first library is loaded, and a chaining tool loads the next.
  const std::string path = list.substr(0, list.find(';'));
  if (path.empty()) {
    stop();
    return ToolLibrary(nullptr);
  }
  const bool has_owner = has_other_owner(path);
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) throw Error(std::string("KOKKOS_TOOLS_LIBS cannot be loaded: ") + dlerror());
  ToolLibrary loaded(library);
  if (has_owner) {
    std::atexit(stop);
    return loaded;
  }
  loaded.start();
  __atomic_store_n(&is_ours, true, __ATOMIC_RELEASE);
  finish_when_main_ends();
  return loaded;
}

}  // namespace

const Listener& tool_library() {
  static const ToolLibrary loaded = load();
  return loaded;
}

void finish_tool_before_mpi() {
  static bool is_arranged = false;
  if (!is_arranged && __atomic_load_n(&is_ours, __ATOMIC_ACQUIRE)) is_arranged = call_before_mpi_ends(finish);
}

}  // namespace sporos::detail::tools

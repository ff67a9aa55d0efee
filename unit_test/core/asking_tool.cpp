// A Kokkos Tools library that uses all that a host offers at the start, and keeps its report in an object that it makes
// as it runs.
#include <cstdint>
#include <cstdio>
#include <string>

struct ToolSettings {
  bool requires_global_fencing;
  bool padding[255];
};

struct ProgrammingInterface {
  void (*fence)(uint32_t);
  void (*padding[31])();
};

namespace {

void (*fence)(uint32_t) = nullptr;

struct Report {
  ~Report() { std::fputs("destroyed\n", stderr); }
  std::string kernels;
};

Report& report() {
  static Report made_on_first_use;
  return made_on_first_use;
}

}  // namespace

extern "C" {
void kokkosp_init_library(int /*sequence*/, uint64_t /*version*/, uint32_t /*devices*/, void* /*info*/) {
  std::fputs("init\n", stderr);
}
void kokkosp_request_tool_settings(uint32_t count, ToolSettings* settings) {
  std::fprintf(stderr, "settings %u %s\n", count, settings->requires_global_fencing ? "fencing" : "no fencing");
  settings->requires_global_fencing = false;
}
#ifdef TAKES_A_POINTER
void kokkosp_provide_tool_programming_interface(uint32_t /*count*/, ProgrammingInterface* given) {
  fence = given->fence;
}
#else
void kokkosp_provide_tool_programming_interface(uint32_t /*count*/, ProgrammingInterface given) { fence = given.fence; }
#endif
void kokkosp_parse_args(int count, char** arguments) {
  for (int n = 0; n < count; ++n) std::fprintf(stderr, "argument %s\n", arguments[n]);
}
void kokkosp_begin_parallel_for(const char* label, uint32_t device, uint64_t* /*id*/) {
  fence(device);
  report().kernels += std::string(" ") + label;
}
void kokkosp_finalize_library() { std::fprintf(stderr, "report%s\n", report().kernels.c_str()); }
}

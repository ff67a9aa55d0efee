// A Kokkos Tools library that prints each event as a line.
#include <cinttypes>
#include <cstdio>

struct SpaceHandle {
  char name[64];
};

namespace {

void begin(const char* pattern, const char* label, uint32_t device, uint64_t* id) {
  static uint64_t kernels = 0;
  *id = ++kernels;
  std::fprintf(stderr, "%s %s type=%u instance=%u id=%" PRIu64 "\n", pattern, label, device >> 24, device & 0x1FFFFU,
               *id);
}

void end(const char* pattern, uint64_t id) { std::fprintf(stderr, "end %s id=%" PRIu64 "\n", pattern, id); }

void memory(const char* event, const SpaceHandle& space, const char* label, uint64_t bytes) {
  std::fprintf(stderr, "%s %s %s %" PRIu64 "\n", event, space.name, label, bytes);
}

}  // namespace

extern "C" {
void kokkosp_init_library(int /*sequence*/, uint64_t /*version*/, uint32_t /*devices*/, void* /*info*/) {
  std::fputs("init\n", stderr);
}
void kokkosp_finalize_library() { std::fputs("finalize\n", stderr); }
void kokkosp_begin_parallel_for(const char* label, uint32_t device, uint64_t* id) { begin("for", label, device, id); }
void kokkosp_begin_parallel_reduce(const char* label, uint32_t device, uint64_t* id) {
  begin("reduce", label, device, id);
}
void kokkosp_begin_parallel_scan(const char* label, uint32_t device, uint64_t* id) { begin("scan", label, device, id); }
void kokkosp_end_parallel_for(uint64_t id) { end("for", id); }
void kokkosp_end_parallel_reduce(uint64_t id) { end("reduce", id); }
void kokkosp_end_parallel_scan(uint64_t id) { end("scan", id); }
void kokkosp_allocate_data(SpaceHandle space, const char* label, const void* /*data*/, uint64_t bytes) {
  memory("allocate", space, label, bytes);
}
void kokkosp_deallocate_data(SpaceHandle space, const char* label, const void* /*data*/, uint64_t bytes) {
  memory("free", space, label, bytes);
}
void kokkosp_push_profile_region(const char* label) { std::fprintf(stderr, "push %s\n", label); }
void kokkosp_pop_profile_region() { std::fputs("pop\n", stderr); }
}

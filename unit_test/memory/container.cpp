#include "container.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <fstream>
#include <optional>

namespace test {
namespace {

int version = 0;
size_t container_limit = 0;
size_t mapping_limit = 0;

// The cache fills the rest of the group, as it does in one that has read large files more than once.
std::optional<std::string> container_file(const std::string& path) {
  if (mapping_limit > 0 && path == "/proc/sys/vm/max_map_count") return std::to_string(mapping_limit);
  if (version == 0) return std::nullopt;
  const bool is_old = version == 1;
  const std::string group = is_old ? "/sys/fs/cgroup/memory/job/" : "/sys/fs/cgroup/job/";
  if (path == "/proc/self/cgroup") return is_old ? "5:cpu:/\n4:memory:/job/step/task\n" : "0::/job/step/task\n";
  if (path == "/sys/fs/cgroup/job/step/memory.max") return "max\n";
  if (path == group + (is_old ? "memory.limit_in_bytes" : "memory.max") ||
      path == group + (is_old ? "memory.usage_in_bytes" : "memory.current")) {
    return std::to_string(container_limit);
  }
  if (path != group + "memory.stat") return std::nullopt;
  const size_t cache = container_limit - std::min(process_status("RssAnon:"), container_limit);
  const std::string prefix = is_old ? "\ntotal_" : "\n";
  return (is_old ? "inactive_file 0\nactive_file 0" : "anon 0") + prefix + "inactive_file " +
         std::to_string(cache / 16) + prefix + "active_file " + std::to_string(cache - cache / 16);
}

}  // namespace

void enter_container(int cgroup_version, size_t limit) {
  version = cgroup_version;
  container_limit = limit;
}

void pretend_mapping_limit(size_t mappings) { mapping_limit = mappings; }

size_t process_status(const std::string& key) {
  std::ifstream status("/proc/self/status");
  for (std::string word; word != key && status >> word;) {
  }
  size_t kib = 0;
  status >> kib;
  return kib << 10;
}

}  // namespace test

// std::ifstream opens its files with one of these, depending on how the C++ library was built.
extern "C" FILE* fopen64(const char* path, const char* mode) {
  const auto text = test::container_file(path);
  if (!text) return reinterpret_cast<decltype(&fopen64)>(dlsym(RTLD_NEXT, "fopen64"))(path, mode);
  FILE* file = std::tmpfile();
  std::fputs(text->c_str(), file);
  std::fseek(file, 0, SEEK_SET);
  return file;
}

extern "C" FILE* fopen(const char* path, const char* mode) { return fopen64(path, mode); }

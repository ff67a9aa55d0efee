#include "budget.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <fstream>
#include <optional>
#include <string>

namespace sporos::detail::host {
namespace {

std::atomic<size_t> claimed{0};
std::atomic<size_t> unchecked{0};

// The number after `key` in a file of words, or its first word if the key is empty.
std::optional<size_t> read_number(const std::string& path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  size_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

size_t minus(size_t a, size_t b) { return a - std::min(a, b); }

struct CgroupFiles {
  const char* controller;
  const char* root;
  const char* limit;
  const char* usage;
  const char* reclaimable;
};

// A limit on any enclosing control group binds: containers and batch systems both set one.
size_t left_in_cgroups() {
  constexpr CgroupFiles versions[] = {
      {"::", "/sys/fs/cgroup", "/memory.max", "/memory.current", "inactive_file"},
      {":memory:", "/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "/memory.usage_in_bytes", "total_inactive_file"}};
  size_t left = SIZE_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (const CgroupFiles& files : versions) {
      if (line.find(files.controller) == std::string::npos) continue;
      for (std::string group = line.substr(std::min(line.find('/'), line.size()));; group.resize(group.rfind('/'))) {
        const std::string folder = files.root + group;
        if (const auto limit = read_number(folder + files.limit)) {
          const size_t used = minus(read_number(folder + files.usage).value_or(0),
                                    read_number(folder + "/memory.stat", files.reclaimable).value_or(0));
          left = std::min(left, minus(*limit, used));
        }
        if (group.empty()) break;
      }
    }
  }
  return left;
}

size_t available_memory() {
  constexpr size_t kib = 1024;
  const size_t in_machine = read_number("/proc/meminfo", "MemAvailable:").value_or(physical_memory() / kib) * kib;
  // The system does not count pages until they are written, so those that Sporos has yet to write are set aside here.
  const size_t unwritten = minus(claimed, read_number("/proc/self/status", "RssAnon:").value_or(SIZE_MAX / kib) * kib);
  return minus(std::min(in_machine, left_in_cgroups()), unwritten);
}

}  // namespace

size_t physical_memory() {
  static const auto bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

bool claim_memory(size_t bytes) {
  // Asking takes several system calls, so it is done once for this many bytes, and twice as many are kept free.
  constexpr size_t interval = size_t{32} << 20;
  if (bytes > physical_memory()) return false;
  if (unchecked.fetch_add(bytes) + bytes >= interval) {
    if (bytes + 2 * interval > available_memory()) return false;
    unchecked = 0;
  }
  claimed += bytes;
  return true;
}

void return_memory(size_t bytes) { claimed -= bytes; }

}  // namespace sporos::detail::host

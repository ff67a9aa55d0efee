#include "budget.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace sporos::detail::host {
namespace {

constexpr size_t kib = 1024;
// Asking the system takes several calls, so it is done once for this many bytes, and a few times as many are kept free.
constexpr size_t interval = size_t{32} << 20;

std::atomic<size_t> claimed{0};
std::atomic<size_t> unchecked{0};

struct Arrays {
  std::mutex mutex;
  std::map<char*, size_t> committed;
};

// Never destroyed: a grid at namespace scope may outlive any static object.
Arrays& arrays() {
  static auto* const instance = new Arrays;
  return *instance;
}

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
  const char* cache[2];  // The system drops cached files, recently read or not, before it kills a process.
};

// A limit on any enclosing control group binds: containers and batch systems both set one.
size_t left_in_cgroups() {
  constexpr CgroupFiles versions[] = {
      {"::", "/sys/fs/cgroup", "/memory.max", "/memory.current", {"inactive_file", "active_file"}},
      {":memory:",
       "/sys/fs/cgroup/memory",
       "/memory.limit_in_bytes",
       "/memory.usage_in_bytes",
       {"total_inactive_file", "total_active_file"}}};
  size_t left = SIZE_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (const CgroupFiles& files : versions) {
      if (line.find(files.controller) == std::string::npos) continue;
      for (std::string group = line.substr(std::min(line.find('/'), line.size()));; group.resize(group.rfind('/'))) {
        const std::string folder = files.root + group;
        if (const auto limit = read_number(folder + files.limit)) {
          size_t used = read_number(folder + files.usage).value_or(0);
          for (const char* key : files.cache) used = minus(used, read_number(folder + "/memory.stat", key).value_or(0));
          left = std::min(left, minus(*limit, used));
        }
        if (group.empty()) break;
      }
    }
  }
  return left;
}

// Of the machine and of the container.
size_t free_memory() {
  return std::min(read_number("/proc/meminfo", "MemAvailable:").value_or(physical_memory() / kib) * kib,
                  left_in_cgroups());
}

size_t absent_bytes(char* start, size_t bytes) {
  std::array<unsigned char, 4096> pages;
  size_t absent = 0;
  for (size_t done = 0; done < bytes;) {
    const size_t part = std::min(bytes - done, pages.size() * page_size());
    // It fails for pages that another thread has claimed and not yet mapped.
    if (mincore(start + done, part, pages.data()) != 0) pages.fill(0);
    for (size_t page = 0; page < part / page_size(); ++page) absent += (pages[page] & 1) == 0 ? page_size() : 0;
    done += part;
  }
  return absent;
}

// The system does not count pages until they are written. Each of the two ways to find them misses some: the first
// takes the application's memory for Sporos's, and the second takes a page that was only read for written.
size_t unwritten_memory() {
  const size_t by_total = minus(claimed, read_number("/proc/self/status", "RssAnon:").value_or(SIZE_MAX / kib) * kib);
  size_t by_page = 0;
  const std::lock_guard lock(arrays().mutex);
  for (const auto& [start, bytes] : arrays().committed) by_page += absent_bytes(start, bytes);
  return std::max(by_total, by_page);
}

// Under `ulimit -v`.
size_t free_addresses() {
  const size_t limit = address_limit();
  return limit == SIZE_MAX ? limit : minus(limit, read_number("/proc/self/status", "VmSize:").value_or(0) * kib);
}

bool is_available(size_t bytes) {
  const size_t free = free_memory();
  return bytes + claimed <= free || bytes + unwritten_memory() <= free;
}

// It does not throw, because a kernel may be waiting for the answer.
bool claim(size_t bytes, size_t spare, size_t spare_addresses) {
  if (bytes > physical_memory()) return false;
  if (unchecked.fetch_add(bytes) + bytes >= interval) {
    try {
      if (!is_available(bytes + spare) || bytes + spare_addresses > free_addresses()) return false;
    } catch (const std::bad_alloc&) {
      return false;
    }
    unchecked = 0;
  }
  claimed += bytes;
  return true;
}

}  // namespace

size_t page_size() {
  static const auto bytes = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

size_t physical_memory() {
  static const size_t bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * page_size();
  return bytes;
}

size_t address_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : SIZE_MAX;
}

size_t mapping_budget() {
  static const size_t allowed = read_number("/proc/sys/vm/max_map_count").value_or(65530);
  return allowed - allowed / 8;
}

bool claim_memory(size_t bytes) { return claim(bytes, 2 * interval, 0); }

void return_memory(size_t bytes) { claimed -= bytes; }

bool claim_pages(char* array, size_t committed, size_t added, size_t keep_free) {
  const size_t upkeep = std::max(keep_free, claimed / 16);
  if (!claim(added, 4 * interval + upkeep, 2 * interval + upkeep)) return false;
  try {
    const std::lock_guard lock(arrays().mutex);
    arrays().committed[array] = committed + added;
  } catch (const std::bad_alloc&) {
    return_memory(added);
    return false;
  }
  return true;
}

void return_pages(char* array, size_t kept, size_t dropped) {
  if (dropped == 0) return;
  return_memory(dropped);
  const std::lock_guard lock(arrays().mutex);
  if (kept == 0) {
    arrays().committed.erase(array);
  } else {
    arrays().committed.at(array) = kept;
  }
}

}  // namespace sporos::detail::host

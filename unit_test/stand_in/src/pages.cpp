#include "pages.hpp"

#include "device.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <deque>
#include <map>
#include <string_view>

namespace stand_in {
namespace {

using Ranges = std::map<const char*, size_t>;

constexpr int read_write = PROT_READ | PROT_WRITE;
constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
constexpr size_t quarantine_length = 32;

struct sigaction earlier_action;

// Returning runs the faulting instruction again, under the earlier handler.
void explain_fault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  std::string_view text;
  if (in_kernel) {
    text = "stand-in: a kernel touched memory outside every allocation\n";
  } else if (is_device_address(info->si_addr)) {
    text = "stand-in: host code touched device memory\n";
  }
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
  sigaction(SIGSEGV, &earlier_action, nullptr);
}

struct Pages {
  Ranges reserved;
  Ranges mapped;
  // Freed addresses are not reused at once, so that a stale pointer faults.
  std::deque<std::pair<char*, size_t>> quarantine;
  // A protection key opens all device memory with no system call. Without one, each mapping is opened in turn.
  int key = std::getenv("SPOROS_STAND_IN_NO_KEYS") != nullptr ? -1 : pkey_alloc(0, PKEY_DISABLE_ACCESS);
  int accesses = 0;

  Pages() {
    struct sigaction action = {};
    action.sa_sigaction = explain_fault;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &earlier_action);
  }

  void set_open(bool open) const {
    if (key >= 0) {
      pkey_set(key, open ? 0 : PKEY_DISABLE_ACCESS);
      return;
    }
    for (const auto& [start, bytes] : mapped) mprotect(const_cast<char*>(start), bytes, open ? read_write : PROT_NONE);
  }
};

Pages& pages() { return immortal<Pages>(); }

// The end of the range that holds the address, or null.
const char* end_of_range(const Ranges& ranges, const char* address) {
  auto range = ranges.upper_bound(address);
  if (range == ranges.begin()) return nullptr;
  --range;
  return std::less()(address, range->first + range->second) ? range->first + range->second : nullptr;
}

char* guarded_addresses(size_t bytes) {
  void* start = mmap(nullptr, bytes + 2 * page_bytes(), PROT_NONE, anonymous, -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<char*>(start) + page_bytes();
}

}  // namespace

size_t page_bytes() {
  static const auto bytes = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

char* reserve_addresses(size_t bytes) {
  char* start = guarded_addresses(bytes);
  if (start != nullptr) pages().reserved[start] = bytes;
  return start;
}

void free_addresses(char* start, size_t bytes) {
  pages().quarantine.emplace_back(start, bytes);
  if (pages().quarantine.size() <= quarantine_length) return;
  const auto [oldest, length] = pages().quarantine.front();
  pages().quarantine.pop_front();
  pages().reserved.erase(oldest);
  munmap(oldest - page_bytes(), length + 2 * page_bytes());
}

void map_pages(char* start, size_t bytes) {
  Pages& all = pages();
  if (mmap(start, bytes, read_write, anonymous | MAP_FIXED | MAP_POPULATE, -1, 0) == MAP_FAILED) {
    abort_with("the host has no memory left to imitate the device's");
  }
  std::memset(start, poison, bytes);
  all.mapped[start] = bytes;
  if (all.key >= 0) {
    pkey_mprotect(start, bytes, read_write, all.key);
  } else if (all.accesses == 0) {
    mprotect(start, bytes, PROT_NONE);
  }
}

void unmap_pages(char* start, size_t bytes) {
  pages().mapped.erase(start);
  if (mmap(start, bytes, PROT_NONE, anonymous | MAP_FIXED, -1, 0) == MAP_FAILED) abort_with("mmap failed");
}

bool is_device_address(const void* address) {
  return end_of_range(pages().reserved, static_cast<const char*>(address)) != nullptr;
}

bool is_mapped(const void* start, size_t bytes) {
  const char* end = static_cast<const char*>(start);
  while (end != nullptr && static_cast<size_t>(end - static_cast<const char*>(start)) < bytes) {
    end = end_of_range(pages().mapped, end);
  }
  return end != nullptr;
}

char* guarded_host_pages(size_t bytes) {
  char* start = guarded_addresses(bytes);
  if (start == nullptr || mprotect(start, bytes, read_write) != 0) abort_with("the host has no memory left");
  return start;
}

DeviceAccess::DeviceAccess() {
  if (pages().accesses++ == 0) pages().set_open(true);
}

DeviceAccess::~DeviceAccess() {
  if (--pages().accesses == 0) pages().set_open(false);
}

}  // namespace stand_in

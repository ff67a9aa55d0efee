#include "pages.hpp"

#include <sporos/core/detail/math.hpp>

#include "budget.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>

namespace sporos::detail::host {
namespace {

constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

std::atomic<size_t> reserved{0};

// The stack is near the top of the address space.
std::uintptr_t address_space() { return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)); }

bool map_if_free(char* start, size_t bytes, int protection) {
  void* mapped = mmap(start, bytes, protection, anonymous | MAP_FIXED_NOREPLACE, -1, 0);
  if (mapped != start && mapped != MAP_FAILED) munmap(mapped, bytes);  // An old kernel took the address as a hint.
  return mapped == start;
}

// Aligned to huge pages, if it is large enough for them.
AddressRange map_range(size_t bytes) {
  const size_t padding = bytes >= huge_page ? huge_page : 0;
  void* mapped = mmap(nullptr, bytes + padding, PROT_NONE, anonymous, -1, 0);
  if (mapped == MAP_FAILED) return {};
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const size_t before = padding > 0 ? round_up(address, huge_page) - address : 0;
  char* start = static_cast<char*>(mapped) + before;
  if (before > 0) munmap(mapped, before);
  if (padding > before) munmap(start + bytes, padding - before);
  reserved += bytes;
  return {start, bytes};
}

// Under `ulimit -v` even unused addresses count, and reserving them would starve the application. So take a slot far
// from where the system places anything, mark it with one page, and map the rest only as it is needed.
AddressRange take_slot(size_t bytes) {
  constexpr size_t slot_bytes = size_t{64} << 30;
  static std::atomic<size_t> next{0};
  const size_t first = address_space() / 8 / slot_bytes + 1;
  const size_t slots = 3 * first;
  for (size_t tries = 0; tries < slots; ++tries) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is chosen here.
    char* start = reinterpret_cast<char*>((first + next++ % slots) * slot_bytes);
    if (map_if_free(start - page_size(), page_size(), PROT_NONE)) {
      return {start, std::min(bytes, slot_bytes - huge_page), false};
    }
  }
  return {};
}

}  // namespace

AddressRange reserve_pages(size_t bytes) {
  bytes = round_up(bytes, bytes >= huge_page ? huge_page : page_size());
  if (bytes > huge_page && address_limit() != SIZE_MAX) return take_slot(bytes);
  // Each range takes a small share of what is left, so that thousands fit on a machine of any size.
  const size_t left = address_space() / 2 - std::min<size_t>(reserved, address_space() / 2);
  for (bytes = std::min(bytes, round_up(left / 128 + 1, huge_page));; bytes = round_up(bytes / 2, huge_page)) {
    const AddressRange range = map_range(bytes);
    if (range.start != nullptr || bytes <= huge_page) return range;
  }
}

size_t commit_pages(AddressRange range, size_t committed, size_t bytes, size_t keep_free) {
  // Small arrays stay small. A large one must end on a huge page, or the system backs that part with small pages.
  const bool is_large = bytes > 2 * huge_page;
  const size_t total = std::min(round_up(bytes, is_large ? huge_page : page_size()), range.bytes);
  char* start = range.start + committed;
  const size_t added = total - committed;
  if (!claim_pages(range.start, committed, added, keep_free)) return committed;
  if (range.is_mapped ? mprotect(start, added, PROT_READ | PROT_WRITE) != 0
                      : !map_if_free(start, added, PROT_READ | PROT_WRITE)) {
    return_pages(range.start, committed, added);
    return committed;
  }
  if (is_large) madvise(start, added, MADV_HUGEPAGE);
  return total;
}

void prefault_pages([[maybe_unused]] char* start, [[maybe_unused]] size_t bytes) {
#ifdef MADV_POPULATE_WRITE
  const size_t before = reinterpret_cast<std::uintptr_t>(start) % page_size();
  madvise(start - before, before + bytes, MADV_POPULATE_WRITE);
#endif
}

size_t decommit_pages(AddressRange range, size_t committed, size_t bytes) noexcept {
  const size_t kept = round_up(bytes, page_size());
  char* start = range.start + kept;
  const size_t dropped = committed - kept;
  if (dropped == 0) return committed;
  if (range.is_mapped ? mmap(start, dropped, PROT_NONE, anonymous | MAP_FIXED, -1, 0) == MAP_FAILED
                      : munmap(start, dropped) != 0) {
    return committed;
  }
  return_pages(range.start, kept, dropped);
  return kept;
}

void release_pages(AddressRange range, size_t committed) noexcept {
  return_pages(range.start, 0, committed);
  if (range.is_mapped) {
    munmap(range.start, range.bytes);
    reserved -= range.bytes;
  } else {
    munmap(range.start - page_size(), page_size() + committed);
  }
}

}  // namespace sporos::detail::host

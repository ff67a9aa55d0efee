#include "pages.hpp"

#include <sporos/core/math/integers.hpp>

#include "budget.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <mutex>
#include <utility>

namespace sporos::detail::host {
namespace {

using Mapping = AddressRange::Mapping;

// Small arrays that were released, zeroed and with their pages still present. Faulting those in again would be most of
// the cost of a small grid.
class Released {
 public:
  static constexpr size_t most_bytes = size_t{128} << 10;

  AddressRange take(size_t bytes) {
    const std::lock_guard lock(mutex_);
    for (AddressRange& range : ranges_) {
      if (range.bytes == bytes && room_of(range.start) >= bytes) return std::exchange(range, {});
    }
    return {};
  }

  // Returns the one that makes way for it, if any.
  AddressRange keep(AddressRange range) {
    const std::lock_guard lock(mutex_);
    const auto free = std::ranges::find(ranges_, nullptr, &AddressRange::start);
    return std::exchange(free != ranges_.end() ? *free : ranges_[next_++ % ranges_.size()], range);
  }

 private:
  std::mutex mutex_;
  std::array<AddressRange, 32> ranges_;
  size_t next_ = 0;
};

constinit Released released;

// Each array that is not mapped ahead is a mapping of its own.
std::atomic<size_t> mappings{0};

// The pages read as zeros when they are next used.
void drop_pages(char* start, size_t bytes, Mapping mapping) {
  if (bytes == 0) return;
  if (mapping != Mapping::ahead) {
    munmap(start, bytes);
    return;
  }
  if (madvise(start, bytes, MADV_DONTNEED) != 0) std::memset(start, 0, bytes);  // They are locked in memory.
  madvise(start, bytes, MADV_NOHUGEPAGE);
}

}  // namespace

AddressRange reserve_pages(size_t bytes) {
  bytes = round_up(bytes, bytes >= huge_page ? huge_page : page_size());
  const AddressRange reused = released.take(bytes);
  return reused.start != nullptr ? reused : take_addresses(bytes);
}

Committed commit_pages(AddressRange range, size_t committed, size_t bytes, size_t keep_free) {
  // Small arrays stay small. A large one must end on a huge page, or the system backs that part with small pages.
  const bool is_large = bytes > 2 * huge_page;
  const size_t total = std::min(round_up(bytes, is_large ? huge_page : page_size()), range.bytes);
  char* start = range.start + committed;
  const size_t added = total - committed;
  const bool is_new_mapping = committed == 0 && range.mapping != Mapping::ahead;
  if (is_new_mapping && mappings >= mapping_budget()) return {committed, "vm.max_map_count allows no more mappings"};
  if (!use_addresses(range.start, total)) return {committed, "thousands of newer arrays have taken its addresses"};
  const bool is_claimed = claim_pages(range.start, committed, added, keep_free);
  if (!is_claimed || (range.mapping != Mapping::ahead && !map_pages(start, added, range.mapping))) {
    if (is_claimed) return_pages(range.start, committed, added);
    return {committed, address_limit() != SIZE_MAX ? "ulimit -v is set" : nullptr};
  }
  if (is_new_mapping) ++mappings;
  if (is_large) madvise(start, added, MADV_HUGEPAGE);
  return {total};
}

void prefault_pages([[maybe_unused]] char* start, [[maybe_unused]] size_t bytes) {
#ifdef MADV_POPULATE_WRITE
  const size_t before = reinterpret_cast<std::uintptr_t>(start) % page_size();
  if (bytes > 4 * page_size()) madvise(start - before, before + bytes, MADV_POPULATE_WRITE);
#endif
}

size_t decommit_pages(AddressRange range, size_t committed, size_t bytes) noexcept {
  const size_t kept = round_up(bytes, page_size());
  drop_pages(range.start + kept, committed - kept, range.mapping);
  return_pages(range.start, kept, committed - kept);
  if (kept == 0 && committed > 0 && range.mapping != Mapping::ahead) --mappings;
  return kept;
}

void release_pages(AddressRange range, size_t committed) noexcept {
  if (range.mapping != Mapping::ahead || committed > Released::most_bytes) {
    decommit_pages(range, committed, 0);
    return return_addresses(range.start);
  }
  std::memset(range.start, 0, committed);
  return_pages(range.start, 0, committed);
  const AddressRange evicted = released.keep(range);
  if (evicted.start == nullptr) return;
  drop_pages(evicted.start, Released::most_bytes, Mapping::ahead);
  return_addresses(evicted.start);
}

}  // namespace sporos::detail::host

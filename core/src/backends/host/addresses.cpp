#include "addresses.hpp"

#include <sporos/core/math/integers.hpp>

#include "budget.hpp"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <mutex>
#include <set>

namespace sporos::detail::host {
namespace {

using Mapping = AddressRange::Mapping;
using Address = std::uintptr_t;

constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }
char* pointer_to(Address address) { return reinterpret_cast<char*>(address); }  // NOLINT(performance-no-int-to-ptr)

Address address_space() {
#ifdef __x86_64__
  return Address{1} << 47;
#else
  return getauxval(AT_RANDOM);  // This is on the first thread's stack, which is near the top.
#endif
}

// One mapping, or one stretch of free addresses, that many arrays share.
struct Region {
  Address start = 0;
  Mapping mapping = Mapping::ahead;
};

// Unwritten pages cost nothing, so the arrays in it need no call to the system to grow.
Region map_region(size_t bytes) {
  // Valgrind, which keeps stacks at low addresses, would take minutes to search such a mapping for pointers.
  const bool is_valgrind = address_of(__builtin_frame_address(0)) < Address{1} << 37;
  if (is_valgrind || address_limit() != SIZE_MAX) return {};
  void* mapped = mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE, anonymous, -1, 0);
  if (mapped == MAP_FAILED) return {};
  madvise(mapped, bytes + huge_page, MADV_NOHUGEPAGE);  // A small array stays small.
  madvise(mapped, bytes + huge_page, MADV_DONTDUMP);    // A core dump would walk through every page.
  return {round_up(address_of(mapped), huge_page), Mapping::ahead};
}

// Under `ulimit -v` or strict overcommit, unused addresses count too. So this leaves them unmapped, far from where the
// system places anything, and marks the region with one page.
Region mark_region(Address start, size_t bytes) {
  void* usual = mmap(nullptr, page_size(), PROT_NONE, anonymous, -1, 0);
  if (usual == MAP_FAILED) return {};
  munmap(usual, page_size());
  const size_t distance = address_space() / 32;
  if (address_of(usual) + distance > start && address_of(usual) < start + bytes + distance) return {};

  char* mark = pointer_to(start);
  if (map_pages(mark, page_size(), Mapping::where_free)) return {start, Mapping::where_free};
  // Valgrind takes that for a hint, and refuses it beyond its own small part of the address space.
  unsigned char is_resident = 0;
  const bool is_free = mincore(mark, page_size(), &is_resident) != 0 && errno == ENOMEM;
  return is_free && map_pages(mark, page_size(), Mapping::forced) ? Region{start, Mapping::forced} : Region{};
}

class Arrays {
 public:
  std::mutex mutex;

  // An array, or the mark at the start of a region. Its room reaches to the next one, or to the region's end.
  struct Place {
    size_t room;
    size_t wanted;
    size_t used;
    Mapping mapping;
  };

  Place& at(const char* start) { return places_.find(address_of(start))->second; }

  AddressRange add(size_t bytes) {
    const size_t wanted = round_up(2 * bytes, huge_page);
    auto fitting = by_spare_.lower_bound({wanted, 0});
    if (fitting == by_spare_.end() && add_region()) fitting = by_spare_.lower_bound({wanted, 0});
    if (fitting != by_spare_.end()) return add_after(fitting->second, places_.at(fitting->second).wanted, bytes);

    // The n-th array to give up its room keeps 1 / 16 n of all. For a million arrays, that adds up to less than all.
    const size_t share = total_ / 16 / std::max<size_t>(places_.size(), 1);
    for (auto largest = by_room_.rbegin(); largest != by_room_.rend(); ++largest) {
      const Place& place = places_.at(largest->second);
      const size_t kept = std::min(place.wanted, round_up(std::max(share, 8 * place.used) + 1, huge_page));
      if (kept < place.room) return add_after(largest->second, kept, bytes);
    }
    return {};
  }

  // The place before it gets its room.
  void remove(const char* start) noexcept {
    const auto own = places_.find(address_of(start));
    const auto before = std::prev(own);
    set_room(before->first, before->second.room + own->second.room);
    by_room_.erase({own->second.room, own->first});
    by_spare_.erase({spare(own->second), own->first});
    places_.erase(own);
  }

 private:
  using Index = std::set<std::pair<size_t, Address>>;

  static size_t spare(const Place& place) { return place.room - std::min(place.room, place.wanted); }

  bool add_region() {
    const Address first = round_up(address_space() / 7, huge_page);  // Above AddressSanitizer's shadow memory.
    const size_t most = address_space() / 2 - first;
    const size_t bytes = round_up(std::min(2 * physical_memory(), most / 16), huge_page) + 4 * huge_page;
    Region region = total_ + bytes <= most ? map_region(bytes) : Region{};
    for (; region.start == 0 && total_ + bytes <= most && marked_ + bytes <= most; marked_ += bytes) {
      region = mark_region(first + marked_, bytes);
    }
    if (region.start == 0) return false;
    insert(region.start, {bytes, huge_page, 0, region.mapping});
    total_ += bytes;
    return true;
  }

  AddressRange add_after(Address before, size_t kept, size_t bytes) {
    const Place old = places_.at(before);
    insert(before + kept, {old.room - kept, round_up(2 * bytes, huge_page), 0, old.mapping});
    set_room(before, kept);
    return {pointer_to(before + kept), bytes, old.mapping};
  }

  // It changes nothing if it throws.
  void insert(Address start, const Place& place) {
    Index by_room{{place.room, start}};
    Index by_spare{{spare(place), start}};
    places_.emplace(start, place);
    by_room_.merge(by_room);
    by_spare_.merge(by_spare);
  }

  void set_room(Address start, size_t room) noexcept {
    Place& place = places_.find(start)->second;
    auto with_room = by_room_.extract({place.room, start});
    auto with_spare = by_spare_.extract({spare(place), start});
    with_room.value().first = place.room = room;
    with_spare.value().first = spare(place);
    by_room_.insert(std::move(with_room));
    by_spare_.insert(std::move(with_spare));
  }

  std::map<Address, Place> places_;
  Index by_room_;
  Index by_spare_;  // By the room beyond what is wanted.
  size_t total_ = 0;
  size_t marked_ = 0;  // How far mark_region has got.
};

// Never destroyed: a grid at namespace scope may outlive any static object.
Arrays& arrays() {
  static auto* const instance = new Arrays;
  return *instance;
}

}  // namespace

AddressRange take_addresses(size_t bytes) {
  const std::lock_guard lock(arrays().mutex);
  return arrays().add(bytes);
}

void return_addresses(const char* start) noexcept {
  const std::lock_guard lock(arrays().mutex);
  arrays().remove(start);
}

bool use_addresses(const char* start, size_t bytes) noexcept {
  const std::lock_guard lock(arrays().mutex);
  Arrays::Place& place = arrays().at(start);
  if (bytes <= place.room) place.used = bytes;
  return bytes <= place.room;
}

size_t room_of(const char* start) noexcept {
  const std::lock_guard lock(arrays().mutex);
  return arrays().at(start).room;
}

bool map_pages(char* start, size_t bytes, Mapping mapping) noexcept {
  const int placing = mapping == Mapping::forced ? MAP_FIXED : MAP_FIXED_NOREPLACE;
  void* mapped = mmap(start, bytes, PROT_READ | PROT_WRITE, anonymous | placing, -1, 0);
  if (mapped != start && mapped != MAP_FAILED) munmap(mapped, bytes);  // An old kernel took the address as a hint.
  return mapped == start;
}

}  // namespace sporos::detail::host

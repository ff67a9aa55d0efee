#include <sporos/core/backends/host/thresholds.hpp>
#include <sporos/core/dispatch/launch.hpp>
#include <sporos/core/math/integers.hpp>

#include "../runtimes.hpp"
#include "budget.hpp"
#include "pages.hpp"
#include "sort.hpp"
#include "threads.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace sporos::detail {
namespace {

// Calls f(begin, size) on pieces of the bytes that begin at multiples of `grain`, in parallel if they are many.
template <class F>
void for_bytes(AnySpace space, size_t bytes, size_t grain, const F& f) {
  const bool alone = bytes < host::Thresholds::shared_bytes || Launch::current() != nullptr;
  const auto grains = static_cast<int64_t>(ceil_div(bytes, grain));
  host::on_threads(alone ? 1 : host::thread_count(space), [&](int thread, int threads) {
    const size_t begin = static_cast<size_t>(host::part_begin(grains, thread, threads)) * grain;
    const size_t end = std::min(static_cast<size_t>(host::part_begin(grains, thread + 1, threads)) * grain, bytes);
    if (begin < end) f(begin, end - begin);
  });
}

class HostRuntime final : public Runtime {
 public:
  int concurrency(AnySpace space) override { return host::thread_count(space); }
  void wait(AnySpace /*space*/) override {}
  void wait_for_all() override {}

  size_t total_memory() override { return host::physical_memory(); }

  void* allocate(size_t bytes) override {
    if (!host::claim_memory(bytes)) return nullptr;
    void* data = nullptr;
    if (posix_memalign(&data, cache_line, bytes) != 0) {
      host::return_memory(bytes);
      return nullptr;
    }
    const auto address = reinterpret_cast<std::uintptr_t>(data);
    const size_t skipped = round_up(address, host::huge_page) - address;
    if (bytes >= 2 * host::huge_page) madvise(static_cast<char*>(data) + skipped, bytes - skipped, MADV_HUGEPAGE);
    return data;
  }

  void deallocate(void* data, size_t bytes) noexcept override {
    std::free(data);
    host::return_memory(bytes);
  }

  AddressRange reserve(size_t bytes) override { return host::reserve_pages(bytes); }
  Committed commit(AnySpace /*space*/, AddressRange range, size_t committed, size_t bytes, size_t keep_free) override {
    return host::commit_pages(range, committed, bytes, keep_free);
  }
  void prefault(char* start, size_t bytes) override { host::prefault_pages(start, bytes); }
  size_t decommit(AddressRange range, size_t committed, size_t bytes) noexcept override {
    return host::decommit_pages(range, committed, bytes);
  }
  void release(AddressRange range, size_t committed) noexcept override { host::release_pages(range, committed); }

  void copy(AnySpace space, void* to, const void* from, size_t bytes) override {
    for_bytes(space, bytes, cache_line, [&](size_t begin, size_t size) {
      std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin, size);
    });
  }

  void set_bytes(AnySpace space, void* to, unsigned char byte, size_t bytes) override {
    for_bytes(space, bytes, cache_line,
              [&](size_t begin, size_t size) { std::memset(static_cast<char*>(to) + begin, byte, size); });
  }

  void repeat(AnySpace space, void* data, size_t period, size_t bytes) override {
    // Double the pattern until it fills part of the nearest cache, and copy from there.
    constexpr size_t source_bytes = 4096;
    char* start = static_cast<char*>(data);
    for (; period < std::min(bytes, source_bytes); period *= 2)
      std::memcpy(start + period, start, std::min(period, bytes - period));
    for_bytes(space, bytes, period, [&](size_t begin, size_t size) {
      for (size_t at = std::max(begin, period); at < begin + size; at += period) {
        std::memcpy(start + at, start, std::min(period, begin + size - at));
      }
    });
  }

  void sort(AnySpace space, SortArrays& arrays, int64_t count, int key_bits) override {
    host::radix_sort(host::thread_count(space), arrays, count, key_bits);
  }

 private:
  static constexpr size_t cache_line = 64;
};

}  // namespace

Runtime& host_runtime() {
  static constinit HostRuntime instance;
  return instance;
}

}  // namespace sporos::detail

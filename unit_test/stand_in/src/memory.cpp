#include "memory.hpp"

#include <stand_in/control.hpp>

#include "device.hpp"
#include "pages.hpp"
#include "streams.hpp"

#include <algorithm>
#include <map>
#include <vector>

struct CUmemPoolHandle_st {};

namespace stand_in {
namespace {

constexpr size_t alignment = 256;

// The data ends as near to the guard page as its alignment allows. The rest of its pages must keep their poison.
struct Allocation {
  char* pages;
  size_t page_bytes;
  char* data;
  size_t bytes;
};

struct Memory {
  std::map<const void*, Allocation> allocations;  // By their pages.
  size_t live_bytes = 0;
  std::int64_t requests = 0;
  int allocations_until_failure = 0;
  bool failure_lasts = false;
};

Memory& memory() { return immortal<Memory>(); }

const Allocation* allocation_around(const void* address) {
  auto next = memory().allocations.upper_bound(address);
  if (next == memory().allocations.begin()) return nullptr;
  const Allocation& found = (--next)->second;
  return std::less<const void*>()(address, found.pages + found.page_bytes) ? &found : nullptr;
}

cudaError_t allocate(void** data, size_t bytes) {
  *data = nullptr;
  if (bytes == 0) return cudaSuccess;
  if (!take_memory(bytes)) return refuse(cudaErrorMemoryAllocation);
  const size_t length = round_up(bytes, page_bytes());
  char* pages = reserve_addresses(length);
  if (pages == nullptr) {
    return_memory(bytes);
    return refuse(cudaErrorMemoryAllocation);
  }
  map_pages(pages, length);
  char* start = pages + length - round_up(bytes, alignment);
  memory().allocations[pages] = {pages, length, start, bytes};
  *data = start;
  return cudaSuccess;
}

void deallocate(void* data) {
  if (data == nullptr) return;
  const Allocation* found = allocation_around(data);
  if (found == nullptr || found->data != data) abort_with("a pointer was freed that is not a live allocation");
  const Allocation old = *found;
  const DeviceAccess access;
  const auto is_poison = [](char byte) { return byte == poison; };
  if (!std::all_of(old.pages, old.data, is_poison) ||
      !std::all_of(old.data + old.bytes, old.pages + old.page_bytes, is_poison)) {
    abort_with("a kernel wrote just outside an allocation");
  }
  memory().allocations.erase(old.pages);
  unmap_pages(old.pages, old.page_bytes);
  free_addresses(old.pages, old.page_bytes);
  return_memory(old.bytes);
}

}  // namespace

bool take_memory(size_t bytes) {
  ++memory().requests;
  Memory& all = memory();
  if (all.allocations_until_failure > 0) {
    if (--all.allocations_until_failure == 0) return false;
  } else if (all.failure_lasts) {
    return false;
  }
  if (bytes > total_memory - all.live_bytes) return false;
  all.live_bytes += bytes;
  return true;
}

void return_memory(size_t bytes) { memory().live_bytes -= bytes; }

bool is_device_range(const void* start, size_t bytes) {
  const Allocation* found = allocation_around(start);
  if (found == nullptr) return is_mapped(start, bytes);
  const auto offset = static_cast<size_t>(static_cast<const char*>(start) - found->data);
  return offset <= found->bytes && bytes <= found->bytes - offset;
}

void fail_allocation(int n, bool and_all_later) {
  const auto lock = lock_device();
  memory().allocations_until_failure = n;
  memory().failure_lasts = and_all_later;
}

bool allocation_will_fail() {
  const auto lock = lock_device();
  return memory().allocations_until_failure > 0;
}

std::int64_t allocations() {
  const auto lock = lock_device();
  return memory().requests;
}

size_t live_bytes() {
  const auto lock = lock_device();
  return memory().live_bytes;
}

}  // namespace stand_in

using namespace stand_in;

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  *free_bytes = total_memory - live_bytes();
  *total_bytes = total_memory;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** data, size_t bytes) {
  const auto lock = lock_device();
  return allocate(data, bytes);
}

// CUDA does not promise to wait for the work that uses the memory.
cudaError_t cudaFree(void* data) {
  const auto lock = lock_device();
  deallocate(data);
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void** data, size_t bytes, unsigned /*flags*/) {
  *data = std::memset(guarded_host_pages(round_up(bytes, page_bytes())), poison, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  if (properties->allocType != cudaMemAllocationTypePinned || properties->location.type != cudaMemLocationTypeDevice ||
      properties->location.id != 0) {
    return refuse(cudaErrorInvalidValue);
  }
  *pool = &immortal<CUmemPoolHandle_st>();
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr /*which*/, void* value) {
  return pool != nullptr && value != nullptr ? cudaSuccess : refuse(cudaErrorInvalidValue);
}

cudaError_t cudaMallocFromPoolAsync(void** data, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  const auto lock = lock_device();
  if (pool == nullptr) return refuse(cudaErrorInvalidValue);
  // A pool can reuse what the stream is about to free.
  if (bytes > total_memory - memory().live_bytes) run_stream(stream);
  return allocate(data, bytes);
}

cudaError_t cudaFreeAsync(void* data, cudaStream_t stream) {
  const auto lock = lock_device();
  return enqueue(stream, [data] { deallocate(data); }, false);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind /*kind*/, cudaStream_t stream) {
  const auto lock = lock_device();
  for (const void* side : {static_cast<const void*>(to), from}) {
    if (side == nullptr || (is_device_address(side) && !is_device_range(side, bytes))) {
      return refuse(cudaErrorInvalidValue);
    }
  }
  const auto [low, high] = std::minmax({reinterpret_cast<std::uintptr_t>(to), reinterpret_cast<std::uintptr_t>(from)});
  if (high - low < bytes) abort_with("the two sides of a copy overlap");
  if (is_device_address(from)) return enqueue(stream, [=] { std::memcpy(to, from, bytes); });
  if (!is_device_address(to)) {
    run_stream(stream);
    std::memcpy(to, from, bytes);
    return cudaSuccess;
  }
  // Pageable memory is staged before the call returns.
  const auto* source = static_cast<const char*>(from);
  return enqueue(stream,
                 [to, staged = std::vector(source, source + bytes)] { std::memcpy(to, staged.data(), staged.size()); });
}

cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream) {
  const auto lock = lock_device();
  if (!is_device_range(to, bytes)) return refuse(cudaErrorInvalidValue);
  return enqueue(stream, [=] { std::memset(to, byte, bytes); });
}

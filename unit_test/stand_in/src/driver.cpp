// Virtual memory management, with the rules that cuda.h gives for each call.
#include <cuda.h>
#include <stand_in/control.hpp>

#include "device.hpp"
#include "memory.hpp"
#include "pages.hpp"

#include <map>
#include <string_view>

namespace stand_in {
namespace {

// Real devices have 2 MiB. Less keeps small grids cheap, and makes them grow more often.
constexpr size_t granularity = size_t{64} << 10;

struct Physical {
  size_t bytes;
  int references;
};

struct Mapping {
  CUmemGenericAllocationHandle handle;
  size_t bytes;
};

struct Reservation {
  char* unaligned_start;
  size_t bytes;
};

struct Driver {
  std::map<CUdeviceptr, Reservation> reservations;
  std::map<CUdeviceptr, Mapping> mappings;
  std::map<CUmemGenericAllocationHandle, Physical> physical;
  CUmemGenericAllocationHandle last_handle = 0;
};

Driver& driver() { return immortal<Driver>(); }

char* pointer(CUdeviceptr address) { return reinterpret_cast<char*>(address); }  // NOLINT(performance-no-int-to-ptr)
bool is_granular(size_t bytes) { return bytes > 0 && bytes % granularity == 0; }
bool is_the_device(CUmemLocation location) { return location.type == CU_MEM_LOCATION_TYPE_DEVICE && location.id == 0; }
bool is_valid(const CUmemAllocationProp& properties) {
  return properties.type == CU_MEM_ALLOCATION_TYPE_PINNED && is_the_device(properties.location);
}

// The back end could do nothing about these errors, or would take them for a lack of memory.
void require(bool condition, const char* rule) {
  if (!condition) abort_with(rule);
}

bool overlaps_mapping(CUdeviceptr start, size_t bytes) {
  auto next = driver().mappings.lower_bound(start + bytes);
  if (next == driver().mappings.begin()) return false;
  --next;
  return next->first + next->second.bytes > start;
}

void drop_reference(CUmemGenericAllocationHandle handle) {
  const auto found = driver().physical.find(handle);
  require(found != driver().physical.end(), "a handle was released that is not live");
  if (--found->second.references > 0) return;
  return_memory(found->second.bytes);
  driver().physical.erase(found);
}

CUresult get_granularity(size_t* bytes, const CUmemAllocationProp* properties, CUmemAllocationGranularity_flags) {
  *bytes = granularity;
  return is_valid(*properties) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult address_reserve(CUdeviceptr* start, size_t bytes, size_t alignment, CUdeviceptr hint,
                         unsigned long long flags) {
  const auto lock = lock_device();
  require(is_granular(bytes) && (alignment == 0 || alignment == granularity) && hint == 0 && flags == 0,
          "cuMemAddressReserve got a bad argument");
  char* addresses = reserve_addresses(bytes + granularity);
  if (addresses == nullptr) return CUDA_ERROR_OUT_OF_MEMORY;
  *start = round_up(reinterpret_cast<std::uintptr_t>(addresses), alignment > 0 ? alignment : 1);
  driver().reservations[*start] = {addresses, bytes};
  return CUDA_SUCCESS;
}

CUresult address_free(CUdeviceptr start, size_t bytes) {
  const auto lock = lock_device();
  const auto reservation = driver().reservations.extract(start);
  require(reservation && reservation.mapped().bytes == bytes, "cuMemAddressFree takes exactly what was reserved");
  require(!overlaps_mapping(start, bytes), "cuMemAddressFree got addresses that are still mapped");
  free_addresses(reservation.mapped().unaligned_start, bytes + granularity);
  return CUDA_SUCCESS;
}

CUresult create(CUmemGenericAllocationHandle* handle, size_t bytes, const CUmemAllocationProp* properties,
                unsigned long long flags) {
  const auto lock = lock_device();
  require(is_granular(bytes) && is_valid(*properties) && flags == 0, "cuMemCreate got a bad argument");
  if (!take_memory(bytes)) return CUDA_ERROR_OUT_OF_MEMORY;
  *handle = ++driver().last_handle;
  driver().physical[*handle] = {bytes, 1};
  return CUDA_SUCCESS;
}

CUresult release(CUmemGenericAllocationHandle handle) {
  const auto lock = lock_device();
  drop_reference(handle);
  return CUDA_SUCCESS;
}

CUresult map(CUdeviceptr start, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
             unsigned long long flags) {
  const auto lock = lock_device();
  auto reservation = driver().reservations.upper_bound(start);
  require(reservation != driver().reservations.begin(), "cuMemMap got addresses that are not reserved");
  --reservation;
  require(start + bytes <= reservation->first + reservation->second.bytes,
          "cuMemMap got addresses that are not reserved");
  require(start % granularity == 0 && offset == 0 && flags == 0, "cuMemMap got a bad argument");
  require(!overlaps_mapping(start, bytes), "cuMemMap got addresses that are mapped already");
  const auto memory = driver().physical.find(handle);
  require(memory != driver().physical.end() && memory->second.bytes == bytes, "cuMemMap takes a whole live handle");
  ++memory->second.references;
  driver().mappings[start] = {handle, bytes};
  return CUDA_SUCCESS;
}

// Mapped memory cannot be used until this call.
CUresult set_access(CUdeviceptr start, size_t bytes, const CUmemAccessDesc* access, size_t count) {
  const auto lock = lock_device();
  const auto mapping = driver().mappings.find(start);
  require(mapping != driver().mappings.end() && mapping->second.bytes == bytes, "cuMemSetAccess takes a whole mapping");
  require(count == 1 && is_the_device(access->location), "cuMemSetAccess got a bad argument");
  if (!is_mapped(pointer(start), bytes)) map_pages(pointer(start), bytes);
  return CUDA_SUCCESS;
}

CUresult unmap(CUdeviceptr start, size_t bytes) {
  const auto lock = lock_device();
  const auto mapping = driver().mappings.extract(start);
  require(mapping && mapping.mapped().bytes == bytes, "cuMemUnmap takes exactly what was mapped");
  unmap_pages(pointer(start), bytes);
  drop_reference(mapping.mapped().handle);
  return CUDA_SUCCESS;
}

template <class Declared>
void* as_declared(Declared* function) {
  return reinterpret_cast<void*>(function);
}

void* entry_point(std::string_view name) {
#define STAND_IN_ENTRY_POINT(declared, function) \
  if (name == #declared) return as_declared<decltype(declared)>(function)
  STAND_IN_ENTRY_POINT(cuMemGetAllocationGranularity, get_granularity);
  STAND_IN_ENTRY_POINT(cuMemAddressReserve, address_reserve);
  STAND_IN_ENTRY_POINT(cuMemAddressFree, address_free);
  STAND_IN_ENTRY_POINT(cuMemCreate, create);
  STAND_IN_ENTRY_POINT(cuMemRelease, release);
  STAND_IN_ENTRY_POINT(cuMemMap, map);
  STAND_IN_ENTRY_POINT(cuMemSetAccess, set_access);
  STAND_IN_ENTRY_POINT(cuMemUnmap, unmap);
  return nullptr;
}

}  // namespace

size_t reserved_bytes() {
  const auto lock = lock_device();
  size_t total = 0;
  for (const auto& reservation : driver().reservations) total += reservation.second.bytes;
  return total;
}

}  // namespace stand_in

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned /*version*/,
                                             unsigned long long /*flags*/, cudaDriverEntryPointQueryResult* found) {
  *function = stand_in::entry_point(name);
  *found = *function != nullptr ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
  return cudaSuccess;
}

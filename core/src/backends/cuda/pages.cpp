#include "pages.hpp"

#include <sporos/core/error.hpp>
#include <sporos/core/math/integers.hpp>

#include "device.hpp"

#include <cuda.h>

#include <map>
#include <mutex>
#include <string>

namespace sporos::detail::cuda {
namespace {

// Found at run time: a program that linked libcuda would not start on a machine with no driver.
template <class Function>
Function* driver_function(const char* name) {
  constexpr unsigned interface_version = 12000;
  void* function = nullptr;
  cudaDriverEntryPointQueryResult found{};
  check(cudaGetDriverEntryPointByVersion(name, &function, interface_version, cudaEnableDefault, &found), name);
  if (found != cudaDriverEntryPointSuccess) throw Error(std::string("the CUDA driver lacks ") + name);
  return reinterpret_cast<Function*>(function);
}

#define SPOROS_DRIVER_FUNCTION(name) driver_function<decltype(name)>(#name)

struct Driver {
  decltype(&cuMemAddressReserve) reserve = SPOROS_DRIVER_FUNCTION(cuMemAddressReserve);
  decltype(&cuMemAddressFree) free = SPOROS_DRIVER_FUNCTION(cuMemAddressFree);
  decltype(&cuMemCreate) create = SPOROS_DRIVER_FUNCTION(cuMemCreate);
  decltype(&cuMemRelease) release = SPOROS_DRIVER_FUNCTION(cuMemRelease);
  decltype(&cuMemMap) map = SPOROS_DRIVER_FUNCTION(cuMemMap);
  decltype(&cuMemUnmap) unmap = SPOROS_DRIVER_FUNCTION(cuMemUnmap);
  decltype(&cuMemSetAccess) set_access = SPOROS_DRIVER_FUNCTION(cuMemSetAccess);
  CUmemAllocationProp properties{};
  size_t granularity = 0;

  // The size of each mapping, by its address: cuMemUnmap takes exactly what cuMemMap was given.
  std::map<CUdeviceptr, size_t> mappings;
  std::mutex mutex;

  Driver() {
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = device().ordinal;
    const auto get_granularity = SPOROS_DRIVER_FUNCTION(cuMemGetAllocationGranularity);
    if (get_granularity(&granularity, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM) != CUDA_SUCCESS) {
      throw Error("sparse grids need CUDA's virtual memory management, which this device lacks");
    }
  }
};

// Never destroyed: a grid at namespace scope may outlive any static object.
Driver& driver() {
  static auto* const instance = new Driver;
  return *instance;
}

CUdeviceptr address_of(const char* start) { return reinterpret_cast<std::uintptr_t>(start); }

// Any other failure throws, so that it is not taken for a full device.
bool had_memory(CUresult status, const char* call) {
  if (status == CUDA_SUCCESS || status == CUDA_ERROR_OUT_OF_MEMORY) return status == CUDA_SUCCESS;
  throw Error(std::string(call) + " failed with CUresult " + std::to_string(static_cast<int>(status)));
}

}  // namespace

AddressRange reserve_pages(size_t bytes) {
  const size_t granularity = driver().granularity;
  for (bytes = round_up(bytes, granularity);; bytes = round_up(bytes / 2, granularity)) {
    CUdeviceptr start = 0;
    if (driver().reserve(&start, bytes, granularity, 0, 0) == CUDA_SUCCESS) {
      return {reinterpret_cast<char*>(start), bytes};  // NOLINT(performance-no-int-to-ptr): the driver's type.
    }
    if (bytes == granularity) return {};
  }
}

size_t commit_pages(AddressRange range, size_t committed, size_t bytes) {
  Driver& cu = driver();
  const size_t added = round_up(bytes, cu.granularity) - committed;
  const CUdeviceptr start = address_of(range.start) + committed;
  CUmemGenericAllocationHandle memory{};
  if (!had_memory(cu.create(&memory, added, &cu.properties, 0), "cuMemCreate")) return committed;
  const CUresult mapped = cu.map(start, added, 0, memory, 0);
  cu.release(memory);  // The mapping keeps the memory alive.
  if (!had_memory(mapped, "cuMemMap")) return committed;
  const CUmemAccessDesc access{cu.properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  const CUresult opened = cu.set_access(start, added, &access, 1);
  if (opened != CUDA_SUCCESS) cu.unmap(start, added);
  if (!had_memory(opened, "cuMemSetAccess")) return committed;
  const std::lock_guard lock(cu.mutex);
  cu.mappings[start] = added;
  return committed + added;
}

// Only whole mappings can go.
size_t decommit_pages(AddressRange range, size_t bytes) noexcept {
  cudaDeviceSynchronize();  // Unlike cudaFree, unmapping need not wait for the kernels that use the memory.
  Driver& cu = driver();
  const std::lock_guard lock(cu.mutex);
  const CUdeviceptr start = address_of(range.start);
  size_t kept = 0;
  for (auto mapping = cu.mappings.lower_bound(start);
       mapping != cu.mappings.end() && mapping->first < start + range.bytes;) {
    if (kept < bytes) {
      kept += mapping++->second;
    } else {
      cu.unmap(mapping->first, mapping->second);
      mapping = cu.mappings.erase(mapping);
    }
  }
  return kept;
}

void release_pages(AddressRange range) noexcept {
  decommit_pages(range, 0);
  driver().free(address_of(range.start), range.bytes);
}

}  // namespace sporos::detail::cuda

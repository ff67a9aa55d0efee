#include "device.hpp"

#include <nvtx3/nvToolsExt.h>
#include <stand_in/control.hpp>

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace stand_in {
namespace {

struct Device {
  std::mutex mutex;
  bool has_failed = false;
  std::string failure;

  Device() {
    if (const char* seed = std::getenv("SPOROS_STAND_IN_SEED")) random_state = std::strtoull(seed, nullptr, 10);
  }
};

thread_local cudaError_t last_error = cudaSuccess;
thread_local int range_depth = 0;

}  // namespace

std::unique_lock<std::mutex> lock_device() {
  if (in_kernel) abort_with("a kernel called the CUDA runtime");
  return std::unique_lock(immortal<Device>().mutex);
}

cudaError_t refuse(cudaError_t error) { return last_error = error; }

void note_kernel_failure(const std::string& reason) {
  immortal<Device>().has_failed = true;
  immortal<Device>().failure = reason;
}

bool kernel_has_failed() { return immortal<Device>().has_failed; }

void abort_with(const char* reason) {
  std::fprintf(stderr, "stand-in: %s\n", reason);
  std::abort();
}

void set_seed(std::uint64_t seed) {
  const auto lock = lock_device();
  random_state = seed;
}

int open_ranges() { return range_depth; }

}  // namespace stand_in

using namespace stand_in;

cudaError_t cudaGetLastError() {
  const auto lock = lock_device();
  if (last_error == cudaErrorLaunchFailure) immortal<Device>().has_failed = false;
  return std::exchange(last_error, cudaSuccess);
}

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaSuccess:
      return "no error";
    case cudaErrorInvalidValue:
      return "invalid argument";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInvalidConfiguration:
      return "invalid configuration argument";
    case cudaErrorNoDevice:
    case cudaErrorInvalidDevice:
      return "no such device";
    case cudaErrorInvalidResourceHandle:
      return "invalid resource handle";
    case cudaErrorLaunchFailure:
      return immortal<Device>().failure.c_str();
  }
  return "unrecognized error code";
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* ordinal) {
  *ordinal = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int ordinal) { return ordinal == 0 ? cudaSuccess : refuse(cudaErrorInvalidDevice); }

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int ordinal) {
  if (ordinal != 0) return refuse(cudaErrorInvalidDevice);
  switch (which) {
    case cudaDevAttrComputeCapabilityMajor:
      *value = 9;
      break;
    case cudaDevAttrComputeCapabilityMinor:
      *value = 0;
      break;
    case cudaDevAttrMultiProcessorCount:
      *value = multiprocessors;
      break;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
      *value = multiprocessor_threads;
      break;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      *value = static_cast<int>(max_shared_bytes);
      break;
  }
  return cudaSuccess;
}

int nvtxRangePushA(const char* /*label*/) { return range_depth++; }

int nvtxRangePop() {
  if (range_depth == 0) abort_with("nvtxRangePop found no open range");
  return --range_depth;
}

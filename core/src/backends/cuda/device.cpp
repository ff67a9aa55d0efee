#include "device.hpp"

#include <sporos/core/error.hpp>

#include "../runtimes.hpp"

#include <nvtx3/nvToolsExt.h>

#include <atomic>
#include <mutex>
#include <string>

namespace sporos {
namespace detail {
namespace {

std::atomic<bool> started{false};
std::atomic<bool> many_streams{false};

cudaError_t look_for_device() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  return status == cudaSuccess && count == 0 ? cudaErrorNoDevice : status;
}

cuda::Device start_device() {
  using cuda::check;
  if (const cudaError_t status = look_for_device(); status != cudaSuccess) {
    throw Error(std::string("Cuda needs an NVIDIA GPU and its driver, and this machine has no usable one (") +
                cudaGetErrorString(status) + "); the host spaces still work");
  }
  cuda::Device device;
  check(cudaGetDevice(&device.ordinal), "cudaGetDevice");
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, device.ordinal), "cudaDeviceGetAttribute");
    return value;
  };
  const int capability =
      10 * attribute(cudaDevAttrComputeCapabilityMajor) + attribute(cudaDevAttrComputeCapabilityMinor);
  for (const cuda::Architecture& row : cuda::architectures) {
    if (row.capability <= capability) device.architecture = row;
  }
  device.multiprocessors = attribute(cudaDevAttrMultiProcessorCount);
  device.threads_per_multiprocessor = attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  device.max_shared_bytes = static_cast<size_t>(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
  size_t free_memory = 0;
  check(cudaMemGetInfo(&free_memory, &device.total_memory), "cudaMemGetInfo");

  // The application's default pool gives its memory back at every fence, which would slow each reduction.
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device.ordinal;
  check(cudaMemPoolCreate(&device.workspace_pool, &properties), "cudaMemPoolCreate");
  uint64_t kept_bytes = uint64_t{64} << 20;
  check(cudaMemPoolSetAttribute(device.workspace_pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
        "cudaMemPoolSetAttribute");
  started = true;
  return device;
}

}  // namespace

void cuda::check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // The application's own checks must not find it again.
  throw Error(std::string(call) + " failed: " + cudaGetErrorString(status));
}

const cuda::Device& cuda::device() {
  static const Device first = start_device();
  // Each host thread has its own current device, which the application may change. Setting it also gives a new thread
  // the context that driver calls need. Destructors come here, so a failure is left for the next call to report.
  thread_local bool has_context = false;
  int current = first.ordinal;
  cudaGetDevice(&current);
  if (!has_context || current != first.ordinal) has_context = cudaSetDevice(first.ordinal) == cudaSuccess;
  return first;
}

cudaStream_t cuda::working_stream(AnySpace space) {
  auto* const stream = stream_of(space);
  static auto* const first = stream;
  static std::once_flag second;
  // One handle stands for a different stream on each thread.
  if (stream != first || stream == cudaStreamPerThread) {
    std::call_once(second, [] {
      many_streams = true;
      cudaDeviceSynchronize();  // A failure stays for the next call to report.
    });
  }
  return stream;
}

bool cuda::has_many_streams() { return many_streams; }

bool cuda_is_started() { return started; }

void push_nvtx_range(std::string_view label) {
  char text[128] = {};
  label.copy(text, sizeof(text) - 1);
  nvtxRangePushA(text);
}

void pop_nvtx_range() { nvtxRangePop(); }

}  // namespace detail

bool Cuda::is_available() { return detail::look_for_device() == cudaSuccess; }

}  // namespace sporos

#include <sporos/core/detail/application.hpp>
#include <sporos/core/detail/fault.hpp>
#include <sporos/core/detail/launch.hpp>
#include <sporos/core/error.hpp>

#include "runtimes.hpp"

namespace sporos {
namespace detail {

constinit const Application* application = nullptr;

void throw_error(const char* message) { throw Error(message); }

Runtime& runtime([[maybe_unused]] AnySpace space) {
#ifdef SPOROS_ENABLE_CUDA
  if (!space.on_host()) return cuda_runtime();
#endif
  return host_runtime();
}

int concurrency(AnySpace space) { return runtime(space).concurrency(space); }

CUstream_st* stream_of(AnySpace space) {
  return space.stream == nullptr && application != nullptr ? application->default_stream() : space.stream;
}

void fence(AnySpace space) {
  require_outside_kernel("fence");
  runtime(space).wait(space);
  FaultSource::throw_pending(space, space.on_host());
}

void fence_devices() {
#ifdef SPOROS_ENABLE_CUDA
  if (!cuda_is_started()) return;
  cuda_runtime().wait_for_all();
  FaultSource::throw_pending(Cuda(), true);
#endif
}

}  // namespace detail

void fence() {
  detail::fence(Serial());
  detail::fence_devices();
}

}  // namespace sporos

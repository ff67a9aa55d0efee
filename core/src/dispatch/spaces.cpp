#include <sporos/core/dispatch/application.hpp>
#include <sporos/core/dispatch/fault.hpp>
#include <sporos/core/dispatch/launch.hpp>
#include <sporos/core/error.hpp>

#include "../backends/runtimes.hpp"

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

void wait(AnySpace space) { runtime(space).wait(space); }

void fence_devices() {
#ifdef SPOROS_ENABLE_CUDA
  if (!cuda_is_started()) return;
  cuda_runtime().wait_for_all();
  FaultSource::throw_pending(Cuda(), true);
#endif
}

}  // namespace detail

#ifdef SPOROS_ENABLE_OPENMP
OpenMP::OpenMP(int threads) {
  if (threads < 1) throw LaunchError("OpenMP needs at least 1 thread, but was given " + std::to_string(threads));
  self_.threads = threads;
}
#endif

void fence() {
  detail::fence(Serial());
  detail::fence_devices();
}

}  // namespace sporos

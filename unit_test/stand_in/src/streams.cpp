#include "streams.hpp"

#include <stand_in/control.hpp>

#include "device.hpp"
#include "pages.hpp"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

struct CUgraph_st : std::vector<std::function<void()>> {};
struct CUgraphExec_st : CUgraph_st {};

struct CUstream_st {
  bool is_blocking;
  bool is_destroyed = false;
  cudaGraph_t capture = nullptr;
};

namespace stand_in {
namespace {

// A real queue is finite too.
constexpr size_t max_queued = 1024;

struct Work {
  cudaStream_t stream;
  std::function<void()> run;
  bool is_due = false;
};

struct Streams {
  std::vector<Work> queued;
  // Never freed, so that the use of a destroyed stream can be refused.
  std::vector<cudaStream_t> created;
  std::int64_t synchronisations = 0;
  std::int64_t device_synchronisations = 0;
  std::int64_t operations = 0;
};

Streams& streams() { return immortal<Streams>(); }

bool is_valid(cudaStream_t stream) { return stream == nullptr || !stream->is_destroyed; }

// The default stream and the blocking streams wait for each other's earlier work.
bool are_ordered(cudaStream_t a, cudaStream_t b) {
  return a == b || (a == nullptr && b->is_blocking) || (b == nullptr && a->is_blocking);
}

cudaError_t finish_synchronising() {
  ++streams().synchronisations;
  return kernel_has_failed() ? refuse(cudaErrorLaunchFailure) : cudaSuccess;
}

}  // namespace

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work, bool is_operation) {
  if (!is_valid(stream)) return refuse(cudaErrorInvalidResourceHandle);
  if (stream != nullptr && stream->capture != nullptr) {
    stream->capture->push_back(std::move(work));
    return cudaSuccess;
  }
  streams().operations += is_operation ? 1 : 0;
  if (streams().queued.size() >= max_queued) run_stream(stream);
  streams().queued.push_back({stream, std::move(work)});
  return cudaSuccess;
}

void run_stream(cudaStream_t stream) {
  std::vector<Work>& queued = streams().queued;
  std::set<cudaStream_t> waiting;
  for (auto work = queued.rbegin(); work != queued.rend(); ++work) {
    const auto waits_for_it = [&](cudaStream_t later) { return are_ordered(work->stream, later); };
    work->is_due = work->stream == stream || (stream == nullptr && waits_for_it(stream)) ||
                   std::any_of(waiting.begin(), waiting.end(), waits_for_it);
    if (work->is_due) waiting.insert(work->stream);
  }
  if (waiting.empty()) return;
  const DeviceAccess access;
  for (const Work& work : queued) {
    if (work.is_due) work.run();
  }
  std::erase_if(queued, [](const Work& work) { return work.is_due; });
}

std::int64_t synchronisations() {
  const auto lock = lock_device();
  return streams().synchronisations;
}

std::int64_t device_synchronisations() {
  const auto lock = lock_device();
  return streams().device_synchronisations;
}

std::int64_t operations() {
  const auto lock = lock_device();
  return streams().operations;
}

}  // namespace stand_in

using namespace stand_in;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  const auto lock = lock_device();
  *stream = streams().created.emplace_back(new CUstream_st{flags != cudaStreamNonBlocking});
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const auto lock = lock_device();
  if (stream == nullptr || !is_valid(stream)) return refuse(cudaErrorInvalidResourceHandle);
  stream->is_destroyed = true;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const auto lock = lock_device();
  if (!is_valid(stream)) return refuse(cudaErrorInvalidResourceHandle);
  run_stream(stream);
  return finish_synchronising();
}

cudaError_t cudaDeviceSynchronize() {
  const auto lock = lock_device();
  ++streams().device_synchronisations;
  // The newest stream goes first, which shows up work that counts on the order between streams.
  while (!streams().queued.empty()) run_stream(streams().queued.back().stream);
  return finish_synchronising();
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  const auto lock = lock_device();
  if (stream == nullptr || !is_valid(stream) || stream->capture != nullptr) return refuse(cudaErrorInvalidValue);
  stream->capture = new CUgraph_st;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  const auto lock = lock_device();
  if (stream == nullptr || stream->capture == nullptr) return refuse(cudaErrorInvalidValue);
  *graph = std::exchange(stream->capture, nullptr);
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* ready, cudaGraph_t graph, unsigned long long /*flags*/) {
  *ready = new CUgraphExec_st{*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
  const auto lock = lock_device();
  return enqueue(stream, [graph = *ready] {
    for (const auto& work : graph) work();
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) {
  delete ready;
  return cudaSuccess;
}

// Recording kernels as a graph. They go to a stream of the recording's own, since the default one cannot be captured.
#include "graph.hpp"

#include <sporos/core/backends/cuda/launch.hpp>

#include "../runtimes.hpp"
#include "device.hpp"

namespace sporos::detail {
namespace {

using cuda::check;

class Recording;
thread_local Recording* recording = nullptr;

class Recording {
 public:
  Recording() {
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
    recording = this;
  }
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() {
    recording = nullptr;
    if (is_capturing_) cudaStreamEndCapture(stream, &graph_);
    if (graph_ != nullptr) cudaGraphDestroy(graph_);
    cudaStreamDestroy(stream);
  }

  cudaGraph_t capture(const std::function<void()>& launch_all) {
    // Relaxed, so that other threads may allocate and wait meanwhile.
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "cudaStreamBeginCapture");
    is_capturing_ = true;
    launch_all();
    is_capturing_ = false;
    check(cudaStreamEndCapture(stream, &graph_), "cudaStreamEndCapture");
    return graph_;
  }

  cudaStream_t stream = nullptr;
  bool is_spoilt = false;

 private:
  cudaGraph_t graph_ = nullptr;
  bool is_capturing_ = false;
};

}  // namespace

CUstream_st* cuda::stream_for_kernel(AnySpace space) {
  return recording != nullptr ? recording->stream : working_stream(space);
}

void cuda::spoil_recording() {
  if (recording != nullptr) recording->is_spoilt = true;
}

std::shared_ptr<void> record_graph(const std::function<void()>& launch_all) {
  cuda::device();
  Recording own;
  auto* const graph = own.capture(launch_all);
  if (own.is_spoilt) return nullptr;
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiateWithFlags(&ready, graph, 0), "cudaGraphInstantiateWithFlags");
  return {ready, cudaGraphExecDestroy};
}

void queue_graph(AnySpace space, void* graph) {
  cuda::device();
  check(cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph), cuda::working_stream(space)), "cudaGraphLaunch");
}

}  // namespace sporos::detail

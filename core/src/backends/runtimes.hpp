// The runtimes that this build has.
#pragma once

#include <sporos/core/backends/runtime.hpp>

#include <functional>
#include <memory>
#include <string_view>

namespace sporos::detail {

Runtime& host_runtime();

#ifdef SPOROS_ENABLE_CUDA
// Throws Error on a machine with no driver or device.
Runtime& cuda_runtime();
// False until Cuda has been used, so that a program which keeps to the host never touches the driver.
bool cuda_is_started();

// The kernels that this thread launches in the call, which do not run. Null if they cannot be a graph.
std::shared_ptr<void> record_graph(const std::function<void()>& launch_all);
void queue_graph(AnySpace space, void* graph);

// Ranges on the timeline of NVIDIA's profilers.
void push_nvtx_range(std::string_view label);
void pop_nvtx_range();
#endif

}  // namespace sporos::detail

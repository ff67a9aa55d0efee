// The runtimes that this build has.
#pragma once

#include <sporos/core/backends/runtime.hpp>

#include <string_view>

namespace sporos::detail {

Runtime& host_runtime();

#ifdef SPOROS_ENABLE_CUDA
// Throws Error on a machine with no driver or device.
Runtime& cuda_runtime();
// False until Cuda has been used, so that a program which keeps to the host never touches the driver.
bool cuda_is_started();

// Ranges on the timeline of NVIDIA's profilers.
void push_nvtx_range(std::string_view label);
void pop_nvtx_range();
#endif

}  // namespace sporos::detail

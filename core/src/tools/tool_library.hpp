// The Kokkos Tools library that Sporos loads itself, when there is no application to do it.
#pragma once

#include <sporos/core/tools/tools.hpp>

namespace sporos::detail::tools {

// The first call loads and starts the library that KOKKOS_TOOLS_LIBS names, or throws Error.
const Listener& tool_library();

// A tool may use MPI for its report, so MPI_Finalize has to finish it. That can be arranged only once MPI has started,
// so every event calls this, one at a time.
void finish_tool_before_mpi();

// The fence that a tool may ask for. It throws nothing, since the tool is between us and the caller.
void wait_for_kernels() noexcept;

}  // namespace sporos::detail::tools

// The Kokkos Tools library that Sporos loads itself, when there is no application to do it.
#pragma once

#include <sporos/core/detail/tools.hpp>

namespace sporos::detail::tools {

// The first call loads and starts the library that KOKKOS_TOOLS_LIBS names, or throws Error.
const Listener& tool_library();

}  // namespace sporos::detail::tools

#pragma once

#include <sporos/openvdb/detail/exchange.hpp>

namespace sporos::detail {

// Throws DomainError if storing the cells as 16-bit floats would do more than round them.
void require_halves(const VdbCells& cells);

}  // namespace sporos::detail

#pragma once

#include <sporos/openvdb/detail/exchange.hpp>

namespace sporos::detail {

// In quotes, and on one line whatever a file has in it.
std::string in_quotes(std::string_view text);
std::string to_string(VdbType type);

// The chosen grid's place in the list. Throws an Error that lists the grids unless exactly one is meant.
size_t choose(const std::vector<VdbGridInfo>& grids, const VdbChoice& choice);

}  // namespace sporos::detail

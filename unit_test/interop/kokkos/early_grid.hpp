#pragma once

#include <sporos/containers.hpp>

namespace test {

using EarlyGrid = sporos::SparseGrid<sporos::Tree<sporos::Pointer<>, sporos::Bitmasked<8>>, sporos::Serial>;
extern const EarlyGrid early_grid;

}  // namespace test

// D3Q19 with no library: a list of fluid cells in scan order, each with its 19 numbers together and a link to where
// each one comes from.
#pragma once

#include "trial.hpp"

#include <vector>

namespace bench {

// `is_fluid` is a periodic box of n^3 cells. The result is the total momentum along the force.
template <class T>
Trial lbm_by_list(const std::vector<char>& is_fluid, int n, double tau, double force);

}  // namespace bench

// Linear solvers on the active cells of a grid.
#pragma once

#include <sporos/algorithms/solvers/conjugate_gradients.hpp>
#include <sporos/algorithms/solvers/multigrid.hpp>
#include <sporos/containers.hpp>

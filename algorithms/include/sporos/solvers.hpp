// Linear solvers on the active cells of a grid.
#pragma once

#include <sporos/algorithms/conjugate_gradients.hpp>
#include <sporos/algorithms/multigrid.hpp>
#include <sporos/containers.hpp>

// Sparse grids, their views, and the policies that loop over them.
#pragma once

#include <sporos/containers/activation.hpp>
#include <sporos/containers/active_policy.hpp>
#include <sporos/containers/active_team_policy.hpp>
#include <sporos/containers/cell_list.hpp>
#include <sporos/containers/coord.hpp>
#include <sporos/containers/shapes.hpp>
#include <sporos/containers/sparse_grid.hpp>
#include <sporos/containers/sparse_view.hpp>
#include <sporos/containers/stencil.hpp>
#include <sporos/containers/tree.hpp>
#include <sporos/core.hpp>

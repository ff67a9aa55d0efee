// Sparse grids, their views, and the policies that loop over them.
#pragma once

#include <sporos/containers/fields/cell_list.hpp>
#include <sporos/containers/fields/packed_view.hpp>
#include <sporos/containers/fields/sparse_grid.hpp>
#include <sporos/containers/fields/sparse_view.hpp>
#include <sporos/containers/traversal/activation.hpp>
#include <sporos/containers/traversal/active_policy.hpp>
#include <sporos/containers/traversal/active_team_policy.hpp>
#include <sporos/containers/traversal/shapes.hpp>
#include <sporos/containers/traversal/stencil.hpp>
#include <sporos/containers/tree/coord.hpp>
#include <sporos/containers/tree/tree.hpp>
#include <sporos/core.hpp>

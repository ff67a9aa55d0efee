// Operations on whole grids and views.
#pragma once

#include <sporos/algorithms/particles/bins.hpp>
#include <sporos/algorithms/particles/from_grid.hpp>
#include <sporos/algorithms/particles/gather.hpp>
#include <sporos/algorithms/particles/scatter.hpp>
#include <sporos/algorithms/particles/to_grid.hpp>
#include <sporos/algorithms/sampling/rays.hpp>
#include <sporos/algorithms/sampling/sampling.hpp>
#include <sporos/algorithms/solvers/vector_ops.hpp>
#include <sporos/algorithms/topology/set_operations.hpp>
#include <sporos/algorithms/transfer/dense_copy.hpp>
#include <sporos/algorithms/transfer/numbering.hpp>
#include <sporos/algorithms/transfer/pack.hpp>
#include <sporos/algorithms/transfer/packed_copy.hpp>
#include <sporos/algorithms/transfer/sparse_copy.hpp>
#include <sporos/algorithms/transfer/transform.hpp>
#include <sporos/containers.hpp>
#include <sporos/solvers.hpp>

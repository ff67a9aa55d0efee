// Operations on whole grids and views.
#pragma once

#include <sporos/algorithms/bins.hpp>
#include <sporos/algorithms/dense_copy.hpp>
#include <sporos/algorithms/gather.hpp>
#include <sporos/algorithms/numbering.hpp>
#include <sporos/algorithms/pack.hpp>
#include <sporos/algorithms/rays.hpp>
#include <sporos/algorithms/sampling.hpp>
#include <sporos/algorithms/scatter.hpp>
#include <sporos/algorithms/sparse_copy.hpp>
#include <sporos/algorithms/topology.hpp>
#include <sporos/algorithms/transform.hpp>
#include <sporos/algorithms/vector_ops.hpp>
#include <sporos/containers.hpp>
#include <sporos/solvers.hpp>

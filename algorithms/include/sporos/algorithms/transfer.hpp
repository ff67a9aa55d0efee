// Moving values into and out of sparse views.
#pragma once

#include <sporos/algorithms/dense_copy.hpp>
#include <sporos/algorithms/numbering.hpp>
#include <sporos/algorithms/pack.hpp>
#include <sporos/algorithms/sparse_copy.hpp>

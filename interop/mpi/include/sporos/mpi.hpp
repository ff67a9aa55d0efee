// Grids that are spread over the ranks of an MPI communicator.
#pragma once

#include <sporos/mpi/activation.hpp>
#include <sporos/mpi/vector_ops.hpp>
#include <sporos/sporos.hpp>

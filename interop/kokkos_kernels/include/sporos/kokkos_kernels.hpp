// Sparse grids as Kokkos Kernels' matrices and vectors. CMake: find_package(Sporos REQUIRED kokkos_kernels), and link
// Sporos::kokkos_kernels.
#pragma once

#include <sporos/kokkos.hpp>
#include <sporos/kokkos_kernels/assemble.hpp>
#include <sporos/kokkos_kernels/vectors.hpp>

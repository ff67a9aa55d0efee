// Sporos inside a Kokkos application. CMake: find_package(Sporos REQUIRED kokkos), and link Sporos::kokkos.
#pragma once

#include <sporos/sporos.hpp>

#include <Kokkos_Core.hpp>

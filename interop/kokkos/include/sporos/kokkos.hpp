// Sporos inside a Kokkos application. CMake: find_package(Sporos REQUIRED kokkos), and link Sporos::kokkos.
#pragma once

#include <sporos/kokkos/detail/application.hpp>
#include <sporos/kokkos/detail/native.hpp>
#include <sporos/kokkos/views.hpp>
#include <sporos/sporos.hpp>

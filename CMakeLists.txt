cmake_minimum_required(VERSION 4.4)
project(Sporos VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "parallel_for over dense and hierarchical sparse grids, on CPUs and GPUs")

option(Sporos_ENABLE_OPENMP "Build the OpenMP back end" ON)
option(Sporos_ENABLE_CUDA "Build the Cuda back end" OFF)
option(Sporos_ENABLE_DEBUG_CHECKS "Check the bounds of dense views" OFF)
option(Sporos_ENABLE_INSTALL "Install the libraries, the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})
set(Sporos_ENABLE_KOKKOS AUTO CACHE STRING "Build Sporos::kokkos: ON, OFF, or AUTO for when Kokkos is found")
set(Sporos_ENABLE_KOKKOS_KERNELS AUTO CACHE STRING "Build Sporos::kokkos_kernels: ON, OFF or AUTO")
set(Sporos_ENABLE_OPENVDB AUTO CACHE STRING "Build Sporos::openvdb: ON, OFF or AUTO")
set(Sporos_ENABLE_MPI AUTO CACHE STRING "Build Sporos::mpi: ON, OFF or AUTO")

if(PROJECT_IS_TOP_LEVEL)
  option(Sporos_ENABLE_TESTS "Build the unit tests" OFF)
  option(Sporos_ENABLE_BENCHMARKS "Build perf_test" OFF)
  option(Sporos_ENABLE_EXAMPLES "Build the examples" OFF)
  option(BUILD_SHARED_LIBS "Build shared libraries" OFF)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
elseif(NOT Sporos_ENABLE_INSTALL)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)  # Only what the application links is built.
endif()

# nvcc takes no host compiler this new, and a Cuda build may use the same one for all its files.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16 AND NOT Sporos_ENABLE_CUDA)
  message(FATAL_ERROR "Sporos needs GCC 16 or newer, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()
# The headers, and the files that launch kernels, keep to C++20: it is all that nvcc 13.0 has.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(cmake/SporosDevice.cmake)
include(cmake/SporosLibrary.cmake)

if(Sporos_ENABLE_OPENMP)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
endif()
if(Sporos_ENABLE_CUDA)
  sporos_enable_device("75;90")
endif()

sporos_add_library(sporos OPENMP ${Sporos_ENABLE_OPENMP} CUDA ${Sporos_ENABLE_CUDA}
                   DEBUG_CHECKS ${Sporos_ENABLE_DEBUG_CHECKS})
sporos_publish(sporos AS sporos)
if(Sporos_ENABLE_CUDA)
  # The library launches kernels that the application registered, so the two must use one copy of the runtime.
  target_link_libraries(sporos PUBLIC $<IF:$<BOOL:${BUILD_SHARED_LIBS}>,CUDA::cudart,CUDA::cudart_static>)
  sporos_compile_for_device(sporos SOURCES ${sporos_kernel_sources})
endif()
include(cmake/SporosComponents.cmake)

if(Sporos_ENABLE_TESTS)
  enable_testing()
endif()
if(Sporos_ENABLE_EXAMPLES)
  add_subdirectory(example)
endif()
if(Sporos_ENABLE_BENCHMARKS)
  add_subdirectory(perf_test)
endif()
if(Sporos_ENABLE_TESTS)
  add_subdirectory(unit_test)
endif()
if(Sporos_ENABLE_INSTALL)
  include(cmake/SporosInstall.cmake)
endif()

# A build with Cuda leaves the host spaces to the build without.
if(NOT sporos_runs_on_kokkos OR (Sporos_ENABLE_CUDA AND NOT Kokkos_ENABLE_CUDA))
  return()
endif()

sporos_add_test_program(kokkos_kernels_test SOURCES assemble_test.cpp LIBRARIES Sporos::kokkos_kernels)
sporos_compile_as_kokkos_does(kokkos_kernels_test)

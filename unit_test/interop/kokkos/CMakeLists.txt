# A build with Cuda leaves the host spaces to the build without.
if(NOT sporos_runs_on_kokkos OR (Sporos_ENABLE_CUDA AND NOT Kokkos_ENABLE_CUDA))
  return()
endif()

sporos_add_test_program(kokkos_test SOURCES early_grid.cpp kernels_test.cpp spaces_test.cpp views_test.cpp
                        LIBRARIES Sporos::kokkos)
sporos_compile_as_kokkos_does(kokkos_test)
add_dependencies(kokkos_test printing_tool)
target_compile_definitions(kokkos_test PRIVATE PRINTING_TOOL="$<TARGET_FILE:printing_tool>")

if(TARGET sporos_stand_in)
  sporos_add_test_program(default_stream_test SOURCES default_stream_test.cpp LIBRARIES sporos_stand_in)
endif()

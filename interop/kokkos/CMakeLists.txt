add_library(sporos_kokkos INTERFACE)
target_include_directories(sporos_kokkos INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(sporos_kokkos INTERFACE sporos Kokkos::kokkos)

# A Kokkos for Cuda has its own wrapper of nvcc compile the C++ files, which then lack the flags of our CUDA files.
if(Kokkos_ENABLE_CUDA AND Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA" AND NOT Kokkos_COMPILE_LANGUAGE STREQUAL "CUDA")
  target_compile_options(sporos_kokkos INTERFACE
                         "$<$<COMPILE_LANGUAGE:CXX>:--expt-extended-lambda;--expt-relaxed-constexpr>")
endif()

# The tests and the example run on Kokkos's own back ends, so they need Sporos to have each of them.
set(sporos_runs_on_kokkos TRUE PARENT_SCOPE)
foreach(device IN LISTS Kokkos_DEVICES)
  if(NOT device STREQUAL "SERIAL" AND NOT Sporos_ENABLE_${device})
    message(STATUS "Sporos: this Kokkos has the ${device} back end and Sporos has not, so its space is not accepted")
    set(sporos_runs_on_kokkos FALSE PARENT_SCOPE)
  endif()
endforeach()

function(sporos_compile_as_kokkos_does target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20)  # Kokkos raises it if it was built for a later one.
  if(Kokkos_COMPILE_LANGUAGE STREQUAL "CUDA")
    sporos_compile_for_device(${target})
  endif()
endfunction()

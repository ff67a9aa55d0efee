add_library(sporos_kokkos INTERFACE)
target_include_directories(sporos_kokkos INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(sporos_kokkos INTERFACE sporos Kokkos::kokkos)

# A Kokkos for Cuda has its own wrapper of nvcc compile the C++ files, which then lack the flags of our CUDA files.
if(Kokkos_ENABLE_CUDA AND Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
  target_compile_options(sporos_kokkos INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:--expt-extended-lambda;--expt-relaxed-constexpr>")
endif()

add_library(sporos_kokkos_kernels INTERFACE)
target_include_directories(sporos_kokkos_kernels INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(sporos_kokkos_kernels INTERFACE sporos_kokkos Kokkos::kokkoskernels)

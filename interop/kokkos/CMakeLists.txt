add_library(sporos_kokkos INTERFACE)
target_include_directories(sporos_kokkos INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(sporos_kokkos INTERFACE sporos Kokkos::kokkos)

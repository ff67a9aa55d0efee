find_package(CLI11 REQUIRED)

add_subdirectory(laplace)
add_subdirectory(mpm3d)
if(TARGET Sporos::kokkos_kernels AND sporos_runs_on_kokkos)
  add_subdirectory(kokkos_poisson)
endif()

# Each of these checks its own result, so it is also a test.
foreach(name game_of_life layouts level_set poisson)
  add_executable(${name} ${name}/main.cpp)
  target_link_libraries(${name} PRIVATE Sporos::sporos)
  sporos_compile_for_device(${name})
  if(Sporos_ENABLE_TESTS)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive
                                            SKIP_REGULAR_EXPRESSION "Cuda needs an NVIDIA GPU")
  endif()
endforeach()

find_package(PNG REQUIRED)
add_executable(porous_flow porous_flow/main.cpp)
target_link_libraries(porous_flow PRIVATE Sporos::sporos PNG::PNG)
sporos_compile_for_device(porous_flow)

if(TARGET Sporos::mpi)
  add_executable(mpi_cg mpi_cg/main.cpp)
  target_link_libraries(mpi_cg PRIVATE Sporos::mpi)
  sporos_compile_for_device(mpi_cg)
endif()

add_library(file_options OBJECT file_options.cpp)
target_compile_options(file_options PRIVATE -O0)  # The parser is large, and takes no time to run.
target_link_libraries(file_options PRIVATE CLI11::CLI11)
foreach(name level_set poisson)
  target_link_libraries(${name} PRIVATE file_options)
  if(TARGET Sporos::openvdb)
    target_link_libraries(${name} PRIVATE Sporos::openvdb)
    target_compile_definitions(${name} PRIVATE WITH_OPENVDB)
  endif()
endforeach()

add_subdirectory(laplace)
add_subdirectory(mpm3d)
if(TARGET Sporos::kokkos_kernels)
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

if(TARGET Sporos::mpi)
  add_executable(mpi_cg mpi_cg/main.cpp)
  target_link_libraries(mpi_cg PRIVATE Sporos::mpi)
  sporos_compile_for_device(mpi_cg)
endif()

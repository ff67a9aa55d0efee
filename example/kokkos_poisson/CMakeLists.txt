add_executable(kokkos_poisson main.cpp solver.cpp)
target_link_libraries(kokkos_poisson PRIVATE Sporos::kokkos_kernels)
sporos_compile_as_kokkos_does(kokkos_poisson)

if(Sporos_ENABLE_TESTS)
  add_test(NAME kokkos_poisson COMMAND kokkos_poisson)
  set_tests_properties(kokkos_poisson PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endif()

add_executable(poisson main.cpp)
target_link_libraries(poisson PRIVATE Sporos::sporos)
sporos_compile_for_device(poisson)

if(Sporos_ENABLE_TESTS)
  add_test(NAME poisson COMMAND poisson)
  set_tests_properties(poisson PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive
                                          SKIP_REGULAR_EXPRESSION "has no usable one")
endif()

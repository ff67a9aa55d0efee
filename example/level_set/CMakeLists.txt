add_executable(level_set main.cpp)
target_link_libraries(level_set PRIVATE Sporos::sporos)
sporos_compile_for_device(level_set)
if(Sporos_ENABLE_TESTS)
  add_test(NAME level_set COMMAND level_set)
  set_tests_properties(level_set PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive
                                            SKIP_REGULAR_EXPRESSION "has no usable one")
endif()

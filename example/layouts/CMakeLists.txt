add_executable(layouts main.cpp)
target_link_libraries(layouts PRIVATE Sporos::sporos)
sporos_compile_for_device(layouts)
if(Sporos_ENABLE_TESTS)
  add_test(NAME layouts COMMAND layouts)
  set_tests_properties(layouts PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive
                                          SKIP_REGULAR_EXPRESSION "has no usable one")
endif()

add_test(NAME install_test
         COMMAND "${CMAKE_COMMAND}" "-DBUILD=${Sporos_BINARY_DIR}" "-DSOURCE=${Sporos_SOURCE_DIR}/example/laplace"
                 "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/installed" "-DGENERATOR=${CMAKE_GENERATOR}"
                 "-DCOMPILER=${CMAKE_CXX_COMPILER}" "-DCUDA=${Sporos_ENABLE_CUDA}"
                 -P "${CMAKE_CURRENT_SOURCE_DIR}/install_test.cmake")

if(Sporos_ENABLE_OPENMP)
  sporos_add_test_program(opening_example_test SOURCES opening_example_test.cpp LIBRARIES Sporos::sporos)
  sporos_compile_for_device(opening_example_test)
endif()

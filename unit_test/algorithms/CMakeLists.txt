sporos_add_suite(algorithms bins_test.cpp particles_test.cpp particle_transfers_test.cpp periodic_test.cpp
                 packed_test.cpp
                 solvers_test.cpp sealed_parts_test.cpp sampling_test.cpp topology_test.cpp transfer_test.cpp transform_test.cpp)

if(NOT Sporos_ENABLE_CUDA AND NOT Sporos_TEST_SANITIZER)
  # The second file inlines nothing, and so calls the first one's copy of all that they share.
  sporos_add_test_program(fast_math_test SOURCES with_fast_math.cpp fast_math_test.cpp LIBRARIES Sporos::sporos)
  set_source_files_properties(with_fast_math.cpp PROPERTIES COMPILE_OPTIONS -ffast-math)
  set_source_files_properties(fast_math_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()

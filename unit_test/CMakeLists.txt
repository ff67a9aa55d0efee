find_package(GTest REQUIRED)

# More threads than a small machine has cores, so that they interleave.
set(test_environment OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive)

function(sporos_add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE "${Sporos_SOURCE_DIR}/unit_test")
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" TIMEOUT 600)
endfunction()

# A suite runs on the build's back ends. Without Cuda it is also built on the stand-in, with the debug checks on.
function(sporos_add_suite name)
  sporos_add_test_program(${name}_test SOURCES ${ARGN} LIBRARIES Sporos::sporos)
  sporos_compile_for_device(${name}_test)
  if(TARGET sporos_stand_in)
    sporos_add_test_program(${name}_stand_in_test SOURCES ${ARGN} LIBRARIES sporos_stand_in)
  endif()
endfunction()

if(Sporos_ENABLE_CUDA)
  add_subdirectory(codegen)
else()
  add_subdirectory(stand_in)
endif()
add_subdirectory(core)
add_subdirectory(containers)
add_subdirectory(algorithms)
if(Sporos_ENABLE_EXAMPLES)
  add_subdirectory(example)
endif()

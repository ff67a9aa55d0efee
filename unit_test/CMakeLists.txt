find_package(GTest REQUIRED)

set(Sporos_TEST_SANITIZER "" CACHE STRING "The sanitizer that the flags turn on: address, thread, or nothing")

# More threads than a small machine has cores, so that they interleave.
set(test_environment OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive)
if(Sporos_TEST_SANITIZER)
  add_compile_definitions(SPOROS_TEST_SANITIZER)
  find_program(Sporos_TEST_ADDR2LINE addr2line REQUIRED)
  set(symbolizer "external_symbolizer_path=${Sporos_TEST_ADDR2LINE}")
endif()
if(Sporos_TEST_SANITIZER STREQUAL "address")
  # UBSan traps, which halves the time to compile. AddressSanitizer then prints the stack.
  list(APPEND test_environment ASAN_OPTIONS=handle_sigill=1:handle_sigtrap=1:${symbolizer})
  list(APPEND test_environment KMP_HOT_TEAMS_MAX_LEVEL=0)  # libomp leaks when it resizes a team that it has kept.
elseif(Sporos_TEST_SANITIZER STREQUAL "thread")
  # Archer tells the sanitizer how libomp orders its threads. Nothing but the system's libraries goes unchecked.
  file(REAL_PATH "${CMAKE_CXX_COMPILER}" clang)
  cmake_path(GET clang PARENT_PATH clang_folder)
  find_library(Sporos_TEST_ARCHER archer HINTS "${clang_folder}/../lib" REQUIRED)
  list(APPEND test_environment "OMP_TOOL_LIBRARIES=${Sporos_TEST_ARCHER}"
       TSAN_OPTIONS=ignore_noninstrumented_modules=1:${symbolizer})
endif()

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

if(Sporos_ENABLE_OPENMP AND NOT Sporos_ENABLE_CUDA)
  add_subdirectory(concurrency)
  add_subdirectory(sanitizers)
endif()
if(Sporos_TEST_SANITIZER STREQUAL "thread")
  return()
endif()

if(Sporos_ENABLE_CUDA)
  add_subdirectory(codegen)
else()
  if(NOT Sporos_TEST_SANITIZER)
    add_subdirectory(stand_in)
  endif()
  add_subdirectory(memory)
  add_subdirectory(limits)
endif()
add_subdirectory(core)
add_subdirectory(containers)
add_subdirectory(algorithms)
if(Sporos_TEST_SANITIZER)
  return()  # The rest needs other libraries, or tests the build itself.
endif()

add_subdirectory(differential)
add_subdirectory(headers)
foreach(component IN LISTS sporos_components)
  add_subdirectory(interop/${component})
endforeach()
add_subdirectory(bundle)
add_subdirectory(docs)
add_subdirectory(package)
if(Sporos_ENABLE_EXAMPLES)
  add_subdirectory(example)
endif()

set(Sporos_TEST_UNOPTIMISED "" CACHE STRING "Source folders whose targets are built with -O0, to save time")
foreach(folder IN LISTS Sporos_TEST_UNOPTIMISED)
  get_directory_property(targets DIRECTORY "${Sporos_SOURCE_DIR}/${folder}" BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM targets mpm3d_bench sweep_bench)  # Unoptimised, their simulations would run for minutes.
  set_property(TARGET ${targets} APPEND PROPERTY COMPILE_OPTIONS -O0)
endforeach()

# Generated kernels, launched from optimised code and compared with plain unoptimised loops. The target `differential`
# builds and runs them. It takes minutes and needs both compilers, so it is not part of `all` or of ctest.
if(Sporos_ENABLE_CUDA OR NOT Sporos_ENABLE_OPENMP)
  return()
endif()

set(Sporos_TEST_SEED 1 CACHE STRING "The seed of the differential test's kernels")
set(Sporos_TEST_GCC g++ CACHE STRING "The GCC that the differential test checks")
set(Sporos_TEST_CLANG clang++-22 CACHE STRING "The Clang that the differential test checks")
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# Compiled once, like the library, and linked into every build's program.
add_library(differential_harness STATIC EXCLUDE_FROM_ALL data.cpp main.cpp plain.cpp setup.cpp
            "${CMAKE_CURRENT_BINARY_DIR}/reference.cpp")
target_include_directories(differential_harness PRIVATE .)
target_compile_options(differential_harness PRIVATE -O0)
target_link_libraries(differential_harness PUBLIC Sporos::sporos)
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/reference.cpp"
                            PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)
add_custom_target(differential)

# add_build(compiler name FLAGS ... [ARGUMENTS ...]). The generator has a file for each <compiler>_<name>.
function(add_build compiler name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "FLAGS;ARGUMENTS")
  set(build ${compiler}_${name})
  string(TOUPPER ${compiler} family)
  set(sources ${sources} ${build}.cpp PARENT_SCOPE)
  add_custom_command(OUTPUT ${build}.o DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/${build}.cpp" DEPFILE ${build}.d
                     COMMAND ${Sporos_TEST_${family}} -std=c++20 -O3 -fopenmp ${arg_FLAGS}
                             "-I${CMAKE_CURRENT_SOURCE_DIR}"
                             "-I$<JOIN:$<TARGET_PROPERTY:sporos,INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
                             -MD -MF ${build}.d -c "${CMAKE_CURRENT_BINARY_DIR}/${build}.cpp" -o ${build}.o
                     VERBATIM COMMAND_EXPAND_LISTS)
  add_executable(differential_${build} EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/${build}.o")
  set_target_properties(differential_${build} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(differential_${build} PRIVATE differential_harness)
  add_custom_target(run_differential_${build} VERBATIM
                    COMMAND "${CMAKE_COMMAND}" -E env ${test_environment} $<TARGET_FILE:differential_${build}>
                            ${arg_ARGUMENTS})
  add_dependencies(differential run_differential_${build})
endfunction()

set(processors native)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND processors haswell x86-64)
endif()
set(sources reference.cpp)
foreach(compiler gcc clang)
  foreach(processor IN LISTS processors)
    add_build(${compiler} ${processor} FLAGS -march=${processor})
  endforeach()
  add_build(${compiler} planted FLAGS -march=native -include "${CMAKE_CURRENT_SOURCE_DIR}/planted.hpp"
            ARGUMENTS --planted)
endforeach()

add_custom_command(OUTPUT ${sources} DEPENDS generate_kernels.py kernel_bodies.py kernel_launches.py kernel_plan.py
                   COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/generate_kernels.py"
                           ${Sporos_TEST_SEED} .
                   VERBATIM)

sporos_add_suite(core copy_test.cpp functor_test.cpp launch_test.cpp math_test.cpp memory_test.cpp range_test.cpp
                 reduce_test.cpp team_test.cpp view_test.cpp)

if(NOT Sporos_ENABLE_CUDA AND NOT Sporos_TEST_SANITIZER)
  find_package(Eigen3 REQUIRED)
  sporos_add_test_program(decompositions_test SOURCES decompositions_test.cpp LIBRARIES Sporos::sporos Eigen3::Eigen)
endif()

add_library(printing_tool MODULE printing_tool.cpp)
if(Sporos_TEST_SANITIZER)
  # Every tool declares the C interface's struct for itself, which UBSan would take for another type.
  target_compile_options(printing_tool PRIVATE -fno-sanitize=function)
endif()
foreach(program core_test core_stand_in_test)
  if(TARGET ${program})
    add_dependencies(${program} printing_tool)
    target_compile_definitions(${program} PRIVATE PRINTING_TOOL="$<TARGET_FILE:printing_tool>")
  endif()
endforeach()
if(NOT Sporos_TEST_SANITIZER)  # A sanitizer's own library has to be the first that is loaded.
  include(tools.cmake)
endif()

# The compiler must reject one case of misuse.cpp, with a message that says what to write.
set(includes "-I$<JOIN:$<TARGET_PROPERTY:sporos,INTERFACE_INCLUDE_DIRECTORIES>,;-I>")
function(add_misuse_test case message)
  add_test(NAME core_rejects_${case} COMMAND_EXPAND_LISTS
           COMMAND ${ARGN} -std=c++20 "${includes}" -DMISUSE_${case} "${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp")
  set_tests_properties(core_rejects_${case} PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*${message}")
endfunction()

set(check_syntax "${CMAKE_CXX_COMPILER}" -fsyntax-only)
if(Sporos_ENABLE_CUDA)
  add_misuse_test(host_compiler "sporos_compile_for_device" ${check_syntax})
  add_misuse_test(host_functor "calling a __host__ function" "${CMAKE_CUDA_COMPILER}" -x cu -ptx -o misuse.ptx
                  --expt-relaxed-constexpr -Werror=cross-execution-space-call)
else()
  add_misuse_test(unknown_trait "RangePolicy takes an execution space" ${check_syntax})
  add_misuse_test(repeated_trait "each kind of trait" ${check_syntax})
  add_misuse_test(missing_index "write a const parallel_for functor" ${check_syntax})
  add_misuse_test(sum_by_value "write a const parallel_reduce functor" ${check_syntax})
  add_misuse_test(atomic_view "never atomic" ${check_syntax})
  add_misuse_test(functor_scratch "set_scratch_size" ${check_syntax})
  add_misuse_test(missing_final "write a const parallel_scan functor" ${check_syntax})
endif()

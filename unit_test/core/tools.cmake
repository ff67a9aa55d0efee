# A process loads its tool once, and LD_PRELOAD acts before it starts, so each case is a run of its own.
add_executable(profiled profiled.cpp)
target_link_libraries(profiled PRIVATE Sporos::sporos)
sporos_compile_for_device(profiled)
add_library(asking_tool MODULE asking_tool.cpp)
add_library(asking_tool_by_pointer MODULE asking_tool.cpp)
target_compile_definitions(asking_tool_by_pointer PRIVATE TAKES_A_POINTER)

function(add_tool_test name tool)
  add_test(NAME core_tool_${name} COMMAND "${CMAKE_COMMAND}" -E env KOKKOS_TOOLS_LIBS=$<TARGET_FILE:${tool}>
                                          "KOKKOS_TOOLS_ARGS=-a  b" ${ARGN} $<TARGET_FILE:profiled>)
  set_tests_properties(core_tool_${name} PROPERTIES PASS_REGULAR_EXPRESSION
                       "^init\nsettings 1 fencing\nargument -a\nargument b\nreport one two\ndestroyed\n$")
endfunction()

add_tool_test(with_interface asking_tool)
add_tool_test(with_interface_by_pointer asking_tool_by_pointer)
add_tool_test(preloaded asking_tool LD_PRELOAD=$<TARGET_FILE:asking_tool>)

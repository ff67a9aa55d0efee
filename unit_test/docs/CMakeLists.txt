# The manual's C++ is taken from its pages at build time, and run.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
file(GLOB pages CONFIGURE_DEPENDS RELATIVE "${Sporos_SOURCE_DIR}" "${Sporos_SOURCE_DIR}/*.md"
     "${Sporos_SOURCE_DIR}/docs/*.md")

add_test(NAME docs_links_test COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/check_links.py" ${pages}
         WORKING_DIRECTORY "${Sporos_SOURCE_DIR}")

# A build with Cuda leaves the rest to the build without.
if(Sporos_ENABLE_CUDA)
  return()
endif()

# Makes <name>.cpp from the pages that follow.
function(extract_snippets name)
  list(TRANSFORM ARGN PREPEND "${Sporos_SOURCE_DIR}/" OUTPUT_VARIABLE paths)
  add_custom_command(OUTPUT ${name}.cpp DEPENDS extract.py ${paths} VERBATIM
                     COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/extract.py" ${name}.cpp ${paths})
  # A snippet may reuse an earlier one's name, or make something only to show how.
  set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp"
                              PROPERTIES COMPILE_OPTIONS "-O0;-Wno-shadow;-Wno-unused")
endfunction()

# A component's page needs files, ranks or a runtime, so it is only compiled. Further conditions may follow.
macro(compile_page page component)
  list(REMOVE_ITEM pages docs/${page}.md)
  if(TARGET Sporos::${component} ${ARGN})
    extract_snippets(docs_${page} docs/${page}.md)
    add_library(docs_${page} OBJECT "${CMAKE_CURRENT_BINARY_DIR}/docs_${page}.cpp")
    target_include_directories(docs_${page} PRIVATE ..)
    target_link_libraries(docs_${page} PRIVATE Sporos::${component} GTest::gtest)
  endif()
endmacro()

compile_page(integration kokkos_kernels AND sporos_runs_on_kokkos)
compile_page(mpi mpi)
compile_page(openvdb openvdb)

extract_snippets(docs_test ${pages})
sporos_add_test_program(docs_test SOURCES "${CMAKE_CURRENT_BINARY_DIR}/docs_test.cpp" LIBRARIES Sporos::sporos)

# A newcomer's mistakes, each with the advice that the compiler's first error must give.
function(expect_advice case advice)
  add_test(NAME docs_advises_on_${case} COMMAND_EXPAND_LISTS
           COMMAND "${CMAKE_CXX_COMPILER}" -std=c++20 -fsyntax-only -Wfatal-errors -DMISTAKE_${case}
                   "-I$<JOIN:$<TARGET_PROPERTY:sporos,INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
                   "${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp")
  set_tests_properties(docs_advises_on_${case} PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*${advice}")
endfunction()

expect_advice(no_tree "levels in a Tree")
expect_advice(radius "give a shape")
expect_advice(copied_value "write fill")
expect_advice(no_value "returning the value")
expect_advice(no_verdict "that returns bool")

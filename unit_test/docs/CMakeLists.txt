# The manual's C++ is taken from its pages at build time, and run.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
file(GLOB pages CONFIGURE_DEPENDS RELATIVE "${Sporos_SOURCE_DIR}" "${Sporos_SOURCE_DIR}/*.md"
     "${Sporos_SOURCE_DIR}/docs/*.md")

add_test(NAME docs_links_test COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/check_links.py" ${pages}
         WORKING_DIRECTORY "${Sporos_SOURCE_DIR}")

# add_snippets(name library page...)
function(add_snippets name library)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  list(TRANSFORM ARGN PREPEND "${Sporos_SOURCE_DIR}/" OUTPUT_VARIABLE paths)
  add_custom_command(OUTPUT "${source}" DEPENDS extract.py ${paths} VERBATIM
                     COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/extract.py" "${source}" ${paths})
  # A snippet may reuse an earlier one's name, or make something only to show how.
  set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS "-O0;-Wno-shadow;-Wno-unused")
  sporos_add_test_program(${name} SOURCES "${source}" LIBRARIES ${library})
endfunction()

# A build with Cuda leaves the snippets to the build without.
if(Sporos_ENABLE_CUDA)
  return()
endif()

list(REMOVE_ITEM pages docs/integration.md docs/openvdb.md docs/mpi.md)
add_snippets(docs_test Sporos::sporos ${pages})

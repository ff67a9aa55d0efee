# sporos_add_mpi_library(name base): the component on one build of the library. The tests add it on the stand-in too.
function(sporos_add_mpi_library name base)
  set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(sources activation.cpp bricks.cpp channel.cpp communicator.cpp curve.cpp exchange.cpp ghost_masks.cpp ghosts.cpp
              knowledge.cpp loans.cpp partition.cpp route.cpp)
  list(TRANSFORM sources PREPEND "${here}/src/")
  add_library(${name} ${sources})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${here}/include>")
  target_link_libraries(${name} PUBLIC ${base} MPI::MPI_CXX)
  sporos_compile_for_device(${name} SOURCES "${here}/src/ghost_masks.cpp" "${here}/src/route.cpp")
endfunction()

sporos_add_mpi_library(sporos_mpi sporos)

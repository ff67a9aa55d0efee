# What the outside projects share with this build: its tools and the packages that it found, but none of its flags.
set(settings "")
foreach(name CMAKE_CXX_COMPILER CMAKE_MAKE_PROGRAM CMAKE_PREFIX_PATH Kokkos_DIR KokkosKernels_DIR MPI_CXX_COMPILER
             MPIEXEC_EXECUTABLE Sporos_OPENVDB_INCLUDE_DIR)
  if(${name})
    string(APPEND settings "set(${name} [[${${name}}]] CACHE STRING \"\")\n")
  endif()
endforeach()
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/settings.cmake" "${settings}")

foreach(name archive find_package git)
  add_test(NAME package_${name}_test
           COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${Sporos_SOURCE_DIR}" "-DBUILD=${Sporos_BINARY_DIR}"
                   "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/${name}" "-DGENERATOR=${CMAKE_GENERATOR}"
                   "-DVERSION=${Sporos_VERSION}" "-DCOMPONENTS=${sporos_components}" "-DOPENMP=${Sporos_ENABLE_OPENMP}"
                   "-DCUDA=${Sporos_ENABLE_CUDA}" "-DNVCC=${CMAKE_CUDA_COMPILER}"
                   -P "${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.cmake")
  set_tests_properties(package_${name}_test PROPERTIES ENVIRONMENT "${test_environment}")
endforeach()

# Never built here. This gives the linters its compile commands.
block()
  set(COMPONENTS ${sporos_components})
  add_subdirectory(application EXCLUDE_FROM_ALL)
endblock()

if(Sporos_ENABLE_OPENMP)
  sporos_add_test_program(opening_example_test SOURCES opening_example_test.cpp LIBRARIES Sporos::sporos)
  sporos_compile_for_device(opening_example_test)
endif()

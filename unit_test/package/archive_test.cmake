# Packs this build, and builds and runs the application from the archive alone.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")

run(COMMAND "${CMAKE_CPACK_COMMAND}" --config "${BUILD}/CPackConfig.cmake" -B packed)
file(GLOB archive "${WORK}/packed/sporos-${VERSION}-*.tar.gz")
file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${WORK}/with a space")
file(REMOVE_RECURSE "${WORK}/packed")
file(GLOB prefix "${WORK}/with a space/*")

# This build's folders still exist, so a path into them would work here and nowhere else.
file(GLOB_RECURSE scripts "${prefix}/*.cmake")
foreach(script IN LISTS scripts)
  file(READ "${script}" text)
  foreach(folder "${SOURCE}/" "${BUILD}/")
    string(FIND "${text}" "${folder}" position)
    if(position GREATER -1)
      message(FATAL_ERROR "${script} names ${folder}")
    endif()
  endforeach()
endforeach()

# Under nvcc the components' programs would take minutes.
if(CUDA)
  set(COMPONENTS "")
endif()
file(COPY "${CMAKE_CURRENT_LIST_DIR}/application" DESTINATION "${WORK}")
run(COMMAND ${configure} -S application -B build "-DSporos_ROOT=${prefix}" "-DCOMPONENTS=${COMPONENTS}")
expect_only_needed_flags(build)
run(COMMAND "${CMAKE_COMMAND}" --build build -j 1)
run(COMMAND "${CMAKE_CTEST_COMMAND}" --test-dir build --output-on-failure --no-tests=error)

if(CUDA)
  file(APPEND "${WORK}/application/CMakeLists.txt" "
    add_executable(misuse [[${SOURCE}/unit_test/core/misuse.cpp]])
    target_compile_definitions(misuse PRIVATE MISUSE_host_functor)
    target_link_libraries(misuse PRIVATE Sporos::sporos)
    sporos_compile_for_device(misuse)\n")
  run(FAILS PRINTS "error: calling a __host__ function" COMMAND "${CMAKE_COMMAND}" --build build)
endif()

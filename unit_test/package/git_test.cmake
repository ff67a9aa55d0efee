# Builds and runs the application with FetchContent, unoptimised and shared. Then installs that copy and moves it.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")

# A repository of the working tree, whose changes may not be committed yet.
unset(ENV{GIT_DIR})  # A git hook would set these two.
unset(ENV{GIT_INDEX_FILE})
set(git git -C "${SOURCE}" "--git-dir=${WORK}/sporos.git" --work-tree=. -c user.name=test -c user.email=)
run(COMMAND git init --bare --initial-branch=main sporos.git)
run(COMMAND ${git} add CMakeLists.txt LICENSE cmake core containers algorithms interop example perf_test unit_test)
run(COMMAND ${git} commit --no-verify --no-gpg-sign -m Sporos)

file(COPY "${CMAKE_CURRENT_LIST_DIR}/application" DESTINATION "${WORK}")
set(ENV{CUDACXX} "${NVCC}")
run(COMMAND ${configure} -S application -B build "-DGIT_URL=file://${WORK}/sporos.git" "-DCOMPONENTS=${COMPONENTS}"
            -DSporos_ENABLE_OPENMP=${OPENMP} -DSporos_ENABLE_CUDA=${CUDA} -DBUILD_SHARED_LIBS=ON)
expect_only_needed_flags(build)
expect_no_line("${WORK}/build/CMakeCache.txt"
               "^(CMAKE_BUILD_TYPE:STRING=.|CMAKE_INSTALL_LIBDIR|CPACK_|Sporos_ENABLE_(TESTS|EXAMPLES|BENCHMARKS))")
list(LENGTH COMPONENTS own_tests)
math(EXPR own_tests "${own_tests} + 2")
run(PRINTS "Total Tests: ${own_tests} " COMMAND "${CMAKE_CTEST_COMMAND}" --test-dir build -N)
run(COMMAND "${CMAKE_COMMAND}" --install build --prefix nothing)
if(EXISTS "${WORK}/nothing")
  message(FATAL_ERROR "Sporos added itself to what the application installs")
endif()
if(CUDA)
  return()  # nvcc takes over a minute for the library. The archive's test compiles the application with it.
endif()

run(COMMAND "${CMAKE_COMMAND}" build -DCOMPONENTS=)
run(COMMAND "${CMAKE_COMMAND}" --build build -j 1)
run(COMMAND "${CMAKE_CTEST_COMMAND}" --test-dir build --output-on-failure --no-tests=error)
file(GLOB_RECURSE unused "${WORK}/build/_deps/sporos-build/interop/*.o")
if(unused)
  message(FATAL_ERROR "The application links no component, but built ${unused}")
endif()

run(COMMAND "${CMAKE_COMMAND}" build -DSporos_ENABLE_INSTALL=ON -DCMAKE_INSTALL_LIBDIR=lib -DSporos_ENABLE_KOKKOS=OFF
            -DSporos_ENABLE_KOKKOS_KERNELS=OFF -DSporos_ENABLE_OPENVDB=OFF -DSporos_ENABLE_MPI=OFF)
run(COMMAND "${CMAKE_COMMAND}" --build build -j 1)
run(COMMAND "${CMAKE_COMMAND}" --install build --prefix first)
file(RENAME "${WORK}/first" "${WORK}/moved")
file(REMOVE_RECURSE "${WORK}/build")
run(PRINTS "soname: \\[libsporos.so.${minor_version}\\].*path: \\[\\$ORIGIN" COMMAND readelf -d moved/lib/libsporos.so)
run(COMMAND ${configure} -S "${SOURCE}/example/laplace" -B laplace "-DSporos_ROOT=${WORK}/moved")
run(COMMAND "${CMAKE_COMMAND}" --build laplace)
# Of 1,000 cells in a line, the two ends have a Laplacian of -5 and the others of -4.
run(PRINTS "1000 cells in 126 blocks, and a sum of 16018" COMMAND laplace/laplace)

run(FAILS PRINTS "The component mpi was not built. Build Sporos with -DSporos_ENABLE_MPI=ON"
    COMMAND ${configure} -S application -B build "-DSporos_ROOT=${WORK}/moved" -DCOMPONENTS=mpi)

# Installs the build, and then builds and runs example/laplace as a project of its own, which enables only CXX.
file(REMOVE_RECURSE "${WORK}")
execute_process(COMMAND "${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${WORK}/first" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
file(RENAME "${WORK}/first" "${WORK}/moved")
execute_process(COMMAND "${CMAKE_COMMAND}" -S "${SOURCE}" -B "${WORK}/build" -G "${GENERATOR}" "-DCMAKE_CXX_COMPILER=${COMPILER}"
                        "-DCMAKE_PREFIX_PATH=${WORK}/moved" COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${CMAKE_COMMAND}" --build "${WORK}/build" COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${WORK}/build/laplace" OUTPUT_VARIABLE output ERROR_VARIABLE output)

# Of 1,000 cells in a line, the two ends have a Laplacian of -5 and the others of -4.
if(NOT output MATCHES "1000 cells in 126 blocks, and a sum of 16018" AND NOT (CUDA AND output MATCHES "Cuda needs an NVIDIA GPU"))
  message(FATAL_ERROR "The program printed: ${output}")
endif()

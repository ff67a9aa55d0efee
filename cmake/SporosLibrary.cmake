# sporos_add_library(name OPENMP <bool> CUDA <bool> DEBUG_CHECKS <bool>)
# Builds the library in one configuration; the tests build it in several. Sets sporos_kernel_sources to the files that
# launch kernels, which a device compiler must build.
function(sporos_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 SPOROS_ENABLE "" "OPENMP;CUDA;DEBUG_CHECKS" "")
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/${name}_include")
  configure_file("${Sporos_SOURCE_DIR}/core/config.hpp.in" "${generated}/sporos/config.hpp")

  set(kernels
      core/src/memory/copy.cpp
      containers/src/fields/fields.cpp containers/src/fields/packed.cpp
      containers/src/storage/nodes.cpp containers/src/storage/removal.cpp
      containers/src/traversal/lists.cpp
      algorithms/src/particles/bin_storage.cpp algorithms/src/particles/particle_storage.cpp
      algorithms/src/particles/patches.cpp)
  set(host core/src/backends/host)
  set(cuda core/src/backends/cuda)
  set(plain
      core/src/dispatch/fault.cpp core/src/dispatch/launch.cpp core/src/dispatch/policy_checks.cpp
      core/src/dispatch/notice.cpp core/src/dispatch/replay.cpp core/src/dispatch/spaces.cpp core/src/dispatch/tuner.cpp
      core/src/memory/fills.cpp core/src/memory/owners.cpp core/src/memory/shared.cpp core/src/memory/view.cpp
      core/src/tools/mpi_ending.cpp core/src/tools/tool_library.cpp core/src/tools/tools.cpp
      ${host}/addresses.cpp ${host}/budget.cpp ${host}/pages.cpp ${host}/runtime.cpp ${host}/schedule.cpp ${host}/sort.cpp
      containers/src/storage/grid.cpp containers/src/storage/pool.cpp
      algorithms/src/particles/renumbering.cpp algorithms/src/solvers/rounding_noise.cpp)
  if(SPOROS_ENABLE_CUDA)
    list(APPEND kernels ${cuda}/runtime.cpp ${cuda}/sort.cpp)
    list(APPEND plain ${cuda}/device.cpp ${cuda}/graph.cpp ${cuda}/launch.cpp ${cuda}/pages.cpp)
  endif()
  list(TRANSFORM kernels PREPEND "${Sporos_SOURCE_DIR}/")
  list(TRANSFORM plain PREPEND "${Sporos_SOURCE_DIR}/")
  set(sporos_kernel_sources ${kernels} PARENT_SCOPE)

  add_library(${name} ${plain} ${kernels})
  target_compile_features(${name} PUBLIC cxx_std_20)
  foreach(layer core containers algorithms)
    target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${Sporos_SOURCE_DIR}/${layer}/include>")
  endforeach()
  target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${generated}>")
  # The version is that of the application's nvcc. From 13.2 on it has no need of this header, and rejects it.
  set(nvcc_options --extended-lambda --expt-relaxed-constexpr -Werror=cross-execution-space-call
      "$<$<VERSION_LESS:$<CUDA_COMPILER_VERSION>,13.2>:-Xcompiler=-include,sporos/core/backends/cuda/lambda_linkage.hpp>")
  target_compile_options(${name} PUBLIC "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:${nvcc_options}>")
  # A square root that may set errno is a call, which keeps its loop scalar. No result changes.
  target_compile_options(${name} PUBLIC "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-fno-math-errno>")
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
  if(SPOROS_ENABLE_OPENMP)
    target_link_libraries(${name} PUBLIC OpenMP::OpenMP_CXX)
  endif()
endfunction()

# sporos_publish(target AS name)
# Makes the target Sporos::<name>, alike for an application that builds Sporos and for one that finds it installed.
function(sporos_publish target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" AS "")
  add_library(Sporos::${arg_AS} ALIAS ${target})
  # Before 1.0, every minor version has an ABI of its own.
  set_target_properties(${target} PROPERTIES
      EXPORT_NAME ${arg_AS} POSITION_INDEPENDENT_CODE ON
      VERSION ${Sporos_VERSION} SOVERSION ${Sporos_VERSION_MAJOR}.${Sporos_VERSION_MINOR})
  # An application's warnings are for its own code. But in a system header, nvcc says nothing of a kernel that calls a
  # host function, and drops the call.
  if(Sporos_ENABLE_CUDA)
    set_target_properties(${target} PROPERTIES SYSTEM OFF EXPORT_NO_SYSTEM ON)
  elseif(NOT Sporos_IS_TOP_LEVEL)
    set_target_properties(${target} PROPERTIES SYSTEM ON)
  endif()
endfunction()

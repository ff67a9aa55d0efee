find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_program(SPOROS_PTXAS ptxas HINTS "${CUDAToolkit_BIN_DIR}" REQUIRED)
find_program(SPOROS_CXXFILT c++filt REQUIRED)

add_custom_target(kernel_code)

# sporos_codegen(name source pattern [option...])
# Adds a test for each architecture. A source is compiled to PTX once for each, as the target <stem>_ptx_<architecture>.
function(sporos_codegen name source pattern)
  if(Sporos_ENABLE_DEBUG_CHECKS)
    return()  # The checks add registers and branches.
  endif()
  cmake_path(GET source STEM stem)
  foreach(architecture 75 90)
    set(ptx ${stem}_ptx_${architecture})
    if(NOT TARGET ${ptx})
      add_library(${ptx} OBJECT ${source})
      target_link_libraries(${ptx} PRIVATE Sporos::sporos)
      sporos_compile_for_device(${ptx})
      set_target_properties(${ptx} PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES ${architecture}-virtual)
      add_dependencies(kernel_code ${ptx})
    endif()
    add_test(NAME codegen.${name}.sm_${architecture}
             COMMAND Python3::Interpreter "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_kernels.py" --ptxas "${SPOROS_PTXAS}"
                     --cxxfilt "${SPOROS_CXXFILT}" "$<TARGET_OBJECTS:${ptx}>" "${pattern}" ${ARGN})
  endforeach()
endfunction()

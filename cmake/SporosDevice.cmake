# Compiling for a device. Installed with the package, so applications get the same settings as the library.

# Enables the CUDA language in the calling directory. It is a macro because enable_language needs file scope.
macro(sporos_enable_device default_architectures)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES "${default_architectures}" CACHE STRING "CUDA architectures")
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit 12.5 REQUIRED)
  set_property(GLOBAL PROPERTY SPOROS_HAS_DEVICE TRUE)
endmacro()

# sporos_compile_for_device(target [SOURCES file...])
# Has the target's C++ files, or only those listed, compiled for the enabled device. Does nothing in a host-only build.
macro(sporos_compile_for_device)
  get_property(sporos_has_device GLOBAL PROPERTY SPOROS_HAS_DEVICE)
  if(sporos_has_device)
    # A language that add_subdirectory or FetchContent enabled does not reach the directory above.
    if(NOT CMAKE_CUDA_COMPILER_LOADED AND CMAKE_CURRENT_FUNCTION)
      message(FATAL_ERROR "This Sporos is for Cuda, which ${CMAKE_CURRENT_FUNCTION}() cannot enable because it is a "
                          "function. Put enable_language(CUDA) before the call to it.")
    elseif(NOT CMAKE_CUDA_COMPILER_LOADED)
      enable_language(CUDA)
    endif()
    sporos_mark_as_cuda(${ARGV})
  endif()
endmacro()

function(sporos_mark_as_cuda target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" SOURCES)
  if(NOT arg_SOURCES)
    get_target_property(arg_SOURCES ${target} SOURCES)
    list(FILTER arg_SOURCES INCLUDE REGEX "\\.(cpp|cc|cxx)$")
  endif()
  get_target_property(folder ${target} SOURCE_DIR)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}")
    set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CUDA)
  endforeach()
  set_target_properties(${target} PROPERTIES CUDA_STANDARD 20 CUDA_STANDARD_REQUIRED ON)
endfunction()

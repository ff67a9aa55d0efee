# Finds Kokkos::kokkos. An application that has found or built Kokkos already keeps its own.
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos CONFIG QUIET)
  if(NOT Kokkos_FOUND OR Kokkos_VERSION VERSION_LESS 3.4)
    set(sporos_missing "Kokkos 3.4 or newer")
    return()
  endif()
endif()

# Debian builds Kokkos inside Trilinos. There Kokkos::kokkos names an include folder that does not exist, and Kokkos
# Kernels has only a target under another name, with no include folder. One of its templates, which nothing uses, has an
# error that GCC reports.
function(sporos_repair_debian_kokkos)
  get_target_property(libraries Kokkos::kokkos INTERFACE_LINK_LIBRARIES)
  if(NOT libraries MATCHES trilinos_kokkoscore)
    return()
  endif()
  if(Kokkos_INCLUDE_DIRS)
    cmake_path(NORMAL_PATH Kokkos_INCLUDE_DIRS OUTPUT_VARIABLE folder)
    set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folder}")
  endif()
  if(TARGET trilinos_kokkoskernels AND NOT TARGET Kokkos::kokkoskernels)
    add_library(Kokkos::kokkoskernels INTERFACE IMPORTED)
    target_link_libraries(Kokkos::kokkoskernels INTERFACE trilinos_kokkoskernels Kokkos::kokkos)
    target_compile_options(Kokkos::kokkoskernels INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-template-body>)
  endif()
endfunction()
sporos_repair_debian_kokkos()

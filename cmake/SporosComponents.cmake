# The optional components. Each folder of interop/ has a CMakeLists.txt that defines the target sporos_<name>, and a
# dependencies.cmake that finds what it needs, or names what it could not find in sporos_missing. The installed package
# runs that same file.

# A macro, so that the examples and the tests see the variables of the packages that it finds.
macro(sporos_add_component name option)
  if(${option})
    set(sporos_missing "")
    include(interop/${name}/dependencies.cmake)
    if(NOT sporos_missing)
      add_subdirectory(interop/${name})
      sporos_publish(sporos_${name} AS ${name})
      list(APPEND sporos_components ${name})
    elseif(${option} STREQUAL "AUTO")
      message(STATUS "Sporos: leaving out the ${name} component, which needs ${sporos_missing}")
    else()
      message(FATAL_ERROR "${option} is on, but the ${name} component needs ${sporos_missing}")
    endif()
  endif()
endmacro()

set(sporos_components "")
sporos_add_component(kokkos Sporos_ENABLE_KOKKOS)
sporos_add_component(kokkos_kernels Sporos_ENABLE_KOKKOS_KERNELS)
sporos_add_component(openvdb Sporos_ENABLE_OPENVDB)
sporos_add_component(mpi Sporos_ENABLE_MPI)

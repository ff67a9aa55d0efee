# Defines the target SporosOpenVDB::library. OpenVDB's own find module is not on CMake's path, and it stops the whole
# configuration for want of Boost libraries that a shared OpenVDB does not need.
find_path(Sporos_OPENVDB_INCLUDE_DIR openvdb/openvdb.h HINTS ${OpenVDB_ROOT} ENV OpenVDB_ROOT PATH_SUFFIXES include)
find_library(Sporos_OPENVDB_LIBRARY openvdb HINTS "${Sporos_OPENVDB_INCLUDE_DIR}/.." PATH_SUFFIXES lib lib64)
if(NOT Sporos_OPENVDB_INCLUDE_DIR OR NOT Sporos_OPENVDB_LIBRARY)
  set(sporos_missing "OpenVDB 10 or newer (libopenvdb-dev)")
  return()
endif()

file(STRINGS "${Sporos_OPENVDB_INCLUDE_DIR}/openvdb/version.h" sporos_openvdb_settings REGEX "^#define OPENVDB_")
if(NOT sporos_openvdb_settings MATCHES "MAJOR_VERSION_NUMBER ([0-9]+)" OR CMAKE_MATCH_1 LESS 10)
  set(sporos_missing "OpenVDB 10 or newer, and ${Sporos_OPENVDB_INCLUDE_DIR} has an older one")
  return()
endif()

# What OpenVDB's headers include depends on how it was built.
find_package(TBB QUIET CONFIG HINTS "${Sporos_OPENVDB_INCLUDE_DIR}/..")
set(sporos_openvdb_needs TBB::tbb)
if(sporos_openvdb_settings MATCHES "OPENVDB_USE_IMATH_HALF")
  find_package(Imath QUIET CONFIG HINTS "${Sporos_OPENVDB_INCLUDE_DIR}/..")
  list(APPEND sporos_openvdb_needs Imath::Imath)
endif()
if(sporos_openvdb_settings MATCHES "MAJOR_VERSION_NUMBER 1[01]")
  find_package(Boost QUIET CONFIG HINTS "${Sporos_OPENVDB_INCLUDE_DIR}/..")
  list(APPEND sporos_openvdb_needs Boost::headers)
endif()
foreach(sporos_target IN LISTS sporos_openvdb_needs)
  if(NOT TARGET ${sporos_target})
    set(sporos_missing "${sporos_target}, for OpenVDB's headers (libtbb-dev, libimath-dev and libboost-dev)")
    return()
  endif()
endforeach()

if(NOT TARGET SporosOpenVDB::library)
  add_library(SporosOpenVDB::library UNKNOWN IMPORTED)
  set_target_properties(SporosOpenVDB::library PROPERTIES
      IMPORTED_LOCATION "${Sporos_OPENVDB_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${Sporos_OPENVDB_INCLUDE_DIR}"
      INTERFACE_LINK_LIBRARIES "${sporos_openvdb_needs}")
endif()

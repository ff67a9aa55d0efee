# The package that find_package(Sporos) finds, and its archive. Every path in it is relative, so it can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/Sporos")
set(header_folder "${CMAKE_INSTALL_INCLUDEDIR}")
if(Sporos_ENABLE_CUDA)
  string(APPEND header_folder /sporos-cuda)  # In /usr/local/include they would be system headers: see sporos_publish.
endif()

# Lets a target that is installed in the folder load our shared libraries, and those it was linked to elsewhere.
function(sporos_set_install_rpath target folder)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY "${folder}" OUTPUT_VARIABLE libraries)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries};${CMAKE_INSTALL_RPATH}"
                                             INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

# Each library has its own file of targets, so that an application loads only those that it asks for.
function(sporos_install_library target folder)
  sporos_set_install_rpath(${target} "${CMAKE_INSTALL_LIBDIR}")
  install(TARGETS ${target} EXPORT ${target} INCLUDES DESTINATION "${header_folder}")
  install(EXPORT ${target} NAMESPACE Sporos:: FILE SporosTargets.cmake DESTINATION "${folder}")
endfunction()

# The programs of a source folder and those below it. Only `cmake --install --component programs` installs them.
function(sporos_install_programs source)
  set(folder "${CMAKE_INSTALL_LIBEXECDIR}/sporos")
  get_directory_property(targets DIRECTORY "${source}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "EXECUTABLE")
      sporos_set_install_rpath(${target} "${folder}")
      install(TARGETS ${target} DESTINATION "${folder}" COMPONENT programs EXCLUDE_FROM_ALL)
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${source}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    sporos_install_programs("${child}")
  endforeach()
endfunction()

sporos_install_library(sporos "${package_folder}")
install(DIRECTORY core/include/ containers/include/ algorithms/include/ "${PROJECT_BINARY_DIR}/sporos_include/"
        DESTINATION "${header_folder}")
foreach(name IN LISTS sporos_components)
  sporos_install_library(sporos_${name} "${package_folder}/${name}")
  install(DIRECTORY interop/${name}/include/ DESTINATION "${header_folder}")
  install(FILES interop/${name}/dependencies.cmake DESTINATION "${package_folder}/${name}")
endforeach()
if(Sporos_ENABLE_EXAMPLES)
  sporos_install_programs(example)
endif()
if(Sporos_ENABLE_BENCHMARKS)
  sporos_install_programs(perf_test)
endif()

configure_file(cmake/SporosConfig.cmake.in package_files/SporosConfig.cmake @ONLY)
write_basic_package_version_file(package_files/SporosConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package_files/" DESTINATION "${package_folder}")
install(FILES cmake/SporosDevice.cmake DESTINATION "${package_folder}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/Sporos")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "sporos-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
  include(CPack)
  file(REMOVE "${CPACK_SOURCE_OUTPUT_CONFIG_FILE}")  # It would pack the build folders too. `git archive` does not.
endif()

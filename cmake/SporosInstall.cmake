# The package that find_package(Sporos) finds.
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/Sporos")
configure_package_config_file(cmake/SporosConfig.cmake.in SporosConfig.cmake INSTALL_DESTINATION "${package_folder}")
write_basic_package_version_file(SporosConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(TARGETS sporos EXPORT SporosTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT SporosTargets NAMESPACE Sporos:: DESTINATION "${package_folder}")
install(DIRECTORY core/include/ containers/include/ algorithms/include/ "${PROJECT_BINARY_DIR}/sporos_include/"
        TYPE INCLUDE)
install(FILES "${PROJECT_BINARY_DIR}/SporosConfig.cmake" "${PROJECT_BINARY_DIR}/SporosConfigVersion.cmake"
              cmake/SporosDevice.cmake
        DESTINATION "${package_folder}")
install(FILES LICENSE TYPE DOC)

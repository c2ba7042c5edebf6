include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/swarmsvm)
install(TARGETS swarmsvm EXPORT swarmsvm-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/swarmsvm TYPE INCLUDE)
install(EXPORT swarmsvm-targets NAMESPACE swarmsvm:: DESTINATION ${package_dir})

# A program that links the static library also links what that does.
get_target_property(linked swarmsvm INTERFACE_LINK_LIBRARIES)
string(REGEX MATCH "OpenMP" needs_openmp "${linked}")
configure_file(cmake/swarmsvm-config.cmake.in swarmsvm-config.cmake @ONLY)
write_basic_package_version_file(swarmsvm-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/swarmsvm-config.cmake
              ${PROJECT_BINARY_DIR}/swarmsvm-config-version.cmake DESTINATION ${package_dir})

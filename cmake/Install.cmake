# What `cmake --install` lays down: libraries, headers, a CMake package and a pkg-config file.
# Both packages find their prefix from their own place, so the installed tree can be moved.

include(CMakePackageConfigHelpers)

install(TARGETS skua skua_static skua_glfw EXPORT skua-targets)
if(WIN32)  # From this, any compiler's tools can make an import library.
  install(FILES $<TARGET_PROPERTY:skua,SKUA_DEFINITION> TYPE LIB)
endif()
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE-MIT LICENSE-APACHE TYPE DOC)
if(TARGET skua_cli)
  install(TARGETS skua_cli)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/skua)
install(EXPORT skua-targets NAMESPACE skua:: DESTINATION ${package_dir})
write_basic_package_version_file(skua-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/skua-config.cmake ${PROJECT_BINARY_DIR}/skua-config-version.cmake
        DESTINATION ${package_dir})

set(pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_include ${pc_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(SKUA_SPIRV_INPUT)
  set(pc_optional_libraries "-lSPIRV-Tools ")
endif()
if(CMAKE_DL_LIBS)
  string(APPEND pc_optional_libraries "-l${CMAKE_DL_LIBS} ")
endif()
configure_file(cmake/skua.pc.in skua.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/skua.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

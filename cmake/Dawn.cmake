# Builds and installs libwebgpu_dawn, as a part of compat/CMakeLists.txt, and gives a project that
# has Skua as a subdirectory the names of Dawn's targets.

# Its own webgpu/webgpu.h has the additions, and includes the standard one by another name. The
# headers that it has no version of are the same as libskua's.
set(own_headers ${CMAKE_CURRENT_SOURCE_DIR}/dawn/include)
set(copies ${CMAKE_CURRENT_BINARY_DIR}/dawn/include)
configure_file(${standard_headers}/webgpu.h ${copies}/dawn/webgpu_standard.h COPYONLY)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${standard_headers} ${standard_headers}/*.h)
foreach(header IN LISTS headers)
  if(NOT EXISTS ${own_headers}/webgpu/${header})
    configure_file(${standard_headers}/${header} ${copies}/webgpu/${header} COPYONLY)
  endif()
endforeach()

# A project that has not asked for the drop-in may yet add the real Dawn, whose names must be free.
set(library skua_dawn)
if(SKUA_COMPAT OR SKUA_AS_DAWN)
  set(library webgpu_dawn)
endif()
# Dawn's own build is static by default, so its users do not copy a library beside their programs.
set(kind STATIC)
if(SKUA_COMPAT OR "${DAWN_BUILD_MONOLITHIC_LIBRARY}" MATCHES "^(SHARED|shared)$")
  set(kind SHARED)
endif()

skua_compat_library(${library} ${kind} dawn dawn/dawn_proc.h)
target_include_directories(${library}_layer PRIVATE ${own_headers} ${copies})
target_include_directories(${library} INTERFACE "$<BUILD_INTERFACE:${own_headers};${copies}>")
# Projects put include/ of Dawn's tree on their path. In Skua's tree that has libskua's headers, and
# the first macro makes those give way. The second allows Dawn's `if (a | b)`. Programs for the
# library that SKUA_COMPAT builds may rely on `a | b` being plain flags, and no type can be both.
if(NOT SKUA_COMPAT)
  target_compile_definitions(${library} INTERFACE SKUA_DAWN_HEADERS SKUA_FLAGS_AS_CONDITIONS)
endif()
if(library STREQUAL webgpu_dawn)
  add_library(dawn::webgpu_dawn ALIAS webgpu_dawn)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/DawnNames.cmake)
if(SKUA_AS_DAWN)
  # Projects set the options of these, which only a library with a source of its own can take.
  foreach(name dawn_native dawn_proc)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "void skua_${name}() {}\n")
    add_library(${name} STATIC EXCLUDE_FROM_ALL ${source})
    set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    target_link_libraries(${name} PUBLIC ${library})
  endforeach()
  skua_give_dawn_names("" ${library} "${SKUA_GLFW_LIBRARIES}")
  skua_give_dawn_names(dawn:: ${library} "${SKUA_GLFW_LIBRARIES}")
  if(NOT TARGET glfw AND (DAWN_USE_GLFW OR NOT DEFINED DAWN_USE_GLFW))
    if(DAWN_GLFW_DIR)
      add_subdirectory(${DAWN_GLFW_DIR} glfw EXCLUDE_FROM_ALL)
    else()
      skua_find_glfw()
    endif()
  endif()
elseif(NOT PROJECT_IS_TOP_LEVEL)
  skua_give_dawn_names_later(${library} "${SKUA_GLFW_LIBRARIES}")
endif()

if((SKUA_COMPAT AND SKUA_INSTALL) OR (SKUA_AS_DAWN AND DAWN_ENABLE_INSTALL))
  set(home ${CMAKE_INSTALL_LIBDIR}/skua/dawn)
  skua_compat_install(webgpu_dawn ${home} EXPORT webgpu_dawn-targets)
  install(DIRECTORY ${own_headers} ${copies} DESTINATION ${home})
  install(EXPORT webgpu_dawn-targets NAMESPACE dawn:: FILE DawnTargets.cmake DESTINATION ${home})
  configure_file(${CMAKE_CURRENT_LIST_DIR}/DawnConfig.cmake.in DawnConfig.cmake @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/DawnConfig.cmake
                ${CMAKE_CURRENT_LIST_DIR}/DawnNames.cmake DESTINATION ${home})
endif()

if(SKUA_AS_DAWN AND DAWN_ENABLE_INSTALL)  # Then the package must be found where Dawn's would be.
  set(pointer ${CMAKE_CURRENT_BINARY_DIR}/pointer/DawnConfig.cmake)
  file(CONFIGURE OUTPUT ${pointer} @ONLY
       CONTENT "include(\${CMAKE_CURRENT_LIST_DIR}/../../skua/dawn/DawnConfig.cmake)\n")
  install(FILES ${pointer} DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Dawn)
  # A project can export a target of its own only if what that links is exported too.
  export(EXPORT webgpu_dawn-targets NAMESPACE dawn:: FILE ${PROJECT_BINARY_DIR}/DawnTargets.cmake)
endif()

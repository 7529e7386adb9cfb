# The drop-in libraries: the whole of libskua, behind a layer that speaks another implementation's
# dialect. A layer may define a function of webgpu.h again, and call the original as core::<name>.

add_library(skua_compat_common OBJECT
  common/chain.cpp common/core.cpp common/core_errors.cpp common/core_sharing.cpp)
target_include_directories(skua_compat_common PUBLIC .)
target_link_libraries(skua_compat_common PUBLIC skua_internal)
target_compile_definitions(skua_compat_common PUBLIC ${SKUA_EXPORTING})

get_target_property(capi_sources skua_capi SOURCES)
list(FILTER capi_sources INCLUDE REGEX "[.]cpp$")
list(TRANSFORM capi_sources REPLACE ".+/src/(.+)" "#include \"\\1\"")
list(JOIN capi_sources "\n" capi_sources)

# Makes NAME_capi: src/capi, with the functions that FOLDER replaces moved out of its way.
function(skua_compat_capi name folder)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/functions.inc)
  file(STRINGS ${folder}/functions.inc renames REGEX "^SKUA_REPLACES")
  list(TRANSFORM renames REPLACE ".+[(](.+)[)]" "#define \\1(...) skua::core::\\1(__VA_ARGS__)")
  list(JOIN renames "\n" renames)
  configure_file(common/capi.cpp.in ${name}_capi.cpp @ONLY)

  add_library(${name}_capi OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}_capi.cpp)
  target_include_directories(${name}_capi PRIVATE ${folder})
  target_link_libraries(${name}_capi PRIVATE skua_compat_common)
  # clang-tidy sees these sources as part of libskua.
  set_target_properties(${name}_capi PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# skua_compat_library(NAME KIND FOLDER HEADER [LIBRARIES]) makes the library NAME from FOLDER. KIND
# is SHARED or STATIC. HEADER declares the functions that the layer adds.
function(skua_compat_library name kind folder header)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name}_layer OBJECT ${sources} common/features.cpp common/procs.cpp)
  target_include_directories(${name}_layer PRIVATE ${folder})
  target_compile_definitions(${name}_layer PRIVATE "SKUA_LAYER_HEADER=<${header}>")
  target_link_libraries(${name}_layer PRIVATE skua_compat_common)
  set_target_properties(${name}_layer PROPERTIES UNITY_BUILD ${SKUA_UNITY})
  skua_compat_capi(${name} ${folder})

  set(objects ${name}_layer ${name}_capi skua_compat_common skua_base skua_wgsl skua_runtime
              skua_capture)
  list(TRANSFORM objects REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
  add_library(${name} ${kind} ${objects})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${name} PRIVATE ${ARGN} Threads::Threads ${CMAKE_DL_LIBS})
  if(SKUA_SPIRV_INPUT)
    target_link_libraries(${name} PRIVATE ${SKUA_SPIRV_TOOLS_LIBRARY})
  endif()
  if(kind STREQUAL SHARED)
    file(GLOB function_lists ${folder}/*.inc)
    skua_export_api(${name} ${function_lists})
  else()
    get_target_property(needs skua_static INTERFACE_LINK_LIBRARIES)  # Such as the C++ library.
    target_link_libraries(${name} INTERFACE ${needs})
  endif()
endfunction()

# skua_compat_install(NAME DESTINATION [OPTIONS]) installs a library, with its list of exports if it
# is a DLL. The OPTIONS are those of install(TARGETS).
function(skua_compat_install name destination)
  install(TARGETS ${name} ${ARGN} DESTINATION ${destination}
          INCLUDES DESTINATION ${destination}/include)
  get_target_property(definition ${name} SKUA_DEFINITION)
  if(definition)
    install(FILES ${definition} DESTINATION ${destination})
  endif()
endfunction()

find_package(Threads REQUIRED)
set(standard_headers ${PROJECT_SOURCE_DIR}/include/webgpu)

if(SKUA_COMPAT)
  include(${PROJECT_SOURCE_DIR}/cmake/WgpuNative.cmake)
endif()
include(${PROJECT_SOURCE_DIR}/cmake/Dawn.cmake)

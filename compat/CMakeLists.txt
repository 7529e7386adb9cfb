# The drop-in libraries: the whole of libskua, behind a layer that speaks another implementation's
# dialect. A layer may define a function of webgpu.h again, and call the original as core::<name>.

add_library(skua_compat_common OBJECT common/chain.cpp common/core.cpp)
target_include_directories(skua_compat_common PUBLIC .)
target_link_libraries(skua_compat_common PUBLIC skua_internal)
target_compile_definitions(skua_compat_common PUBLIC ${SKUA_EXPORTING})

file(GLOB capi_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/capi/*.cpp)
list(TRANSFORM capi_sources REPLACE ".+/src/(.+)" "#include \"\\1\"")
list(JOIN capi_sources "\n" capi_sources)

# Makes NAME_capi: src/capi, with the functions that FOLDER replaces moved out of its way.
function(skua_compat_capi name folder)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/functions.inc)
  file(STRINGS ${folder}/functions.inc renames REGEX "^SKUA_REPLACES")
  list(TRANSFORM renames REPLACE ".+[(](.+)[)]" "#define \\1 skua::core::\\1")
  list(JOIN renames "\n" renames)
  configure_file(common/capi.cpp.in ${name}_capi.cpp @ONLY)

  add_library(${name}_capi OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}_capi.cpp)
  target_include_directories(${name}_capi PRIVATE ${folder})
  target_link_libraries(${name}_capi PRIVATE skua_compat_common)
  # clang-tidy sees these sources as part of libskua.
  set_target_properties(${name}_capi PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# skua_compat_library(NAME FOLDER HEADER [LIBRARIES]) makes the library NAME from FOLDER, and
# installs it in lib/skua/FOLDER. HEADER declares the functions that the layer adds.
function(skua_compat_library name folder header)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name}_layer OBJECT ${sources} common/features.cpp common/procs.cpp)
  target_include_directories(${name}_layer PRIVATE ${folder})
  target_compile_definitions(${name}_layer PRIVATE "SKUA_LAYER_HEADER=<${header}>")
  target_link_libraries(${name}_layer PRIVATE skua_compat_common)
  set_target_properties(${name}_layer PROPERTIES UNITY_BUILD ${SKUA_UNITY})
  skua_compat_capi(${name} ${folder})

  set(objects ${name}_layer ${name}_capi skua_compat_common skua_base skua_wgsl skua_runtime)
  list(TRANSFORM objects REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
  add_library(${name} SHARED ${objects})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${name} PRIVATE ${ARGN} Threads::Threads ${CMAKE_DL_LIBS})
  if(SKUA_SPIRV_INPUT)
    target_link_libraries(${name} PRIVATE ${SKUA_SPIRV_TOOLS_LIBRARY})
  endif()
  skua_export_api(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/functions.inc)

  if(SKUA_INSTALL)
    set(destination ${CMAKE_INSTALL_LIBDIR}/skua/${folder})
    install(TARGETS ${name} EXPORT ${name}-targets DESTINATION ${destination}
            INCLUDES DESTINATION ${destination}/include)
    if(WIN32)
      install(FILES $<TARGET_PROPERTY:${name},SKUA_DEFINITION> DESTINATION ${destination})
    endif()
  endif()
endfunction()

find_package(Threads REQUIRED)
set(standard_headers ${PROJECT_SOURCE_DIR}/include/webgpu)

# ---- libwgpu_native ----

# GLSL becomes SPIR-V, so a build has both or neither.
if(SKUA_SPIRV_INPUT)
  find_path(SKUA_GLSLANG_INCLUDE_DIR glslang/Public/ShaderLang.h REQUIRED)
  # Which of these archives glslang is split into depends on its version.
  foreach(part glslang SPIRV MachineIndependent GenericCodeGen OGLCompiler OSDependent
               glslang-default-resource-limits SPIRV-Tools-opt)
    find_library(SKUA_${part}_LIBRARY ${part})
    if(SKUA_${part}_LIBRARY)
      list(APPEND glslang_libraries ${SKUA_${part}_LIBRARY})
    endif()
  endforeach()
  if(CMAKE_LINK_GROUP_USING_RESCAN_SUPPORTED)
    list(JOIN glslang_libraries , glslang_libraries)
    set(glslang_libraries "$<LINK_GROUP:RESCAN,${glslang_libraries}>")
  endif()
endif()

skua_compat_library(wgpu_native wgpu-native wgpu.h ${glslang_libraries})
if(SKUA_SPIRV_INPUT)
  target_sources(wgpu_native_layer PRIVATE wgpu-native/glsl/glslang.cpp)
  target_include_directories(wgpu_native_layer SYSTEM PRIVATE ${SKUA_GLSLANG_INCLUDE_DIR})
else()
  target_sources(wgpu_native_layer PRIVATE wgpu-native/glsl/absent.cpp)
endif()
target_include_directories(wgpu_native_layer PRIVATE wgpu-native/include ${standard_headers})
target_include_directories(wgpu_native INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/wgpu-native/include;${standard_headers}>")

# ---- libwebgpu_dawn ----

# Its own webgpu/webgpu.h has the additions, and includes the standard one by another name.
set(copies ${CMAKE_CURRENT_BINARY_DIR}/dawn/include)
configure_file(${standard_headers}/webgpu.h ${copies}/dawn/webgpu_standard.h COPYONLY)
configure_file(${standard_headers}/webgpu_cpp_base.h ${copies}/webgpu/webgpu_cpp_base.h COPYONLY)

skua_compat_library(webgpu_dawn dawn dawn/webgpu.h)
add_library(dawn::webgpu_dawn ALIAS webgpu_dawn)
target_include_directories(webgpu_dawn_layer PRIVATE dawn/include ${copies})
target_include_directories(webgpu_dawn INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/dawn/include;${copies}>")

if(SKUA_INSTALL)
  set(home ${CMAKE_INSTALL_LIBDIR}/skua)
  install(FILES wgpu-native/include/wgpu.h ${standard_headers}/webgpu.h
          DESTINATION ${home}/wgpu-native/include/webgpu)
  install(DIRECTORY dawn/include ${copies} DESTINATION ${home}/dawn)
  install(EXPORT webgpu_dawn-targets NAMESPACE dawn:: FILE DawnConfig.cmake
          DESTINATION ${home}/dawn)
endif()

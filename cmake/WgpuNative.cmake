# Builds and installs libwgpu_native, as a part of compat/CMakeLists.txt.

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

skua_compat_library(wgpu_native SHARED wgpu-native wgpu.h ${glslang_libraries})
if(SKUA_SPIRV_INPUT)
  target_sources(wgpu_native_layer PRIVATE wgpu-native/glsl/glslang.cpp)
  target_include_directories(wgpu_native_layer SYSTEM PRIVATE ${SKUA_GLSLANG_INCLUDE_DIR})
else()
  target_sources(wgpu_native_layer PRIVATE wgpu-native/glsl/absent.cpp)
endif()
target_include_directories(wgpu_native_layer PRIVATE wgpu-native/include ${standard_headers})
target_include_directories(wgpu_native INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/wgpu-native/include;${standard_headers}>")

if(SKUA_INSTALL)
  # wgpu-native's releases have lib/ and include/. Programs for Skua's first release expect the
  # library in the folder itself. Both are whole files, since a link would break when it is copied.
  set(home ${CMAKE_INSTALL_LIBDIR}/skua/wgpu-native)
  skua_compat_install(wgpu_native ${home}/lib)
  skua_compat_install(wgpu_native ${home})
  install(FILES wgpu-native/include/wgpu.h ${standard_headers}/webgpu.h
          DESTINATION ${home}/include/webgpu)
endif()

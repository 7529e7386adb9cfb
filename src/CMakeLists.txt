# The library, in four parts: base, the WGSL compiler (which needs only base), the runtime, and the
# exported functions, which each drop-in library compiles for itself.

find_package(Threads REQUIRED)
find_path(SKUA_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h REQUIRED)
find_path(SKUA_SPIRV_INCLUDE_DIR spirv/unified1/spirv.hpp11 REQUIRED)
find_path(SKUA_FMT_INCLUDE_DIR fmt/core.h REQUIRED)
find_path(SKUA_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# What code needs in order to include the library's own headers.
add_library(skua_internal INTERFACE)
target_include_directories(skua_internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}
                                                   ${PROJECT_SOURCE_DIR}/include)
target_include_directories(skua_internal SYSTEM INTERFACE
  ${SKUA_VULKAN_INCLUDE_DIR} ${SKUA_SPIRV_INCLUDE_DIR} ${SKUA_FMT_INCLUDE_DIR}
  ${SKUA_XXHASH_INCLUDE_DIR})
target_compile_definitions(skua_internal INTERFACE VK_NO_PROTOTYPES
                                                   SKUA_CHECKS=$<BOOL:${SKUA_CHECKS}>)
target_link_libraries(skua_internal INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

function(skua_part name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  if(NOT SKUA_SPIRV_INPUT)
    list(FILTER sources EXCLUDE REGEX "/pipelines/spirv_input/")
  endif()
  add_library(${name} OBJECT ${sources} base/format.h)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${name} PUBLIC skua_internal)
  # Tables and exhaustive switches rely on this in every build: see wgsl/enum_table.h.
  target_compile_options(${name} PRIVATE -Werror=switch)
  if(SKUA_COVERAGE)
    # Threads lose updates of plain counters, and gcov derives other counts from them.
    target_compile_options(${name} PRIVATE --coverage -fprofile-update=atomic)
  endif()

  if(SKUA_FUZZ)
    target_compile_options(${name} PRIVATE -fsanitize=fuzzer-no-link)
  endif()

  # With SKUA_UNITY each folder is one translation unit, so its private names must differ.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${SKUA_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

skua_part(skua_base base)
# It alone includes the whole of {fmt}, and must be the first to include any of it.
set_source_files_properties(base/format.cpp PROPERTIES UNITY_GROUP format)
skua_part(skua_wgsl wgsl)
# Its table uses enumerators by their bare names, some of which the other tables use too.
set_source_files_properties(wgsl/sema/texture_overloads.cpp PROPERTIES UNITY_GROUP textures)
skua_part(skua_runtime trace vulkan sync device resources pipelines commands queue surface)
skua_part(skua_capi capi)
# These make the header's declarations visible outside the library.
target_compile_definitions(skua_capi PRIVATE WGPU_SHARED_LIBRARY WGPU_IMPLEMENTATION)
set_source_files_properties(device/instance.cpp pipelines/shader_module.cpp PROPERTIES
                            COMPILE_DEFINITIONS SKUA_SPIRV_INPUT=$<BOOL:${SKUA_SPIRV_INPUT}>)
if(SKUA_SPIRV_INPUT)
  find_library(SKUA_SPIRV_TOOLS_LIBRARY SPIRV-Tools REQUIRED)
  set(optional_libraries ${SKUA_SPIRV_TOOLS_LIBRARY})
endif()

function(skua_library name kind)
  add_library(${name} ${kind} $<TARGET_OBJECTS:skua_base> $<TARGET_OBJECTS:skua_wgsl>
                              $<TARGET_OBJECTS:skua_runtime> $<TARGET_OBJECTS:skua_capi>)
  add_library(skua::${name} ALIAS ${name})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME skua LINKER_LANGUAGE CXX)
  target_include_directories(${name} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${name} PRIVATE ${optional_libraries} Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

skua_library(skua SHARED)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(skua PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                      LINK_DEPENDS ${exports})
target_link_options(skua PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic-functions)
if(NOT SKUA_SANITIZE)  # A sanitizer's run-time library belongs to the program.
  target_link_options(skua PRIVATE LINKER:--no-undefined)
endif()

skua_library(skua_static STATIC)
# A project that enables only C does not link the C++ library by itself.
target_link_libraries(skua_static INTERFACE stdc++ m)

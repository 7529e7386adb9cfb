# The library, in five parts: base, the WGSL compiler (which needs only base), the runtime, capture,
# and the exported functions, which each drop-in library compiles for itself.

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

# The folders of base/ that are for other systems: see base/system.h.
if(WIN32)
  set(other_systems "posix|linux|macos")
elseif(APPLE)
  set(other_systems "linux|windows")
else()
  set(other_systems "macos|windows")
endif()

function(skua_part name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/base/(${other_systems})/[^/]+$")
  if(NOT SKUA_SPIRV_INPUT)
    list(FILTER sources EXCLUDE REGEX "/pipelines/spirv_input/")
  endif()
  add_library(${name} OBJECT ${sources} base/format.h)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${name} PUBLIC skua_internal)
  # Tables and exhaustive switches rely on this in every build: see wgsl/enum_table.h.
  target_compile_options(${name} PRIVATE ${SKUA_MISSING_CASE_IS_ERROR})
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
# What only the skua command needs of a system stays out of the library.
get_target_property(base_sources skua_base SOURCES)
set(command_sources ${base_sources})
list(FILTER command_sources INCLUDE REGEX "/(mapped_file|plug_in)[.]cpp$")
list(REMOVE_ITEM base_sources ${command_sources})
set_target_properties(skua_base PROPERTIES SOURCES "${base_sources}")
add_library(skua_command_base OBJECT EXCLUDE_FROM_ALL ${command_sources})
target_link_libraries(skua_command_base PUBLIC skua_internal)

skua_part(skua_wgsl wgsl)
# Its table uses enumerators by their bare names, some of which the other tables use too.
set_source_files_properties(wgsl/sema/texture_overloads.cpp PROPERTIES UNITY_GROUP textures)
skua_part(skua_runtime trace vulkan sync device resources pipelines commands queue surface)
skua_part(skua_capture capture)
# Most programs never run it. It is linked last, so that of the inline functions that it shares with
# the other parts, the linker keeps their copies.
target_compile_options(skua_capture PRIVATE $<$<CONFIG:Release>:${SKUA_SMALL}>)
skua_part(skua_capi capi)
# These are always one unit, which begins with the gates: see capi/gates.cpp.
get_target_property(capi_sources skua_capi SOURCES)
list(FILTER capi_sources EXCLUDE REGEX "/capi/gates[.]cpp$")
list(PREPEND capi_sources ${CMAKE_CURRENT_SOURCE_DIR}/capi/gates.cpp)
set_target_properties(skua_capi PROPERTIES SOURCES "${capi_sources}" UNITY_BUILD ON)
target_compile_definitions(skua_capi PRIVATE ${SKUA_EXPORTING})
set_source_files_properties(device/instance.cpp pipelines/driver_shader.cpp
                            pipelines/shader_module.cpp PROPERTIES
                            COMPILE_DEFINITIONS SKUA_SPIRV_INPUT=$<BOOL:${SKUA_SPIRV_INPUT}>)
if(SKUA_SPIRV_INPUT)
  find_library(SKUA_SPIRV_TOOLS_LIBRARY SPIRV-Tools REQUIRED)
  set(optional_libraries ${SKUA_SPIRV_TOOLS_LIBRARY})
endif()

function(skua_library name kind)
  add_library(${name} ${kind} $<TARGET_OBJECTS:skua_base> $<TARGET_OBJECTS:skua_wgsl>
                              $<TARGET_OBJECTS:skua_runtime> $<TARGET_OBJECTS:skua_capi>
                              $<TARGET_OBJECTS:skua_capture>)
  add_library(skua::${name} ALIAS ${name})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME skua LINKER_LANGUAGE CXX)
  target_include_directories(${name} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${name} PRIVATE ${optional_libraries} Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

skua_library(skua SHARED)
set_target_properties(skua PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
skua_export_api(skua)

skua_library(skua_static STATIC)
# A project that enables only C does not link the C++ library by itself.
if(MSVC)
  set_target_properties(skua_static PROPERTIES OUTPUT_NAME skua_static)  # skua.lib is the DLL's.
elseif(APPLE)
  target_link_libraries(skua_static INTERFACE c++)
else()
  target_link_libraries(skua_static INTERFACE stdc++ m)
endif()

# The library, in three parts: base, the WGSL compiler (which needs only base) and the runtime.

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
  add_library(${name} OBJECT ${sources} base/format.h)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${name} PUBLIC skua_internal)
endfunction()

skua_part(skua_base base)
skua_part(skua_wgsl wgsl)
skua_part(skua_runtime vulkan sync device resources pipelines commands queue surface capi)

# The Node addon: one file, skua.node, with the library inside it.

find_program(SKUA_NODE_EXECUTABLE NAMES node nodejs REQUIRED)
execute_process(COMMAND ${SKUA_NODE_EXECUTABLE} -p "path.resolve(process.execPath, '../../include')"
                OUTPUT_VARIABLE node_include OUTPUT_STRIP_TRAILING_WHITESPACE)
# Node-API's headers are the same for every system, so a cross build takes those of this one.
find_path(SKUA_NODE_INCLUDE_DIR node_api.h HINTS ${node_include} PATH_SUFFIXES node
          NO_CMAKE_FIND_ROOT_PATH REQUIRED)

add_library(skua_node MODULE src/addon.cpp src/core.cpp src/events.cpp src/loans.cpp src/objects.cpp)
set_target_properties(skua_node PROPERTIES OUTPUT_NAME skua PREFIX "" SUFFIX .node)
target_include_directories(skua_node SYSTEM PRIVATE ${SKUA_NODE_INCLUDE_DIR})
target_compile_definitions(skua_node PRIVATE NAPI_VERSION=8 BUILDING_NODE_EXTENSION)
target_link_libraries(skua_node PRIVATE skua_static skua_internal)
if(WIN32)
  include(ImportLibrary.cmake)
  link_to_node_exe(skua_node)
elseif(APPLE)
  target_link_options(skua_node PRIVATE LINKER:-undefined,dynamic_lookup)
else()
  # Another WebGPU may be in the process, so the library's functions stay private. Node unloads an
  # addon when the worker that loaded it ends, which a thread of the library may outlast.
  target_link_options(skua_node PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
endif()

# Node cannot load a sanitized addon unless the sanitizer's run-time library is preloaded.
if(SKUA_SANITIZE)
  return()
endif()

if(NOT CMAKE_CROSSCOMPILING)
  set(node_for_tests ${SKUA_NODE_EXECUTABLE})
  # The package looks for the addon beside its index.js.
  add_custom_target(skua_node_package ALL
    COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:skua_node>
            ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS skua_node COMMENT "Copying skua.node into bindings/node")
elseif(WIN32)
  set(node_for_tests ${PROJECT_SOURCE_DIR}/scripts/windows_node.sh)
endif()

if(SKUA_TESTS AND node_for_tests)
  file(GLOB node_tests CONFIGURE_DEPENDS test/*.test.js ${PROJECT_SOURCE_DIR}/tests/cts/*.test.js)
  foreach(file IN LISTS node_tests)
    cmake_path(GET file STEM name)
    add_test(NAME node.${name} COMMAND ${node_for_tests} ${file})
    set_tests_properties(node.${name} PROPERTIES
      LABELS "gpu;node" TIMEOUT 300 ENVIRONMENT SKUA_NODE_ADDON=$<TARGET_FILE:skua_node>)
  endforeach()
endif()

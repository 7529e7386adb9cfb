# The skua command. It links the static library, because it uses more than the C API.

find_path(SKUA_CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)
find_path(SKUA_JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)
find_path(SKUA_STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)

# The replayer, which its fuzzer links too. It is always one unit, as its headers are most of it.
file(GLOB sources CONFIGURE_DEPENDS replay/*.cpp)
add_library(skua_replay OBJECT ${sources})
set_target_properties(skua_replay PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(skua_replay PUBLIC .)
target_link_libraries(skua_replay PUBLIC skua_internal)
if(SKUA_FUZZ)
  target_compile_options(skua_replay PRIVATE -fsanitize=fuzzer-no-link)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(skua_cli ${sources})
set_target_properties(skua_cli PROPERTIES OUTPUT_NAME skua)
target_include_directories(skua_cli SYSTEM PRIVATE ${SKUA_CLI11_INCLUDE_DIR}
                                                   ${SKUA_JSON_INCLUDE_DIR} ${SKUA_STB_INCLUDE_DIR})
target_compile_definitions(skua_cli PRIVATE SKUA_VERSION="${PROJECT_VERSION}")
target_link_libraries(skua_cli PRIVATE skua_replay skua_command_base skua_static skua_internal)
if(LINUX)  # For Dawn's Node addon, which `skua replay` can load.
  target_link_options(skua_cli PRIVATE LINKER:--export-dynamic-symbol=napi_*)
endif()
# Reading the command line is never slow, and optimising CLI11 takes half a minute.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS ${SKUA_UNOPTIMISED})

if(WIN32)
  enable_language(RC)
  target_sources(skua_cli PRIVATE windows/streams.cpp windows/skua.rc)
  set_source_files_properties(windows/skua.rc PROPERTIES
                              OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/windows/skua.manifest)
  if(MSVC)
    target_link_options(skua_cli PRIVATE /MANIFEST:NO setargv.obj)
  else()
    target_sources(skua_cli PRIVATE windows/wildcards.c)
  endif()
endif()

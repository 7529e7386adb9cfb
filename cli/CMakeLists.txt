# The skua command. It links the static library, because it uses more than the C API.

find_path(SKUA_CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)
find_path(SKUA_JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(skua_cli ${sources})
set_target_properties(skua_cli PROPERTIES OUTPUT_NAME skua)
target_include_directories(skua_cli SYSTEM PRIVATE ${SKUA_CLI11_INCLUDE_DIR}
                                                   ${SKUA_JSON_INCLUDE_DIR})
target_compile_definitions(skua_cli PRIVATE SKUA_VERSION="${PROJECT_VERSION}")
target_link_libraries(skua_cli PRIVATE skua_static skua_internal)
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

# The library as a guest in a process: its event loop, its floating-point environment, its log, its
# plug-ins and its exit.

skua_gpu_test(host adapters_test.cpp floats_test.cpp warnings_test.cpp)
if(WIN32)
  target_sources(host_test PRIVATE windows_fibres_test.cpp)
else()
  target_sources(host_test PRIVATE event_loop_test.cpp)
endif()
target_link_libraries(host_test PRIVATE test_api_support test_workload)

add_library(log_plugin MODULE log_plugin.c)
target_include_directories(log_plugin PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(log_plugin PRIVATE ${SKUA_ALLOW_UNUSED_PARAMETERS})
add_dependencies(host_test log_plugin)
set_source_files_properties(warnings_test.cpp PROPERTIES
                            COMPILE_DEFINITIONS LOG_PLUGIN="$<TARGET_FILE:log_plugin>")

find_package(Threads REQUIRED)
add_library(host_scene INTERFACE)
target_include_directories(host_scene INTERFACE ${PROJECT_SOURCE_DIR}/examples)
target_compile_options(host_scene INTERFACE ${SKUA_ALLOW_UNUSED_PARAMETERS})
target_link_libraries(host_scene INTERFACE Threads::Threads)

add_executable(exiting_program exiting_program.c)
target_link_libraries(exiting_program PRIVATE host_scene skua::skua)
find_runnable(program exiting_program)
add_validated_test(host.exit python3 ${CMAKE_CURRENT_SOURCE_DIR}/exit_test.py ${program})

# A sanitizer's allocator hides the size of the heap.
if(SKUA_SANITIZE)
  return()
endif()

if(WIN32)
  add_executable(plugin_host windows_plugin_host.c)
else()
  add_executable(plugin_host plugin_host.c)
endif()
target_link_libraries(plugin_host PRIVATE host_scene ${CMAKE_DL_LIBS} m)
find_runnable(host plugin_host)

function(unload_test library)
  add_library(plugin_${library} MODULE plugin.c)
  target_include_directories(plugin_${library} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(plugin_${library} PRIVATE host_scene ${library})
  set(plugin $<TARGET_FILE:plugin_${library}>)
  if(NOT WIN32)
    add_test(NAME host.unload.${library} COMMAND plugin_host ${plugin})
    set_tests_properties(host.unload.${library} PROPERTIES LABELS gpu TIMEOUT 300)
    return()
  endif()

  if(library STREQUAL wgpu_native)
    target_compile_definitions(plugin_${library} PRIVATE IS_WGPU_NATIVE)
  endif()

  # A plug-in that holds the library stays in memory, as the library does.
  set(fate went)
  if(library STREQUAL skua_static)
    set(fate stayed)
  endif()
  foreach(ending return ExitProcess)
    add_test(NAME host.unload.${library}.${ending} COMMAND python3
             ${CMAKE_CURRENT_SOURCE_DIR}/windows_unload_test.py ${fate} ${host} ${plugin} ${ending})
    set_tests_properties(host.unload.${library}.${ending} PROPERTIES LABELS gpu TIMEOUT 300)
  endforeach()
endfunction()

foreach(library skua skua_static wgpu_native webgpu_dawn)
  if(TARGET ${library})
    unload_test(${library})
  endif()
endforeach()

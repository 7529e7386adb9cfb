find_path(SKUA_JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)

skua_gpu_test(trace clock_test.cpp content_test.cpp gpu_times_test.cpp leaks_test.cpp)
target_link_libraries(trace_test PRIVATE test_api_support)
target_include_directories(trace_test SYSTEM PRIVATE ${SKUA_JSON_INCLUDE_DIR})

# What needs a process of its own: how it ends, and where its file goes.
add_executable(traced_program program.c)
target_include_directories(traced_program PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_compile_options(traced_program PRIVATE ${SKUA_ALLOW_UNUSED_PARAMETERS})
target_link_libraries(traced_program PRIVATE skua::skua)
find_runnable(program traced_program)
add_test(NAME trace.file COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/file_test.py ${program})
set_tests_properties(trace.file PROPERTIES LABELS gpu)

if(SKUA_CLI)
  find_runnable(skua skua_cli)
  add_test(NAME trace.command COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/command_test.py ${skua})
  if(SKUA_EXAMPLES)
    find_runnable(example example_slow_kernel)
    add_test(NAME trace.example COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/example_test.py ${skua}
                                        ${example})
    set_tests_properties(trace.example PROPERTIES LABELS gpu)
  endif()
endif()

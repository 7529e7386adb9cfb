# Results that some driver gets wrong unless Skua works around it, and the workarounds' switches.

skua_gpu_test(drivers attachments_test.cpp forcing_test.cpp workaround_table_test.cpp)
target_link_libraries(drivers_test PRIVATE test_api_support)
set_source_files_properties(workaround_table_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            WORKAROUNDS_PAGE="${PROJECT_SOURCE_DIR}/docs/workarounds.md")

# The tests that read back what a workaround affects, again with every workaround forced on.
set(table ${PROJECT_SOURCE_DIR}/src/vulkan/workarounds.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(STRINGS ${table} names REGEX "[.]name = ")
list(TRANSFORM names REPLACE ".*\"(.*)\".*" "\\1")
list(JOIN names , names)
if(NOT names)
  message(FATAL_ERROR "${table} names no workaround")
endif()

add_test(NAME api.workarounds COMMAND api_test --gtest_filter=Copies.*:Render.*:Zeroing.*)
add_test(NAME wgsl_execution.workarounds COMMAND wgsl_execution_test
         --gtest_filter=Buffers.*:DeepFlow.*:LargeValues.*:Stages.*:Textures.*:Workgroups.*-*OnLavapipeAlone)
set_tests_properties(api.workarounds wgsl_execution.workarounds PROPERTIES
                     LABELS gpu ENVIRONMENT SKUA_WORKAROUNDS=${names})

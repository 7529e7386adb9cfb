# Results that some driver gets wrong unless Skua works around it, and the workarounds' switches.

skua_gpu_test(drivers attachments_test.cpp bursts_test.cpp forcing_test.cpp
              workaround_table_test.cpp)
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

# Where `position.z` is right already, centre_position_z moves it away from the centre.
# Lavapipe needs that workaround, so there the ordinary run of the test covers it.
set(left_out *OnLavapipeAlone:Stages.PositionIsThePixelCentreEvenPerSample)

function(workaround_tests program)
  foreach(suite IN LISTS ARGN)
    set(test ${program}.workarounds.${suite})
    add_test(NAME ${test} COMMAND ${program}_test --gtest_filter=${suite}.*-${left_out})
    set_tests_properties(${test} PROPERTIES LABELS gpu ENVIRONMENT SKUA_WORKAROUNDS=${names}
                                            FAIL_REGULAR_EXPRESSION "Running 0 tests")
  endforeach()
endfunction()
workaround_tests(api Copies Render Uploads Writes Zeroing)
workaround_tests(wgsl_execution Buffers DeepFlow LargeValues Stages Textures Workgroups)

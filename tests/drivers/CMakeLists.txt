# Results that some driver gets wrong unless Skua works around it, and the workarounds' switches.

skua_gpu_test(drivers attachments_test.cpp bursts_test.cpp clears_test.cpp forcing_shaders_test.cpp
              forcing_test.cpp workaround_table_test.cpp)
target_link_libraries(drivers_test PRIVATE test_api_support)
keep_on_lavapipe(drivers)
set_source_files_properties(workaround_table_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            WORKAROUNDS_PAGE="${PROJECT_SOURCE_DIR}/docs/workarounds.md")

# The tests of the API, the pipelines and WGSL, again with every workaround forced on.
set(table ${PROJECT_SOURCE_DIR}/src/vulkan/workarounds.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(STRINGS ${table} names REGEX "[.]name = ")
list(TRANSFORM names REPLACE ".*\"(.*)\".*" "\\1")
list(JOIN names , names)
if(NOT names)
  message(FATAL_ERROR "${table} names no workaround")
endif()

# Where `position.z` is right already, center_position_z moves it away from the centre.
# Lavapipe needs that workaround, so there the ordinary run of the test covers it.
set(left_out *OnLavapipeAlone:Stages.PositionIsThePixelCentreEvenPerSample)

function(workaround_tests list)
  foreach(program IN LISTS ARGN)
    add_test(NAME ${program}.workarounds COMMAND ${program}_test --gtest_filter=-${left_out})
    set_tests_properties(${program}.workarounds PROPERTIES LABELS gpu
                                                           ENVIRONMENT SKUA_WORKAROUNDS=${list})
    keep_on_lavapipe(${program}.workarounds)
  endforeach()
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  workaround_tests(${names} model numbers wgsl_execution)
  set_property(TEST model.workarounds APPEND PROPERTY ENVIRONMENT SKUA_MODEL_SEEDS=200-209)
  # These count the driver's compiles and objects, to which early kernels would add at any moment.
  workaround_tests(${names},-compile_kernels_early
                   api api_extensions api_objects api_ordering pipelines)
endif()

add_library(test_api_support STATIC objects.cpp observe.cpp)
target_link_libraries(test_api_support PUBLIC test_support)

skua_gpu_test(api compute_test.cpp copies_test.cpp destroy_test.cpp device_test.cpp
              errors_test.cpp futures_test.cpp mapping_test.cpp memory_test.cpp render_test.cpp
              threads_test.cpp wake_test.cpp work_done_test.cpp uploads_test.cpp zeroing_test.cpp)
set(heap Memory.EncodersAndFuturesDoNotPileUp)
if(NOT WIN32)
  target_sources(api_test PRIVATE idle_test.cpp)
elseif(CMAKE_CROSSCOMPILING)
  # The loader behind Wine sees only the environment that the program started with.
  set(no_driver NoDriver.TheMessageSaysWhatToInstall)
  set_tests_properties(api PROPERTIES ENVIRONMENT GTEST_FILTER=-${no_driver}:${heap})
  add_test(NAME api_no_driver COMMAND api_test --gtest_filter=${no_driver})
  set_tests_properties(api_no_driver PROPERTIES ENVIRONMENT
                       "VK_ICD_FILENAMES=/dev/null;VK_DRIVER_FILES=/dev/null")
endif()
add_test(NAME api_heap COMMAND api_test --gtest_filter=${heap})
set_tests_properties(api_heap PROPERTIES LABELS gpu ENVIRONMENT SKUA_TEST_LAYER=off)

skua_gpu_test(api_objects bindings_test.cpp bundles_test.cpp
              capabilities_test.cpp copy_rules_test.cpp formats_test.cpp indirect_draws_test.cpp
              invalid_objects_test.cpp labels_test.cpp many_uses_test.cpp names_test.cpp
              passes_test.cpp queries_test.cpp secondaries_test.cpp textures_test.cpp
              tracking_test.cpp)
if(SKUA_CHECKS)
  target_sources(api_objects_test PRIVATE audit_test.cpp)
  target_link_libraries(api_objects_test PRIVATE GTest::gmock)
endif()
set_source_files_properties(names_test.cpp PROPERTIES
                            COMPILE_DEFINITIONS SKUA_INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include")

# This driver lacks multiDrawIndirect, so there indirect draws must not merge.
add_odd_driver_test(indirect_draws bare api_objects_test --gtest_filter=*/IndirectDraws.*)

skua_gpu_test(api_ordering ordering_test.cpp uniform_barriers_test.cpp)

skua_gpu_test(api_extensions extra_commands_test.cpp options_test.cpp reuse_test.cpp)

foreach(name api api_objects api_extensions)
  target_link_libraries(${name}_test PRIVATE test_api_support)
endforeach()

if(WIN32 OR CMAKE_CROSSCOMPILING)
  return()
endif()

# NAME_misuse.cpp is part of the build. Each of its misuses must fail, with the diagnostic that it
# deserves.
function(misuse_tests name)
  add_library(${name}_control OBJECT ${name}_misuse.cpp)
  target_link_libraries(${name}_control PRIVATE skua_internal)
  set(misuse 0)
  foreach(diagnostic IN LISTS ARGN)
    math(EXPR misuse "${misuse} + 1")
    add_test(NAME ${name}_misuse_${misuse}
             COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}/src
                     -I${PROJECT_SOURCE_DIR}/include -DSKUA_CHECKS=0 -DMISUSE=${misuse}
                     ${CMAKE_CURRENT_SOURCE_DIR}/${name}_misuse.cpp)
    set_tests_properties(${name}_misuse_${misuse} PROPERTIES ENVIRONMENT LC_ALL=C
                         PASS_REGULAR_EXPRESSION "error: [^\n]*${diagnostic}")
  endforeach()
endfunction()
misuse_tests(snatch "no matching" "no matching" "deleted" "private")
misuse_tests(queue_state "no matching" "cannot convert")
misuse_tests(commands "no matching" "cannot convert" "no matching" "private" "cannot convert")

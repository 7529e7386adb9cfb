add_library(test_workload STATIC witness.cpp workload.cpp)
target_link_libraries(test_workload PUBLIC test_support)

skua_gpu_test(odd_drivers odd_drivers_test.cpp extremes_test.cpp)
target_link_libraries(odd_drivers_test PRIVATE test_workload test_api_support)
keep_on_lavapipe(odd_drivers)

# The tests that read results back, again on each of the odd drivers.
set(suites Compute.*:Copies.*:Hazards.*:Mapping.*:Patches.*:Render.*:Uploads.*:Writes.*:Zeroing.*)
set(left_out_on_bare -Uploads.*Compressed*)
foreach(driver discrete unified bare)
  add_odd_driver_test(api ${driver} api_test --gtest_filter=${suites}${left_out_on_${driver}})
endforeach()

skua_gpu_test(past_limits limits_test.cpp)
target_link_libraries(past_limits_test PRIVATE test_api_support)
set_tests_properties(past_limits PROPERTIES ENVIRONMENT SKUA_TEST_LAYER=off)
if(CMAKE_CROSSCOMPILING)  # Wine and qemu accept a cap on memory, and do not enforce it.
  set_property(TEST past_limits APPEND PROPERTY ENVIRONMENT
               GTEST_FILTER=-PastALimit.AMappingThatThereIsNoMemoryFor:PastTheCap.*)
endif()

# The rest replace the C library's allocator.
if(WIN32 OR CMAKE_CROSSCOMPILING)
  return()
endif()

add_library(test_host OBJECT host.cpp)
target_link_libraries(test_host PUBLIC test_support)

add_executable(faults_test faults_test.cpp sharing_faults.cpp sweep.cpp)
target_link_libraries(faults_test PRIVATE test_host test_workload test_api_support test_window
                                          GTest::gmock_main)
# add_sweep(NAME SWEEP ENVIRONMENT [LONG])
function(add_sweep name sweep environment)
  set(command ${PROJECT_SOURCE_DIR}/scripts/with_display.sh x11 $<TARGET_FILE:faults_test>
              --gtest_filter=*/${sweep}*)
  if(ARGN STREQUAL LONG)
    add_long_test(faults.${name} ${command})
  else()
    add_test(NAME faults.${name} COMMAND ${command})
  endif()
  set_property(TEST faults.${name} APPEND PROPERTY LABELS faults)
  set_tests_properties(faults.${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

# The thousands of runs for the host's memory would take an hour under the layer. HostMemoryOnce is
# the longest sweep under AddressSanitizer, so it is in two halves, which run side by side.
add_sweep(HostMemoryForGood HostMemoryForGood SKUA_TEST_LAYER=off LONG)
foreach(steps even odd)
  add_sweep(HostMemoryOnce.${steps} HostMemoryOnce "SKUA_TEST_LAYER=off;SKUA_SWEEP_STEPS=${steps}"
            LONG)
endforeach()
add_sweep(DriverMemoryForGood DriverMemoryForGood "" LONG)
foreach(sweep DriverMemoryOnce DeviceLoss ThreadStart)
  add_sweep(${sweep} ${sweep} "")
endforeach()

add_executable(skua_soak soak.cpp)
target_link_libraries(skua_soak PRIVATE test_host test_workload test_churn)
add_test(NAME soak COMMAND skua_soak)

if(WIN32)
  add_library(test_system STATIC windows_system.cpp)
else()
  add_library(test_system STATIC linux_system.cpp)
endif()
target_include_directories(test_system PUBLIC ..)
target_link_libraries(test_system PUBLIC skua_internal)

add_library(test_support STATIC bare_driver.cpp driver.cpp gpu.cpp layer.cpp odd_memory.cpp)
target_link_libraries(test_support PUBLIC test_system skua_static GTest::gtest)

# skua_gpu_test(NAME SOURCES...) builds NAME_test with the support library, and registers it as one
# test: making a device under the validation layer is too slow for a process per case.
function(skua_gpu_test name)
  add_executable(${name}_test ${ARGN})
  target_link_libraries(${name}_test PRIVATE test_support GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES LABELS gpu)
endfunction()

# These tests pretend that the driver is another, or switch its workarounds. That can fault a real
# GPU and take the user's desktop with it, so they run on lavapipe even where there is a GPU.
function(keep_on_lavapipe)
  set_property(TEST ${ARGN} APPEND PROPERTY ENVIRONMENT SKUA_ADAPTER=llvmpipe)
endfunction()

# add_odd_driver_test(NAME DRIVER COMMAND...) runs a command on a driver of odd_drivers.h, as the
# test NAME.DRIVER.
function(add_odd_driver_test name driver)
  add_test(NAME ${name}.${driver} COMMAND ${ARGN})
  set_tests_properties(${name}.${driver} PROPERTIES LABELS gpu
                                                    ENVIRONMENT SKUA_TEST_DRIVER=${driver})
  keep_on_lavapipe(${name}.${driver})
endfunction()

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

# These tests need no GPU, and none of the runtime.
add_executable(skua_wgsl_tests constants_test.cpp diagnostics_test.cpp extensions_test.cpp
                               interface_test.cpp limits_test.cpp numbers_test.cpp reasons_test.cpp
                               rules_test.cpp)
target_link_libraries(skua_wgsl_tests PRIVATE skua_wgsl skua_base GTest::gtest_main)
add_test(NAME wgsl COMMAND skua_wgsl_tests)

add_executable(skua_wgsl_hostile_tests hostile_test.cpp)
target_link_libraries(skua_wgsl_hostile_tests PRIVATE skua_wgsl skua_base test_system
                                                      GTest::gmock_main)
add_test(NAME wgsl_hostile COMMAND skua_wgsl_hostile_tests)

add_executable(skua_wgsl_allocation_tests allocation_test.cpp)
target_link_libraries(skua_wgsl_allocation_tests PRIVATE skua_wgsl skua_base GTest::gtest_main)
target_compile_definitions(skua_wgsl_allocation_tests PRIVATE
                           SKUA_WGSL_SEEDS="${PROJECT_SOURCE_DIR}/tests/fuzz/wgsl/seeds")
add_test(NAME wgsl_allocation COMMAND skua_wgsl_allocation_tests)

if(TARGET skua_cli)
  find_runnable(skua skua_cli)
  add_test(NAME wgsl_command COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/command_test.py ${skua})
endif()

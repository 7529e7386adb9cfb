add_executable(vulkan_test features_test.cpp matrices_test.cpp portability_test.cpp vulkan_test.cpp)
target_link_libraries(vulkan_test PRIVATE skua_static skua_internal GTest::gtest_main)
add_test(NAME vulkan COMMAND vulkan_test)
set_tests_properties(vulkan PROPERTIES LABELS gpu)

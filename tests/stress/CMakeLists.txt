add_executable(skua_stress stress.cpp)
target_link_libraries(skua_stress PRIVATE test_support)
add_test(NAME stress COMMAND skua_stress --seconds 10)
set_tests_properties(stress PROPERTIES LABELS gpu)

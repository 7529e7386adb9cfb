skua_gpu_test(messages commands_test.cpp limits_test.cpp mismatches_test.cpp origins_test.cpp)
target_link_libraries(messages_test PRIVATE test_api_support)

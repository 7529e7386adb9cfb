# Binding arrays.

skua_gpu_test(arrays arrays_test.cpp many_groups_test.cpp with_features_test.cpp)
target_link_libraries(arrays_test PRIVATE test_api_support)
target_compile_options(arrays_test PRIVATE ${SKUA_UNOPTIMISED})  # It compiles twice as fast.

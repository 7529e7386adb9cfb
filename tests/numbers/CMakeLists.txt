# f64, i64 and u64, and the atomics that features add.

skua_gpu_test(numbers atomics_test.cpp reports_test.cpp types_test.cpp)
target_link_libraries(numbers_test PRIVATE probe_test_support)

add_library(test_churn STATIC churn.cpp)
target_link_libraries(test_churn PUBLIC test_api_support)

skua_gpu_test(memory kept_blocks_test.cpp released_test.cpp spares_test.cpp)
target_link_libraries(memory_test PRIVATE test_churn)
set_tests_properties(memory PROPERTIES ENVIRONMENT GTEST_FILTER=-HeapOfSpares.*)

# A sanitizer's allocator hides the size of the heap.
if(SKUA_SANITIZE)
  return()
endif()
add_test(NAME memory.heap COMMAND memory_test --gtest_filter=HeapOfSpares.*)
set_tests_properties(memory.heap PROPERTIES LABELS gpu ENVIRONMENT SKUA_TEST_LAYER=off)

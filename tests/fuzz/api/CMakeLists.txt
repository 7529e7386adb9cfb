skua_fuzzer(api RUNS 3000 LIBRARIES test_support OPTIONS -max_len=400 -len_control=0
            -timeout=120 -detect_leaks=0 -entropic=0
            SOURCES command_calls.cpp fuzzer.cpp input.cpp object_calls.cpp pipeline_calls.cpp
                    queue_calls.cpp sharing_calls.cpp)

add_executable(use_after_free use_after_free.cpp)
target_link_libraries(use_after_free PRIVATE test_support)
if(SKUA_FUZZ)
  target_link_options(use_after_free PRIVATE -fsanitize=fuzzer-no-link)
  add_dependencies(fuzzers use_after_free)
  foreach(victim object recording)
    add_test(NAME use_after_free.${victim} COMMAND use_after_free ${victim})
    set_tests_properties(use_after_free.${victim} PROPERTIES LABELS fuzz PASS_REGULAR_EXPRESSION
                         "AddressSanitizer: heap-use-after-free")
  endforeach()
endif()

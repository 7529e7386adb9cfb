skua_fuzzer(api RUNS 3000 LIBRARIES test_support OPTIONS -max_len=400 -len_control=0
            -timeout=120 -detect_leaks=0 -entropic=0
            SOURCES command_calls.cpp fuzzer.cpp input.cpp object_calls.cpp pipeline_calls.cpp
                    queue_calls.cpp)

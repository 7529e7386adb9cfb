add_executable(skua_stress stress.cpp)
target_link_libraries(skua_stress PRIVATE test_api_support)
add_test(NAME stress COMMAND skua_stress --seconds 10)
set_tests_properties(stress PROPERTIES LABELS gpu)

# With the workarounds that change how the queue writes, submits and waits.
add_test(NAME stress.queue_workarounds COMMAND skua_stress --seconds 10 --seed 2)
set_tests_properties(stress.queue_workarounds PROPERTIES LABELS gpu ENVIRONMENT
                     SKUA_WORKAROUNDS=patch_textures,gather_submits,poll_before_waiting)

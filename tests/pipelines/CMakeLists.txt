skua_gpu_test(pipelines creation_test.cpp disk_cache_test.cpp render_state_test.cpp
              shapes_test.cpp strict_math_test.cpp variants_test.cpp)
# That driver has no dynamic blending.
add_odd_driver_test(pipelines bare pipelines_test --gtest_filter=Variants*)
if(SKUA_SPIRV_INPUT)
  target_sources(pipelines_test PRIVATE spirv_input_test.cpp)
endif()

skua_gpu_test(pipelines creation_test.cpp disk_cache_test.cpp render_state_test.cpp
              shapes_test.cpp)
if(SKUA_SPIRV_INPUT)
  target_sources(pipelines_test PRIVATE spirv_input_test.cpp)
endif()

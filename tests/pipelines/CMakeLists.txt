skua_gpu_test(pipelines creation_test.cpp render_state_test.cpp)

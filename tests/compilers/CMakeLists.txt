# `./dev compilers` also runs this on drivers whose hardware is not there.
skua_gpu_test(compilers compilers_test.cpp)
target_link_libraries(compilers_test PRIVATE wgsl_generator)
target_compile_definitions(compilers_test PRIVATE SKUA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

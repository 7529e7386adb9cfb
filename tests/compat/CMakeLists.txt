program_test(dawn webgpu_dawn 17 dawn_test.cpp)

program_test(wgpu_native wgpu_native 20 wgpu_native_test.cpp)
target_include_directories(wgpu_native_test PRIVATE ${PROJECT_SOURCE_DIR}/include)

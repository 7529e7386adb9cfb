add_library(spirv_test_support STATIC emitted.cpp)
target_link_libraries(spirv_test_support PUBLIC skua_static skua_internal GTest::gtest)

# A cross build has no SPIRV-Tools. Its shaders are run, and not validated or disassembled.
target_compile_definitions(spirv_test_support PUBLIC
                           HAS_SPIRV_TOOLS=$<NOT:$<BOOL:${CMAKE_CROSSCOMPILING}>>)
if(NOT CMAKE_CROSSCOMPILING)
  find_package(SPIRV-Tools REQUIRED CONFIG)
  target_link_libraries(spirv_test_support PUBLIC SPIRV-Tools-static)

  add_executable(spirv_test emit_test.cpp shape_test.cpp tables_test.cpp)
  target_link_libraries(spirv_test PRIVATE spirv_test_support GTest::gmock_main)
  add_test(NAME spirv COMMAND spirv_test)
endif()

skua_gpu_test(wgsl_execution shader_test.cpp execution_test.cpp interface_test.cpp
                             agreement_test.cpp half_precision_test.cpp large_values_test.cpp
                             matrices_test.cpp nesting_test.cpp views_test.cpp)
target_link_libraries(wgsl_execution_test PRIVATE spirv_test_support)

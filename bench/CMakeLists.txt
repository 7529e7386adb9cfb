# The benchmark programs. run.py runs them in turn and prints the tables.

set(SKUA_BENCH_WGPU_NATIVE "" CACHE PATH "A copy of wgpu-native 27, holding include/ and lib/")

find_package(Threads REQUIRED)
find_library(SKUA_VULKAN_LIBRARY vulkan REQUIRED)
find_program(SKUA_GLSLANG glslangValidator REQUIRED)

add_library(bench_harness STATIC common/harness.cpp common/model.cpp)
target_include_directories(bench_harness PUBLIC .)
target_link_libraries(bench_harness PUBLIC Threads::Threads)

include(../examples/matmul/Kernels.cmake)

# The WebGPU workloads link no implementation: they load the one that they are told to measure.
function(add_webgpu_bench name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS webgpu/*.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE bench_harness matmul_kernels ${SKUA_VULKAN_LIBRARY}
                                        ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE LINKER:--export-dynamic-symbol=napi_*)
  add_dependencies(bench ${name})
endfunction()

add_custom_target(bench)
add_webgpu_bench(bench_webgpu)
target_include_directories(bench_webgpu PRIVATE ${PROJECT_SOURCE_DIR}/include)
if(SKUA_BENCH_WGPU_NATIVE)
  add_webgpu_bench(bench_wgpu_native)
  target_include_directories(bench_wgpu_native SYSTEM PRIVATE ${SKUA_BENCH_WGPU_NATIVE}/include)
  target_compile_definitions(bench_wgpu_native PRIVATE BENCH_WGPU_NATIVE)
endif()

add_executable(bench_vulkan vulkan/context.cpp vulkan/dispatches.cpp vulkan/draws.cpp
                            vulkan/inference.cpp)
target_include_directories(bench_vulkan PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bench_vulkan PRIVATE bench_harness ${SKUA_VULKAN_LIBRARY})
foreach(shader activate.comp add.comp counter.comp normalize.comp project.comp scene.frag scene.vert)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/vulkan/${shader})
  add_custom_command(OUTPUT ${shader}.inc DEPENDS ${source}
                     COMMAND ${SKUA_GLSLANG} --quiet -V -x -o ${shader}.inc ${source})
  list(APPEND compiled_shaders ${shader}.inc)
endforeach()
add_custom_target(bench_shaders DEPENDS ${compiled_shaders})
add_dependencies(bench_vulkan bench_shaders)
add_dependencies(skua_generated bench_shaders)

add_executable(bench_guard guard/guard.cpp)
target_link_libraries(bench_guard PRIVATE bench_harness skua_static skua_internal)

add_dependencies(bench skua bench_vulkan bench_guard)

if(SKUA_TESTS)
  # Every workload once, for its check of the result and to find the calls that have none.
  add_test(NAME bench.results COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.py --quick --every-call
                                      --build ${PROJECT_BINARY_DIR})
  set_tests_properties(bench.results PROPERTIES LABELS gpu TIMEOUT 600)
endif()

# The examples and the demo. Each checks its own result, so each is also a test.

find_package(Threads REQUIRED)
find_path(SKUA_STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)

function(add_example_program name)
  add_executable(example_${name} ${ARGN})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  if(NOT WIN32)
    set_target_properties(example_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)
  endif()
  target_link_libraries(example_${name} PRIVATE skua::skua Threads::Threads)
  target_compile_options(example_${name} PRIVATE ${SKUA_ALLOW_UNUSED_PARAMETERS})  # Callbacks have many.
endfunction()

function(add_example name)
  add_example_program(${name} ${ARGN})
  if(SKUA_TESTS)
    add_validated_test(example.${name} $<TARGET_FILE:example_${name}>)
  endif()
endfunction()

foreach(name compute triangle mixed_wait memory_budget slow_kernel)
  add_example(${name} ${name}.c)
endforeach()
add_example(orbits orbits.c)
target_link_libraries(example_orbits PRIVATE $<$<BOOL:${UNIX}>:m>)
if(NOT MSVC)  # It uses POSIX threads.
  add_example(user_future user_future.c)
endif()
if(NOT WIN32)
  add_example(event_loop event_loop.c)
endif()
add_example(coroutines coroutines.cpp)
add_example_program(planted_bug planted_bug.c)  # The tests of docs/shader-faults.md run it.

# It is no test, since a machine may have CUDA's toolkit and no GPU for it.
if(LINUX AND NOT CMAKE_CROSSCOMPILING)
  find_package(CUDAToolkit QUIET)
endif()
if(TARGET CUDA::cuda_driver)
  add_example_program(cuda cuda.c)
  target_link_libraries(example_cuda PRIVATE CUDA::cuda_driver)
endif()

include(matmul/Kernels.cmake)
add_example_program(matmul matmul/main.cpp)
target_link_libraries(example_matmul PRIVATE matmul_kernels)
if(SKUA_TESTS)  # No side is a whole number of tiles.
  add_validated_test(example.matmul $<TARGET_FILE:example_matmul> 330 130 70)
  # A driver that has subgroup matrices must be tested on them.
  set_property(TEST example.matmul APPEND PROPERTY FAIL_REGULAR_EXPRESSION "does not suit")
  add_validated_test(example.matmul_plain $<TARGET_FILE:example_matmul> --plain 330 130 70)
endif()

add_example(bindless bindless.c demo/png.c)
target_include_directories(example_bindless SYSTEM PRIVATE ${SKUA_STB_INCLUDE_DIR})
if(SKUA_TESTS)
  set_tests_properties(example.bindless PROPERTIES SKIP_REGULAR_EXPRESSION "the adapter lacks")
endif()

add_library(demo_scene OBJECT demo/galaxies.cpp demo/gpu.cpp demo/sky.cpp)
target_include_directories(demo_scene PUBLIC . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(demo_scene PUBLIC skua::skua)
target_compile_options(demo_scene PRIVATE ${SKUA_ALLOW_UNUSED_PARAMETERS})

add_example(demo demo/main.cpp demo/png.c)
target_link_libraries(example_demo PRIVATE demo_scene)
target_include_directories(example_demo SYSTEM PRIVATE ${SKUA_STB_INCLUDE_DIR})
foreach(shader galaxies.wgsl sky.wgsl)  # Each becomes a string literal to #include.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS demo/${shader})
  file(READ demo/${shader} source)
  file(CONFIGURE OUTPUT ${shader}.inc CONTENT "R\"wgsl(@source@)wgsl\"\n" @ONLY)
endforeach()

# The two that open a window. They need GLFW except on Windows, and only the tests insist on it.
if(NOT WIN32)
  if(SKUA_TESTS AND NOT CMAKE_CROSSCOMPILING)
    set(glfw_need REQUIRED)
  endif()
  find_package(glfw3 QUIET ${glfw_need})
endif()
if(WIN32 OR glfw3_FOUND)
  add_example_program(window window.c)
  add_example_program(demo_window demo/window.cpp)
  target_link_libraries(example_demo_window PRIVATE demo_scene)
  foreach(name window demo_window)
    target_link_libraries(example_${name} PRIVATE skua::glfw $<TARGET_NAME_IF_EXISTS:glfw>)
    if(SKUA_TESTS)
      add_window_test(example.${name} $<TARGET_FILE:example_${name}> --test)
    endif()
  endforeach()
endif()

# The examples and the demo. Each checks its own result, so each is also a test.

find_package(Threads REQUIRED)
find_path(SKUA_STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)

function(add_example_program name)
  add_executable(example_${name} ${ARGN})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name}
                                                   RUNTIME_OUTPUT_DIRECTORY bin)
  target_link_libraries(example_${name} PRIVATE skua::skua Threads::Threads)
  target_compile_options(example_${name} PRIVATE -Wno-unused-parameter)  # Callbacks have many.
endfunction()

function(add_example name)
  add_example_program(${name} ${ARGN})
  if(SKUA_TESTS)
    add_validated_test(example.${name} $<TARGET_FILE:example_${name}>)
  endif()
endfunction()

foreach(name compute triangle mixed_wait user_future event_loop memory_budget)
  add_example(${name} ${name}.c)
endforeach()

add_example(coroutines coroutines.cpp)

add_library(demo_scene OBJECT demo/galaxies.cpp demo/gpu.cpp demo/sky.cpp)
target_include_directories(demo_scene PUBLIC . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(demo_scene PUBLIC skua::skua)
target_compile_options(demo_scene PRIVATE -Wno-unused-parameter)

add_example(demo demo/main.cpp demo/png.c)
target_link_libraries(example_demo PRIVATE demo_scene)
target_include_directories(example_demo SYSTEM PRIVATE ${SKUA_STB_INCLUDE_DIR})
foreach(shader galaxies.wgsl sky.wgsl)  # Each becomes a string literal to #include.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS demo/${shader})
  file(READ demo/${shader} source)
  file(CONFIGURE OUTPUT ${shader}.inc CONTENT "R\"wgsl(@source@)wgsl\"\n" @ONLY)
endforeach()

# The two that open a window. Only the tests insist on GLFW.
if(SKUA_TESTS)
  set(glfw_need REQUIRED)
endif()
find_package(glfw3 QUIET ${glfw_need})
if(glfw3_FOUND)
  add_example_program(window window.c)
  add_example_program(demo_window demo/window.cpp)
  target_link_libraries(example_demo_window PRIVATE demo_scene)
  foreach(name window demo_window)
    target_link_libraries(example_${name} PRIVATE glfw)
    if(SKUA_TESTS)
      add_validated_test(example.${name} ${PROJECT_SOURCE_DIR}/scripts/with_display.sh x11
                         $<TARGET_FILE:example_${name}> --test)
    endif()
  endforeach()
endif()

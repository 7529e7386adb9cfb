# The examples and the demo. Each checks its own result, so each is also a test.

find_package(Threads REQUIRED)
find_path(SKUA_STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)

function(add_example name)
  add_executable(example_${name} ${ARGN})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name}
                                                   RUNTIME_OUTPUT_DIRECTORY bin)
  target_link_libraries(example_${name} PRIVATE skua::skua Threads::Threads)
  target_compile_options(example_${name} PRIVATE -Wno-unused-parameter)  # Callbacks have many.
  if(SKUA_TESTS)
    add_validated_test(example.${name} $<TARGET_FILE:example_${name}>)
  endif()
endfunction()

foreach(name compute triangle mixed_wait user_future event_loop memory_budget)
  add_example(${name} ${name}.c)
endforeach()

add_example(demo demo/main.cpp demo/galaxies.cpp demo/gpu.cpp demo/png.c demo/sky.cpp)
target_include_directories(example_demo PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(example_demo SYSTEM PRIVATE ${SKUA_STB_INCLUDE_DIR})
foreach(shader galaxies.wgsl sky.wgsl)  # Each becomes a string literal to #include.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS demo/${shader})
  file(READ demo/${shader} source)
  file(CONFIGURE OUTPUT ${shader}.inc CONTENT "R\"wgsl(@source@)wgsl\"\n" @ONLY)
endforeach()

# A project written for Dawn. It has Dawn's tree in DAWN_TREE and calls it DAWN_FOLDER, or else it
# finds the installed package. It never looks for GLFW, since Dawn's tree has that too.

cmake_minimum_required(VERSION 3.22)
project(dawn_user CXX)
set(CMAKE_CXX_STANDARD 20)

add_subdirectory(webgpu)

if(EXPECT_NAMES_AT_ONCE)
  get_target_property(kind webgpu_dawn TYPE)
  get_target_property(glfw_kind glfw TYPE)
  message(STATUS "webgpu_dawn is a ${kind}, and glfw is a ${glfw_kind}")
endif()

if(WITH_OWN_TARGETS)  # As if it went on to add the real Dawn, and a GLFW of its own.
  foreach(name webgpu_dawn webgpu_cpp webgpu_glfw dawn_native glfw)
    add_library(${name} INTERFACE)
    target_compile_definitions(${name} INTERFACE OWN_${name})
  endforeach()
  add_library(dawn::webgpu_dawn ALIAS webgpu_dawn)
endif()

add_library(window OBJECT window.cpp)
target_link_libraries(window PRIVATE webgpu_c webgpu_cpp dawncpp dawn::dawncpp_headers webgpu_glfw)

add_executable(whole $<TARGET_OBJECTS:window>)
target_link_libraries(whole PRIVATE webgpu_dawn webgpu_glfw glfw)

add_executable(in_parts $<TARGET_OBJECTS:window>)
target_link_libraries(in_parts PRIVATE dawn::dawn_native dawn_proc dawn::dawn_glfw)

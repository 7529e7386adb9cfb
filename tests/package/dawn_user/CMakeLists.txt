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
  set_target_properties(dawn_native dawn_proc dawn_common dawn_platform PROPERTIES FOLDER Dawn)
  target_compile_options(dawn_native PRIVATE -w)
endif()

if(WITH_OWN_TARGETS)  # As if it went on to add the real Dawn, and a GLFW of its own.
  foreach(name webgpu_dawn webgpu_cpp webgpu_glfw dawn_native glfw)
    add_library(${name} INTERFACE)
    target_compile_definitions(${name} INTERFACE OWN_${name})
  endforeach()
  add_library(dawn::webgpu_dawn ALIAS webgpu_dawn)
endif()

if(WITHOUT_DAWN)  # Then it is a project for Skua, with a GLFW that the linker finds.
  add_executable(whole window.cpp)
  target_link_libraries(whole PRIVATE skua::skua glfw)
  return()
endif()

add_library(window OBJECT window.cpp)
target_link_libraries(window PRIVATE webgpu_c webgpu_cpp dawncpp dawn::dawncpp_headers webgpu_glfw)

add_executable(whole $<TARGET_OBJECTS:window>)
target_link_libraries(whole PRIVATE webgpu_dawn webgpu_glfw glfw)

add_executable(in_parts $<TARGET_OBJECTS:window>)
target_link_libraries(in_parts PRIVATE dawn::dawn_native dawn_proc dawn::dawn_glfw)

if(DAWN_TREE)
  add_library(with_tree_first OBJECT window.cpp)
  target_include_directories(with_tree_first PRIVATE ${DAWN_TREE}/include)
  target_link_libraries(with_tree_first PRIVATE dawn::webgpu_dawn)
endif()

if(DAWN_ENABLE_INSTALL)
  add_library(exported INTERFACE)
  target_link_libraries(exported INTERFACE dawn::webgpu_dawn)
  export(TARGETS exported FILE exported.cmake)
endif()

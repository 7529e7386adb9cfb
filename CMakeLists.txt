cmake_minimum_required(VERSION 3.25)
project(skua VERSION 0.1.0 DESCRIPTION "WebGPU on Vulkan" LANGUAGES C CXX)

option(SKUA_INSTALL "Install the libraries, headers and packages" ${PROJECT_IS_TOP_LEVEL})
option(SKUA_NODE "Build the Node.js addon" OFF)
option(SKUA_TESTS "Build the tests" OFF)
option(SKUA_CHECKS "Check the lock order and internal invariants at run time" OFF)
option(SKUA_WERROR "Treat warnings as errors" OFF)
set(SKUA_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Compiler.cmake)

add_subdirectory(src)

if(SKUA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(SKUA_NODE)
  add_subdirectory(bindings/node)
endif()

if(SKUA_INSTALL)
  include(cmake/Install.cmake)
endif()

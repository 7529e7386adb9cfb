# A C project that knows Skua only as an installed package or, with SKUA_GIT, as a git URL.

cmake_minimum_required(VERSION 3.25)
project(consumer C)

if(SKUA_GIT)
  include(FetchContent)
  FetchContent_Declare(skua GIT_REPOSITORY ${SKUA_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(skua)
else()
  find_package(skua 0.1 REQUIRED)
endif()

set(libraries skua::skua skua::skua_static)
if(WITH_DAWN)
  if(NOT SKUA_GIT)
    find_package(Dawn REQUIRED)
  endif()
  list(APPEND libraries dawn::webgpu_dawn)
endif()

foreach(library IN LISTS libraries)
  string(REGEX REPLACE ".*::" with_ name ${library})
  add_executable(${name} ${PROGRAM})
  target_link_libraries(${name} PRIVATE ${library})
endforeach()

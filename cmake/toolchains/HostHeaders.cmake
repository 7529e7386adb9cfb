# For a cross compiler that must not see /usr/include: a folder with links to just the header-only
# libraries that Skua uses, which are the same for every system.

if(NOT CMAKE_BINARY_DIR MATCHES "/CMakeFiles/")  # It is not one of CMake's trial builds.
  set(host_headers ${CMAKE_BINARY_DIR}/host_headers)
  file(MAKE_DIRECTORY ${host_headers}/include)
  foreach(name CLI fmt nlohmann spirv stb vk_video vulkan xxhash.h)
    file(CREATE_LINK /usr/include/${name} ${host_headers}/include/${name} SYMBOLIC)
  endforeach()
  list(APPEND CMAKE_FIND_ROOT_PATH ${host_headers})
  list(APPEND CMAKE_INCLUDE_PATH /include)
endif()

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

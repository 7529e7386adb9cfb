# Builds for macOS on arm64 from another system, with the `zig` on the PATH. It has Clang, libc++
# and the headers of macOS's C library, and no frameworks.

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_SYSTEM_VERSION 22)  # macOS 13

# CMake wants each tool to be one file.
set(tools ${CMAKE_BINARY_DIR}/tools)
set(target "-target aarch64-macos.13.3")
foreach(command "cc ${target}" "c++ ${target}" ar ranlib)
  string(REGEX MATCH "^[^ ]+" name ${command})
  file(CONFIGURE OUTPUT ${tools}/${name} CONTENT "#!/bin/sh\nexec zig ${command} \"$@\"\n" @ONLY)
  file(CHMOD ${tools}/${name} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endforeach()
set(CMAKE_C_COMPILER ${tools}/cc)
set(CMAKE_CXX_COMPILER ${tools}/c++)
set(CMAKE_AR ${tools}/ar CACHE FILEPATH "")
set(CMAKE_RANLIB ${tools}/ranlib CACHE FILEPATH "")
set(CMAKE_INSTALL_NAME_TOOL false CACHE FILEPATH "Only an installation needs it")

include(${CMAKE_CURRENT_LIST_DIR}/HostHeaders.cmake)

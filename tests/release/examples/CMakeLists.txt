# Builds the folder EXAMPLES of a released commit by its own CMake file, against the include folder
# HEADERS and the shared library LIBRARY. Its tests run as today's do, under the validation layer.

cmake_minimum_required(VERSION 3.25)
project(released_examples C CXX)

# The tests find their scripts and settings from here.
cmake_path(SET PROJECT_SOURCE_DIR NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
set(SKUA_TESTS ON)
include(${PROJECT_SOURCE_DIR}/cmake/Compiler.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Testing.cmake)
enable_testing()

# Whoever runs the programs chooses their library.
set(CMAKE_SKIP_RPATH ON)
add_library(skua::skua SHARED IMPORTED)
set_target_properties(skua::skua PROPERTIES IMPORTED_LOCATION ${LIBRARY} SYSTEM OFF
                                            INTERFACE_INCLUDE_DIRECTORIES ${HEADERS})
add_subdirectory(${EXAMPLES} examples)

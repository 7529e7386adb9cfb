# A C project that knows Skua only as an installed package.

cmake_minimum_required(VERSION 3.25)
project(consumer C)

find_package(skua 0.1 REQUIRED)

foreach(library skua skua_static)
  add_executable(with_${library} ${PROGRAM})
  target_link_libraries(with_${library} PRIVATE skua::${library})
endforeach()

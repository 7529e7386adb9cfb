# find_package(skua) gives skua::skua (the shared library) and skua::skua_static.

include(CMakeFindDependencyMacro)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/skua-targets.cmake)

# find_package(skua) gives skua::skua (the shared library), skua::skua_static and skua::glfw.

include(CMakeFindDependencyMacro)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/skua-targets.cmake)

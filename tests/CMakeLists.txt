find_package(GTest REQUIRED)

add_subdirectory(support)
add_subdirectory(vulkan)
add_subdirectory(wgsl/spirv)
add_subdirectory(wgsl)
add_subdirectory(package)
add_subdirectory(api)
add_subdirectory(stress)

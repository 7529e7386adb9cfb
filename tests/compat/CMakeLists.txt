program_test(dawn webgpu_dawn 17 dawn_test.cpp)
program_test(dawn_additions webgpu_dawn 20 dawn_additions_test.cpp)
program_test(dawn_native webgpu_dawn 20 dawn_native_test.cpp)
# For skua.h. The drop-in's own headers must be found first.
set(with_skua_h
  $<TARGET_PROPERTY:webgpu_dawn,INTERFACE_INCLUDE_DIRECTORIES> ${PROJECT_SOURCE_DIR}/include)
target_include_directories(dawn_native_test PRIVATE ${with_skua_h})
# It counts the spare compiled objects, to which early kernels would add at any moment.
get_property(tests DIRECTORY PROPERTY TESTS)
list(FILTER tests INCLUDE REGEX ^dawn_native)
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT SKUA_WORKAROUNDS=-compile_kernels_early)
if(NOT WIN32)
  program_test(dawn_sharing webgpu_dawn 20 dawn_sharing_test.cpp)
  target_include_directories(dawn_sharing_test PRIVATE ${with_skua_h})
  # Layers before 1.4 do not know the layout of an imported image. Later ones name this otherwise.
  get_property(tests DIRECTORY PROPERTY TESTS)
  list(FILTER tests INCLUDE REGEX ^dawn_sharing)
  # The variable replaces the filter of vk_layer_settings.txt, so it must repeat that.
  set(filter UNASSIGNED-CoreValidation-DrawState-InvalidImageLayout:WARNING-vkGetDeviceProcAddr-device)
  set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT VK_LAYER_MESSAGE_ID_FILTER=${filter})
endif()

# The C header, alone and after the standard one.
foreach(first none standard)
  add_library(dawn_header_after_${first} OBJECT dawn_header.c)
  target_link_libraries(dawn_header_after_${first} PRIVATE webgpu_dawn)
endforeach()
target_compile_definitions(dawn_header_after_standard PRIVATE STANDARD_HEADER_FIRST)

program_test(wgpu_native wgpu_native 20 wgpu_native_test.cpp)
target_include_directories(wgpu_native_test PRIVATE ${PROJECT_SOURCE_DIR}/include)

# One program, run on each window system, and a small one for each library's order of formats.

add_library(test_window STATIC)
target_include_directories(test_window PUBLIC ${PROJECT_SOURCE_DIR}/include)

add_executable(surface_test surface_test.cpp options_test.cpp window_changes_test.cpp)
target_link_libraries(surface_test PRIVATE test_support test_window GTest::gtest_main)

# format_order_test(LIBRARY FIRST_FORMAT)
function(format_order_test library first)
  add_executable(${library}_format_order_test format_order_test.cpp)
  target_compile_definitions(${library}_format_order_test PRIVATE FIRST_FORMAT=${first})
  target_link_libraries(${library}_format_order_test PRIVATE ${library} test_window
                                                             GTest::gtest_main)
  add_window_test(surface.formats.${library} $<TARGET_FILE:${library}_format_order_test>)
endfunction()

format_order_test(skua BGRA8Unorm)
if(SKUA_COMPAT)
  format_order_test(webgpu_dawn BGRA8Unorm)
  format_order_test(wgpu_native BGRA8UnormSrgb)
endif()

if(WIN32)
  target_sources(test_window PRIVATE win32_window.cpp)
  add_window_test(surface.win32 $<TARGET_FILE:surface_test>)
  return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(WINDOWS REQUIRED IMPORTED_TARGET stb wayland-client x11 x11-xcb)
pkg_get_variable(protocols wayland-protocols pkgdatadir)
set(xdg_shell ${protocols}/stable/xdg-shell/xdg-shell.xml)
add_custom_command(OUTPUT xdg-shell.h xdg-shell.c
                   COMMAND wayland-scanner client-header ${xdg_shell} xdg-shell.h
                   COMMAND wayland-scanner private-code ${xdg_shell} xdg-shell.c)
add_custom_target(xdg_shell DEPENDS xdg-shell.h xdg-shell.c)
add_dependencies(skua_generated xdg_shell)

target_sources(test_window PRIVATE x11_window.cpp wayland_window.cpp xdg-shell.c)
add_dependencies(test_window xdg_shell)
target_include_directories(test_window SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_window PUBLIC PkgConfig::WINDOWS)

set(with_display ${PROJECT_SOURCE_DIR}/scripts/with_display.sh)
add_test(NAME surface.x11 COMMAND ${with_display} x11 $<TARGET_FILE:surface_test>
                                  --gtest_filter=-*Wayland*)
set_tests_properties(surface.x11 PROPERTIES LABELS gpu)
# Not labelled gpu, since the newer lavapipe that repeats those tests is built without Wayland.
add_test(NAME surface.wayland COMMAND ${with_display} wayland $<TARGET_FILE:surface_test>
                                      --gtest_filter=*Wayland*)

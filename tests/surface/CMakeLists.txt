# One program, run under Xvfb and under Weston.

find_package(PkgConfig REQUIRED)
pkg_check_modules(WINDOWS REQUIRED IMPORTED_TARGET stb wayland-client x11 x11-xcb)
pkg_get_variable(protocols wayland-protocols pkgdatadir)
set(xdg_shell ${protocols}/stable/xdg-shell/xdg-shell.xml)
add_custom_command(OUTPUT xdg-shell.h xdg-shell.c
                   COMMAND wayland-scanner client-header ${xdg_shell} xdg-shell.h
                   COMMAND wayland-scanner private-code ${xdg_shell} xdg-shell.c)
add_custom_target(xdg_shell DEPENDS xdg-shell.h xdg-shell.c)
add_dependencies(skua_generated xdg_shell)

add_library(test_x11_window STATIC x11_window.cpp)
target_link_libraries(test_x11_window PUBLIC test_support PkgConfig::WINDOWS)

add_executable(surface_test surface_test.cpp wayland_window.cpp xdg-shell.c)
add_dependencies(surface_test xdg_shell)
target_include_directories(surface_test SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(surface_test PRIVATE test_x11_window GTest::gtest_main)

set(with_display ${PROJECT_SOURCE_DIR}/scripts/with_display.sh)
add_test(NAME surface.x11 COMMAND ${with_display} x11 $<TARGET_FILE:surface_test>
                                  --gtest_filter=-*Wayland*)
set_tests_properties(surface.x11 PROPERTIES LABELS gpu)
# Not labelled gpu, since the newer lavapipe that repeats those tests is built without Wayland.
add_test(NAME surface.wayland COMMAND ${with_display} wayland $<TARGET_FILE:surface_test>
                                      --gtest_filter=*Wayland*)

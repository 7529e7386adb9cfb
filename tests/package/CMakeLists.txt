# What surrounds the library: the installed package, the skua command and the project's scripts.

if(SKUA_CLI)
  find_runnable(skua skua_cli)
  add_test(NAME package.command COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/command_test.py ${skua})
  set_tests_properties(package.command PROPERTIES LABELS gpu)
endif()

if(WIN32 AND CMAKE_CROSSCOMPILING AND SKUA_CLI AND SKUA_COMPAT AND SKUA_INSTALL)
  add_test(NAME package.zip COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/zip_test.sh ${PROJECT_BINARY_DIR})
endif()

# webgpu_glfw.h with each kind of GLFW library. The examples open windows with the real one.
set(kinds X11 WAYLAND BOTH)
if(WIN32)
  set(kinds WIN32)
elseif(APPLE OR CMAKE_CROSSCOMPILING)
  set(kinds)
endif()
if(kinds)
  add_library(glfw_test_main OBJECT glfw_test.cpp)
  target_link_libraries(glfw_test_main PUBLIC skua::skua GTest::gtest_main)
endif()
foreach(kind IN LISTS kinds)
  string(TOLOWER ${kind} name)
  add_executable(glfw_${name}_test imitation_glfw.c)
  target_compile_definitions(glfw_${name}_test PRIVATE HAS_${kind})
  target_link_libraries(glfw_${name}_test PRIVATE glfw_test_main)
  add_test(NAME package.glfw.${name} COMMAND glfw_${name}_test)
endforeach()

if(WIN32 OR CMAKE_CROSSCOMPILING)
  return()
endif()

foreach(name bench_runner enums layers)
  add_test(NAME package.${name} COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
endforeach()

if(SKUA_CLI AND SKUA_INSTALL AND NOT SKUA_SANITIZE AND NOT SKUA_COVERAGE)
  add_test(NAME package.install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh
                                        ${PROJECT_BINARY_DIR})
endif()

if(SKUA_COMPAT AND SKUA_INSTALL AND NOT SKUA_SANITIZE)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/distribution_test.sh)
  add_test(NAME package.packages COMMAND ${script} packages ${PROJECT_BINARY_DIR})
  add_long_test(package.git ${script} git)
  add_test(NAME package.subdirectory COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/subdirectory_test.sh)
endif()

if(SKUA_NODE AND NOT SKUA_SANITIZE AND NOT SKUA_COVERAGE)
  foreach(way tarball git)
    add_test(NAME package.npm.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/npm_test.sh ${way}
                                             $<TARGET_FILE:skua_node>)
    set_tests_properties(package.npm.${way} PROPERTIES TIMEOUT 300)
  endforeach()
endif()

if(SKUA_COMPAT AND NOT SKUA_SANITIZE AND NOT SKUA_COVERAGE)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/wheel_test.sh)
  add_validated_test(package.wheel.packed ${script} packed $<TARGET_FILE:wgpu_native>)
  foreach(way git sdist)
    add_test(NAME package.wheel.${way} COMMAND ${script} ${way} $<TARGET_FILE:wgpu_native>)
    set_tests_properties(package.wheel.${way} PROPERTIES TIMEOUT 300)
  endforeach()
endif()

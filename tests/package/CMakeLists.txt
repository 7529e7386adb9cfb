# What surrounds the library: the installed package, the skua command and the project's scripts.

foreach(name bench_runner enums layers)
  add_test(NAME package.${name} COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
endforeach()

if(SKUA_CLI)
  add_test(NAME package.command COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/command_test.py
                                        $<TARGET_FILE:skua_cli>)
  set_tests_properties(package.command PROPERTIES LABELS gpu)
endif()

if(SKUA_CLI AND SKUA_INSTALL AND NOT SKUA_SANITIZE AND NOT SKUA_COVERAGE)
  add_test(NAME package.install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh
                                        ${PROJECT_BINARY_DIR})
endif()

if(SKUA_COMPAT AND SKUA_INSTALL AND NOT SKUA_SANITIZE)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/distribution_test.sh)
  add_test(NAME package.packages COMMAND ${script} packages ${PROJECT_BINARY_DIR})
  add_test(NAME package.git COMMAND ${script} git)
endif()

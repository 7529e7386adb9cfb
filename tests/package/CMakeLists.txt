# What surrounds the library: the installed package, the skua command and the project's scripts.

if(SKUA_CLI)
  find_runnable(skua skua_cli)
  add_test(NAME package.command COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/command_test.py ${skua})
  set_tests_properties(package.command PROPERTIES LABELS gpu)
endif()

if(WIN32 AND CMAKE_CROSSCOMPILING AND SKUA_CLI AND SKUA_COMPAT AND SKUA_INSTALL)
  add_test(NAME package.zip COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/zip_test.sh ${PROJECT_BINARY_DIR})
endif()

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
  add_test(NAME package.git COMMAND ${script} git)
endif()

add_test(NAME docs.pages COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/pages_test.py)

if(SKUA_CLI AND SKUA_INSTALL AND SKUA_NODE AND SKUA_BENCH AND SKUA_COMPAT AND NOT SKUA_SANITIZE)
  add_test(NAME docs.samples COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/samples_test.py
                                     ${PROJECT_BINARY_DIR})
endif()

if(SKUA_CLI AND SKUA_INSTALL AND NOT SKUA_SANITIZE)
  add_window_test(docs.tutorial python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/tutorial_test.py
                  ${PROJECT_BINARY_DIR})
endif()

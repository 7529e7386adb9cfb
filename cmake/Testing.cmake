# Registers a plain program as a GPU test. It runs under the Vulkan validation layers with
# synchronisation validation, and fails on any message from them but a performance warning.
function(add_validated_test name)
  if(ARGV1 MATCHES "^[$]<TARGET_FILE:")
    list(PREPEND ARGN ${CMAKE_CROSSCOMPILING_EMULATOR})
  endif()
  add_test(NAME ${name} COMMAND ${ARGN})
  set(environment VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
                  VK_LAYER_SETTINGS_PATH=${PROJECT_SOURCE_DIR}/cmake/vk_layer_settings.txt)
  # The new layer warns, as VALIDATION-SETTINGS, that the old layer's setting is deprecated.
  set(complaint "Validation Error|Validation Warning: . ([^V]|V[^A])")
  set_tests_properties(${name} PROPERTIES LABELS gpu TIMEOUT 300 ENVIRONMENT "${environment}"
                                          FAIL_REGULAR_EXPRESSION "${complaint}")
endfunction()

# The same for a program that opens a window. On Windows such tests share the one screen.
function(add_window_test name)
  if(WIN32)
    add_validated_test(${name} ${ARGN})
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK screen)
  else()
    add_validated_test(${name} ${PROJECT_SOURCE_DIR}/scripts/with_display.sh x11 ${ARGN})
  endif()
endfunction()

# A test that takes so long that ctest runs it only with `-C Long`, as `./dev test long` and CI do.
function(add_long_test name)
  add_test(NAME ${name} CONFIGURATIONS Long COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS long)
endfunction()

# Sets `variable` to a file that a script can run as the program `target`, also in a cross build.
function(find_runnable variable target)
  set(file $<TARGET_FILE:${target}>)
  if(CMAKE_CROSSCOMPILING_EMULATOR)
    list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/run_${target}${CMAKE_EXECUTABLE_SUFFIX})
    file(GENERATE OUTPUT ${script} CONTENT "#!/bin/sh\nexec ${emulator} '${file}' \"$@\"\n"
         FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
    set(file ${script})
  endif()
  set(${variable} ${file} PARENT_SCOPE)
endfunction()

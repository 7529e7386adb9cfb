# Registers a plain program as a GPU test. It runs under the Vulkan validation layers with
# synchronisation validation, and fails on any message from them but a performance warning.
function(add_validated_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(environment VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
                  VK_LAYER_SETTINGS_PATH=${PROJECT_SOURCE_DIR}/cmake/vk_layer_settings.txt)
  # The new layer warns, as VALIDATION-SETTINGS, that the old layer's setting is deprecated.
  set(complaint "Validation Error|Validation Warning: . ([^V]|V[^A])")
  set_tests_properties(${name} PROPERTIES LABELS gpu TIMEOUT 300 ENVIRONMENT "${environment}"
                                          FAIL_REGULAR_EXPRESSION "${complaint}")
endfunction()

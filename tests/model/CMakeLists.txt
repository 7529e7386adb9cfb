skua_gpu_test(model attachments.cpp bind_groups.cpp check_steps.cpp compute_steps.cpp draws.cpp
              lifetime_steps.cpp mapping_steps.cpp model_test.cpp operands.cpp pipelines.cpp
              program.cpp raster.cpp render_steps.cpp resources.cpp shaders.cpp submit_steps.cpp
              tangle_steps.cpp transfer_steps.cpp world.cpp)
if(SKUA_CHECKS)
  target_sources(model_test PRIVATE planted_faults_test.cpp)
endif()

# With the workarounds that change how copies are done, and how the queue writes, submits and waits.
add_test(NAME model.queue_workarounds COMMAND model_test --gtest_filter=Seeds/*)
set_tests_properties(model.queue_workarounds PROPERTIES LABELS gpu ENVIRONMENT
                     SKUA_WORKAROUNDS=scatter_small_copies,patch_textures,gather_submits,poll_before_waiting)

# Other seeds, on each of the odd drivers.
set(first 100)
foreach(driver discrete unified bare)
  math(EXPR last "${first} + 2")
  add_odd_driver_test(model ${driver} model_test --gtest_filter=Seeds/*)
  set_property(TEST model.${driver} APPEND PROPERTY ENVIRONMENT SKUA_MODEL_SEEDS=${first}-${last})
  math(EXPR first "${first} + 4")
endforeach()

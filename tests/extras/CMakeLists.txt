# Skua's smaller features for shaders, passes, formats and mapping.

skua_gpu_test(extras shaders_test.cpp passes_test.cpp)

# What the host maps is not coherent there.
add_odd_driver_test(extras discrete extras_test --gtest_filter=*Mapp*)
# The trace's timestamps must keep out of multiview passes.
add_test(NAME extras.traced COMMAND extras_test --gtest_filter=*Multiview*:*DrawIndex*)
set_tests_properties(extras.traced PROPERTIES LABELS gpu ENVIRONMENT
  "SKUA_TRACE=${CMAKE_CURRENT_BINARY_DIR}/extras.json;SKUA_TRACE_DETAIL=all")

# Shaders that report their faults, and that print.

add_library(probe_test_support STATIC probe_test.cpp)
target_link_libraries(probe_test_support PUBLIC test_support GTest::gmock)

skua_gpu_test(probes delivery_test.cpp faults_test.cpp prints_test.cpp races_test.cpp)
target_link_libraries(probes_test PRIVATE probe_test_support)
set_property(TEST probes APPEND PROPERTY ENVIRONMENT GTEST_FILTER=-OnABareDriver.*)
add_test(NAME probes.bare COMMAND probes_test --gtest_filter=OnABareDriver.*)
set_tests_properties(probes.bare PROPERTIES LABELS gpu)
keep_on_lavapipe(probes.bare)

# The GPU's memory is out of the host's reach there, and what is read back is not coherent.
add_odd_driver_test(probes discrete probes_test --gtest_filter=Delivery.*)

# For a fuzzer and for tests/compilers. It is a library so that the fuzzer does not instrument it.
add_library(wgsl_generator OBJECT buffers.cpp declarations.cpp entry_points.cpp expressions.cpp
                                  operations.cpp resource_calls.cpp statements.cpp
                                  subgroup_matrices.cpp types.cpp)
set_target_properties(wgsl_generator PROPERTIES UNITY_BUILD ON)
target_link_libraries(wgsl_generator PUBLIC skua_internal)

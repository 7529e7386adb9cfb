# The shaders of the matrix product, with their operands and their check. The example and the
# benchmarks both include this file.

include_guard(GLOBAL)

set(here ${CMAKE_CURRENT_LIST_DIR})
add_library(matmul_kernels STATIC ${here}/kernels.cpp ${here}/operands.cpp)
target_include_directories(matmul_kernels INTERFACE ${here}/.. PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
foreach(shader matrices.wgsl plain.wgsl)  # Each becomes a string literal to #include.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${here}/${shader})
  file(READ ${here}/${shader} source)
  file(CONFIGURE OUTPUT ${shader}.inc CONTENT "R\"wgsl(@source@)wgsl\"\n" @ONLY)
endforeach()

// GLSL to SPIR-V. A build has glslang.cpp or absent.cpp.

#pragma once

#include <wgpu.h>

#include <string>
#include <vector>

namespace skua::compat {

// Either the SPIR-V, or why there is none.
struct Compiled {
  std::vector<uint32_t> words;
  std::string error;
};

Compiled compileGlsl(const WGPUShaderSourceGLSL& source);

}  // namespace skua::compat

#include "wgpu-native/glsl/glsl.h"

namespace skua::compat {

Compiled compileGlsl(const WGPUShaderSourceGLSL&) {
  return {.error = "GLSL needs a build of Skua with SKUA_SPIRV_INPUT, which links glslang in"};
}

}  // namespace skua::compat

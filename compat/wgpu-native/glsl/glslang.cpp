#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <climits>
#include <span>

#include "common/core.h"
#include "wgpu-native/glsl/glsl.h"

namespace skua::compat {
namespace {

Compiled failure(std::string error) { return {.error = std::move(error)}; }

// EShLangCount unless there is exactly one stage.
EShLanguage languageOf(WGPUShaderStage stage) {
  if (stage == WGPUShaderStage_Vertex) return EShLangVertex;
  if (stage == WGPUShaderStage_Fragment) return EShLangFragment;
  return stage == WGPUShaderStage_Compute ? EShLangCompute : EShLangCount;
}

std::string preambleOf(std::span<const WGPUShaderDefine> defines) {
  std::string preamble;
  for (const WGPUShaderDefine& define : defines) {
    preamble.append("#define ").append(core::textOf(define.name)).append(" ");
    preamble.append(core::textOf(define.value)).append("\n");
  }
  return preamble;
}

}  // namespace

Compiled compileGlsl(const WGPUShaderSourceGLSL& source) {
  static const bool isReady = glslang::InitializeProcess();
  if (!isReady) return failure("glslang could not start");
  const EShLanguage language = languageOf(source.stage);
  if (language == EShLangCount) {
    return failure("the stage of GLSL must be exactly one, not " + core::stagesText(source.stage));
  }
  if (!source.defines && source.defineCount != 0) {
    return failure("source.defines is null, but source.defineCount is " +
                   std::to_string(source.defineCount));
  }
  const std::string preamble = preambleOf({source.defines, source.defineCount});
  const std::string_view code = core::textOf(source.code);
  if (code.empty() || code.size() > INT_MAX) {
    return failure("the GLSL has " + std::to_string(code.size()) + " bytes");
  }
  const char* text = code.data();
  const auto length = static_cast<int>(code.size());

  glslang::TShader shader(language);
  shader.setStringsWithLengths(&text, &length, 1);
  shader.setPreamble(preamble.c_str());
  shader.setEnvInput(glslang::EShSourceGlsl, language, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);
  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  const std::string invalid = "the GLSL is invalid:\n";
  if (!shader.parse(GetDefaultResources(), 450, false, rules)) {
    return failure(invalid + shader.getInfoLog());
  }
  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(rules)) return failure(invalid + program.getInfoLog());

  Compiled compiled;
  glslang::GlslangToSpv(*program.getIntermediate(language), compiled.words);
  return compiled;
}

}  // namespace skua::compat

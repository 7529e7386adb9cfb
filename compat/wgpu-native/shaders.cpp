// Shader modules from GLSL, which glslang turns into SPIR-V for the core; from bare SPIR-V; and
// with checks left out.

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <wgpu.h>

#include <climits>
#include <vector>

#include "common/chain.h"
#include "wgpu-native/report.h"

using namespace skua;
using namespace skua::compat;

namespace {

// Either the SPIR-V, or why there is none.
struct Compiled {
  std::vector<uint32_t> words;
  std::string error;
};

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

WGPUShaderModule createModule(WGPUDevice device, const WGPUShaderModuleDescriptor* descriptor,
                              WGPUSkuaShaderCheck omitted, const char* call) {
  WGPUShaderModuleDescriptor desc = copyOr(descriptor);
  Chain chain(desc.nextInChain, {WGPUSType_ShaderSourceGLSL});
  Compiled compiled;
  if (const auto* glsl = chain.find<WGPUShaderSourceGLSL>(WGPUSType_ShaderSourceGLSL)) {
    const bool hadMemory = core::attempt([&] { compiled = compileGlsl(*glsl); });
    if (!hadMemory || !compiled.error.empty()) {
      const std::string* reason = hadMemory ? &compiled.error : nullptr;
      return counted(core::refuseShaderModule(device, call, desc, reason));
    }
    chain.add(WGPUShaderSourceSPIRV{{nullptr, WGPUSType_ShaderSourceSPIRV},
                                    static_cast<uint32_t>(compiled.words.size()),
                                    compiled.words.data()});
  }
  if (omitted != WGPUSkuaShaderCheck_None) {
    chain.add(WGPUSkuaShaderCheckOptions{{nullptr, WGPUSType_SkuaShaderCheckOptions}, omitted});
  }
  desc.nextInChain = chain.head();
  return counted(core::wgpuDeviceCreateShaderModule(device, &desc));
}

}  // namespace

WGPUShaderModule wgpuDeviceCreateShaderModule(WGPUDevice device,
                                              const WGPUShaderModuleDescriptor* descriptor) {
  return createModule(device, descriptor, WGPUSkuaShaderCheck_None, __func__);
}

WGPUShaderModule wgpuDeviceCreateShaderModuleTrusted(WGPUDevice device,
                                                     const WGPUShaderModuleDescriptor* descriptor,
                                                     WGPUShaderRuntimeChecks checks) {
  const bool isRobust =
      checks & (WGPUShaderRuntimeChecks_BoundsChecks | WGPUShaderRuntimeChecks_ForceLoopBounding);
  return createModule(device, descriptor,
                      isRobust ? WGPUSkuaShaderCheck_None : WGPUSkuaShaderCheck_Robustness,
                      __func__);
}

WGPUShaderModule wgpuDeviceCreateShaderModuleSpirV(WGPUDevice device,
                                                   const WGPUShaderModuleDescriptorSpirV* given) {
  const auto [label, size, words] = copyOr(given);
  WGPUShaderSourceSPIRV source{{nullptr, WGPUSType_ShaderSourceSPIRV}, size, words};
  const WGPUShaderModuleDescriptor desc{&source.chain, label};
  return createModule(device, &desc, WGPUSkuaShaderCheck_None, __func__);
}

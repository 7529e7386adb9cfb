// Shader modules from GLSL, which glslang turns into SPIR-V for the core; from bare SPIR-V; and
// with checks left out.

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <wgpu.h>

#include <climits>

#include "base/float_environment.h"
#include "common/chain.h"
#include "pipelines/shader_module.h"
#include "wgpu-native/report.h"

SKUA_WRAPS(wgpuDeviceCreateShaderModule);

using namespace skua;
using namespace skua::compat;

namespace {

Result<EShLanguage> languageOf(WGPUShaderStage stage) {
  if (stage == WGPUShaderStage_Vertex) return EShLangVertex;
  if (stage == WGPUShaderStage_Fragment) return EShLangFragment;
  REQUIRE(stage == WGPUShaderStage_Compute, "the stage of GLSL must be exactly one, not {}",
          shaderStageText(stage));
  return EShLangCompute;
}

Result<std::vector<uint32_t>> compileGlsl(const WGPUShaderSourceGLSL& source) {
  const DefaultFloatScope floats;
  static const bool isReady = glslang::InitializeProcess();
  REQUIRE(isReady, "glslang could not start");
  TRY_ASSIGN(const EShLanguage language, languageOf(source.stage));
  REQUIRE_ARRAY(source.defines, source.defineCount);
  std::string preamble;
  for (const WGPUShaderDefine& define : std::span(source.defines, source.defineCount)) {
    preamble += format("#define {} {}\n", fromApi(define.name), fromApi(define.value));
  }
  const std::string_view code = fromApi(source.code);
  REQUIRE(!code.empty() && code.size() <= INT_MAX, "the GLSL has {} bytes", code.size());
  const char* text = code.data();
  const auto length = static_cast<int>(code.size());

  glslang::TShader shader(language);
  shader.setStringsWithLengths(&text, &length, 1);
  shader.setPreamble(preamble.c_str());
  shader.setEnvInput(glslang::EShSourceGlsl, language, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);
  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  REQUIRE(shader.parse(GetDefaultResources(), 450, false, rules), "the GLSL is invalid:\n{}",
          shader.getInfoLog());
  glslang::TProgram program;
  program.addShader(&shader);
  REQUIRE(program.link(rules), "the GLSL is invalid:\n{}", program.getInfoLog());

  std::vector<uint32_t> words;
  glslang::GlslangToSpv(*program.getIntermediate(language), words);
  return words;
}

// An invalid module, and the device error that goes with it.
WGPUShaderModule refuse(WGPUDevice device, const WGPUShaderModuleDescriptor& desc, Error error,
                        const char* call) {
  return capi::produce(
      device, call, [&](Device&) -> Result<Ref<ShaderModule>> { return std::move(error); },
      [&](std::string_view reason, Device& self) {
        return makeInvalid<ShaderModule>(reason, self, desc);
      });
}

WGPUShaderModule createModule(WGPUDevice device, const WGPUShaderModuleDescriptor* descriptor,
                              WGPUSkuaShaderCheck omitted, const char* call) {
  WGPUShaderModuleDescriptor desc = capi::orDefaults(descriptor, {});
  Chain chain(desc.nextInChain, {WGPUSType_ShaderSourceGLSL});
  Result<std::vector<uint32_t>> words = std::vector<uint32_t>();
  if (const auto* glsl = chain.find<WGPUShaderSourceGLSL>(WGPUSType_ShaderSourceGLSL)) {
    words = catchingOutOfMemory([&] { return compileGlsl(*glsl); });
    if (!words) {
      return counted(refuse(device, desc, words.takeError(), call));
    }
    chain.add(WGPUShaderSourceSPIRV{{nullptr, WGPUSType_ShaderSourceSPIRV},
                                    static_cast<uint32_t>(words->size()),
                                    words->data()});
  }
  if (omitted != WGPUSkuaShaderCheck_None) {
    chain.add(WGPUSkuaShaderCheckOptions{{nullptr, WGPUSType_SkuaShaderCheckOptions}, omitted});
  }
  desc.nextInChain = chain.head();
  return counted(core_wgpuDeviceCreateShaderModule(device, &desc));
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
  const auto [label, size, words] = capi::orDefaults(given, {});
  WGPUShaderSourceSPIRV source{{nullptr, WGPUSType_ShaderSourceSPIRV}, size, words};
  const WGPUShaderModuleDescriptor desc{&source.chain, label};
  return createModule(device, &desc, WGPUSkuaShaderCheck_None, __func__);
}

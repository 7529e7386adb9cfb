// Shader modules from GLSL, which becomes SPIR-V for the core; from bare SPIR-V; and
// with checks left out.

#include <wgpu.h>

#include "common/chain.h"
#include "wgpu-native/glsl/glsl.h"
#include "wgpu-native/report.h"

using namespace skua;
using namespace skua::compat;

namespace {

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

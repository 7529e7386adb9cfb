// Shader modules whose descriptors have Dawn's structs chained to them.

#include <dawn/webgpu.h>

#include <algorithm>

#include "common/chain.h"
#include "common/layer.h"

using namespace skua;
using namespace skua::compat;

WGPUShaderModule wgpuDeviceCreateShaderModule(WGPUDevice device,
                                              const WGPUShaderModuleDescriptor* descriptor) {
  WGPUShaderModuleDescriptor desc = copyOr(descriptor);
  Chain chain(desc.nextInChain,
              {WGPUSType_DawnShaderModuleSPIRVOptionsDescriptor, WGPUSType_DawnShaderSourceSPIRV,
               WGPUSType_ShaderModuleCompilationOptions});
  if (const auto* spirv = chain.find<WGPUDawnShaderSourceSPIRV>(WGPUSType_DawnShaderSourceSPIRV)) {
    // The core refuses a size that is far smaller than the largest.
    const auto size = static_cast<uint32_t>(std::min<size_t>(spirv->codeSize, UINT32_MAX));
    chain.add(WGPUShaderSourceSPIRV{{nullptr, WGPUSType_ShaderSourceSPIRV}, size, spirv->code});
  }
  if (const auto* options = chain.find<WGPUShaderModuleCompilationOptions>(
          WGPUSType_ShaderModuleCompilationOptions)) {
    chain.add(
        WGPUSkuaShaderMathOptions{{nullptr, WGPUSType_SkuaShaderMathOptions}, options->strictMath});
  }
  desc.nextInChain = chain.head();
  return core::wgpuDeviceCreateShaderModule(device, &desc);
}

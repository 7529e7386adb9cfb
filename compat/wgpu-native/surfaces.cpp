// Surfaces, as wgpu-native's clients expect them.

#include <wgpu.h>

#include <algorithm>

#include "common/chain.h"
#include "common/layer.h"

using namespace skua;
using namespace skua::compat;

void wgpuSurfaceConfigure(WGPUSurface surface, const WGPUSurfaceConfiguration* given) {
  WGPUSurfaceConfiguration config = copyOr(given);
  Chain chain(config.nextInChain, {WGPUSType_SurfaceConfigurationExtras});
  if (const auto* extras =
          chain.find<WGPUSurfaceConfigurationExtras>(WGPUSType_SurfaceConfigurationExtras)) {
    WGPUSkuaSurfaceLatency latency = WGPU_SKUA_SURFACE_LATENCY_INIT;
    latency.maxFrameLatency = std::max(extras->desiredMaximumFrameLatency, 1U);
    chain.add(latency);
  }
  // wgpu-native shows 16-bit floats as linear and extended sRGB, and its clients draw for that.
  const WGPUSkuaSurfaceColorMode linear = {nullptr, config.format,
                                           WGPUPredefinedColorSpace_SkuaSRGBLinear,
                                           WGPUToneMappingMode_Extended};
  if (surface && config.device && config.format == WGPUTextureFormat_RGBA16Float &&
      !chain.find<WGPUSurfaceColorManagement>(WGPUSType_SurfaceColorManagement) &&
      wgpuSurfaceSkuaHasColorMode(surface, core::adapterOf(config.device), &linear)) {
    chain.add(WGPUSurfaceColorManagement{
        {nullptr, WGPUSType_SurfaceColorManagement}, linear.colorSpace, linear.toneMappingMode});
  }
  config.nextInChain = chain.head();
  core::wgpuSurfaceConfigure(surface, given ? &config : nullptr);
}

// Clients take the first format and write linear colours to it, so the sRGB formats come first.
WGPUStatus wgpuSurfaceGetCapabilities(WGPUSurface surface, WGPUAdapter adapter,
                                      WGPUSurfaceCapabilities* capabilities) {
  const WGPUStatus status = core::wgpuSurfaceGetCapabilities(surface, adapter, capabilities);
  if (status == WGPUStatus_Success) {
    // The core has made this array for the caller alone.
    auto* formats = const_cast<WGPUTextureFormat*>(capabilities->formats);
    std::stable_partition(formats, formats + capabilities->formatCount,
                          [](WGPUTextureFormat format) {
                            return format == WGPUTextureFormat_BGRA8UnormSrgb ||
                                   format == WGPUTextureFormat_RGBA8UnormSrgb;
                          });
  }
  return status;
}

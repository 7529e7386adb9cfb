// The functions that this layer defines. The build reads the list too, so keep one on each line.

// Those of the core that it defines again.
SKUA_REPLACES(wgpuAdapterGetFeatures)
SKUA_REPLACES(wgpuAdapterGetInfo)
SKUA_REPLACES(wgpuAdapterGetLimits)
SKUA_REPLACES(wgpuAdapterHasFeature)
SKUA_REPLACES(wgpuAdapterRequestDevice)
SKUA_REPLACES(wgpuCreateInstance)
SKUA_REPLACES(wgpuDeviceCreateBuffer)
SKUA_REPLACES(wgpuDeviceCreateShaderModule)
SKUA_REPLACES(wgpuDeviceDestroy)
SKUA_REPLACES(wgpuDeviceGetAdapterInfo)
SKUA_REPLACES(wgpuDeviceGetFeatures)
SKUA_REPLACES(wgpuDeviceGetLimits)
SKUA_REPLACES(wgpuDeviceHasFeature)
SKUA_REPLACES(wgpuDeviceRelease)
SKUA_REPLACES(wgpuExternalTextureAddRef)
SKUA_REPLACES(wgpuExternalTextureRelease)
SKUA_REPLACES(wgpuGetProcAddress)
SKUA_REPLACES(wgpuInstanceGetWGSLLanguageFeatures)
SKUA_REPLACES(wgpuInstanceHasWGSLLanguageFeature)
SKUA_REPLACES(wgpuInstanceRelease)
SKUA_REPLACES(wgpuInstanceRequestAdapter)
SKUA_REPLACES(wgpuTextureDestroy)

// Those of <dawn/dawn_proc.h>.
SKUA_ADDS(dawnProcGetVersion)
SKUA_ADDS(dawnProcSetProcs)

#include "additions.inc"

// The functions that this layer defines. The build reads the list too, so keep one on each line.

// Those of the core that it defines again.
SKUA_REPLACES(wgpuAdapterGetFeatures)
SKUA_REPLACES(wgpuAdapterGetInfo)
SKUA_REPLACES(wgpuAdapterHasFeature)
SKUA_REPLACES(wgpuAdapterRequestDevice)
SKUA_REPLACES(wgpuCreateInstance)
SKUA_REPLACES(wgpuDeviceGetAdapterInfo)
SKUA_REPLACES(wgpuDeviceGetFeatures)
SKUA_REPLACES(wgpuDeviceHasFeature)
SKUA_REPLACES(wgpuDeviceRelease)
SKUA_REPLACES(wgpuGetProcAddress)
SKUA_REPLACES(wgpuInstanceGetWGSLLanguageFeatures)
SKUA_REPLACES(wgpuInstanceHasWGSLLanguageFeature)
SKUA_REPLACES(wgpuInstanceRequestAdapter)

// Those that <dawn/webgpu.h> adds.
SKUA_ADDS(wgpuAdapterGetInstance)
SKUA_ADDS(wgpuAdapterPropertiesSubgroupMatrixConfigsFreeMembers)
SKUA_ADDS(wgpuComputePassEncoderWriteTimestamp)
SKUA_ADDS(wgpuDeviceGetAdapter)
SKUA_ADDS(wgpuDeviceSetLoggingCallback)
SKUA_ADDS(wgpuDeviceTick)
SKUA_ADDS(wgpuRenderPassEncoderMultiDrawIndexedIndirect)
SKUA_ADDS(wgpuRenderPassEncoderMultiDrawIndirect)
SKUA_ADDS(wgpuRenderPassEncoderWriteTimestamp)

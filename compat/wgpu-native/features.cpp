// Which of wgpu-native's features the library offers.

#include "common/features.h"

#include <wgpu.h>

using namespace skua;
using namespace skua::compat;

std::span<const PeerFeature> compat::peerFeatures() {
  static constexpr PeerFeature kFeatures[] = {
      {WGPUNativeFeature_Immediates},
      {WGPUNativeFeature_MultiDrawIndirectCount, WGPUFeatureName_SkuaMultiDrawIndirect},
      {WGPUNativeFeature_PipelineStatisticsQuery, WGPUFeatureName_SkuaPipelineStatistics},
      {WGPUNativeFeature_TextureFormat16bitNorm, WGPUFeatureName_SkuaNorm16TextureFormats},
      {WGPUNativeFeature_AddressModeClampToZero},
      {WGPUNativeFeature_AddressModeClampToBorder},
      {WGPUNativeFeature_VertexWritableStorage, WGPUFeatureName_SkuaVertexWritableStorage},
      {WGPUNativeFeature_MappablePrimaryBuffers, WGPUFeatureName_SkuaExtendedMapUsages},
      {WGPUNativeFeature_TextureAdapterSpecificFormatFeatures,
       WGPUFeatureName_SkuaAdapterFormatAbilities},
      {WGPUNativeFeature_MultisampleArray, WGPUFeatureName_SkuaMultisampleArrays},
      {WGPUNativeFeature_Subgroup, WGPUFeatureName_Subgroups},
      {WGPUNativeFeature_SubgroupVertex, WGPUFeatureName_SkuaVertexSubgroups},
      {WGPUNativeFeature_SubgroupBarrier, WGPUFeatureName_SkuaSubgroupBarrier},
      {WGPUNativeFeature_ShaderEarlyDepthTest, WGPUFeatureName_SkuaEarlyDepthTest},
      {WGPUNativeFeature_ShaderDrawIndex, WGPUFeatureName_SkuaDrawIndex},
      {WGPUNativeFeature_ShaderBarycentrics, WGPUFeatureName_SkuaBarycentrics},
      {WGPUNativeFeature_ShaderPerVertex, WGPUFeatureName_SkuaPerVertexInputs},
      {WGPUNativeFeature_ConservativeRasterization, WGPUFeatureName_SkuaConservativeRasterization},
      {WGPUNativeFeature_Multiview, WGPUFeatureName_SkuaMultiview},
      {WGPUNativeFeature_SelectiveMultiview, WGPUFeatureName_SkuaMultiview},
      {WGPUNativeFeature_MemoryDecorationCoherent, WGPUFeatureName_SkuaCoherentStorage},
      {WGPUNativeFeature_MemoryDecorationVolatile, WGPUFeatureName_SkuaVolatileStorage},
      {WGPUNativeFeature_PolygonModeLine, WGPUFeatureName_SkuaPolygonModes},
      {WGPUNativeFeature_PolygonModePoint, WGPUFeatureName_SkuaPolygonModes},
      {WGPUNativeFeature_ClearTexture},
      {WGPUNativeFeature_ShaderF64, WGPUFeatureName_SkuaShaderF64},
      {WGPUNativeFeature_ShaderInt64, WGPUFeatureName_SkuaShaderInt64},
      {WGPUNativeFeature_ShaderFloat32Atomic, WGPUFeatureName_SkuaShaderFloat32Atomic},
      {WGPUNativeFeature_ShaderInt64AtomicMinMax, WGPUFeatureName_SkuaShaderInt64AtomicMinMax},
      {WGPUNativeFeature_ShaderInt64AtomicAllOps, WGPUFeatureName_SkuaShaderInt64AtomicAllOps},
      {WGPUNativeFeature_TextureAtomic, WGPUFeatureName_SkuaTextureAtomic},
      {WGPUNativeFeature_TextureBindingArray, WGPUFeatureName_SkuaBindingArrays},
      {.name = WGPUNativeFeature_BufferBindingArray,
       .needs = WGPUFeatureName_SkuaBindingArrays,
       .brings = WGPUFeatureName_SkuaUniformBufferBindingArrays},
      {WGPUNativeFeature_StorageResourceBindingArray, WGPUFeatureName_SkuaBindingArrays},
      {WGPUNativeFeature_PartiallyBoundBindingArray, WGPUFeatureName_SkuaBindingArrays},
      {WGPUNativeFeature_SampledTextureAndStorageBufferArrayNonUniformIndexing,
       WGPUFeatureName_SkuaBindingArrays},
      {WGPUNativeFeature_StorageTextureArrayNonUniformIndexing, WGPUFeatureName_SkuaBindingArrays},
      {WGPUNativeFeature_TimestampQueryInsideEncoders, WGPUFeatureName_TimestampQuery},
      {WGPUNativeFeature_TimestampQueryInsidePasses, WGPUFeatureName_TimestampQuery}};
  static_assert(std::size(kFeatures) <= kMostPeerFeatures);
  return kFeatures;
}

std::span<const PeerLanguageFeature> compat::peerLanguageFeatures() { return {}; }

// Multi-draws without a count buffer need no feature there. Programs such as wgpu-py make their
// devices out of the user's sight, and can ask only for what wgpu-native has, so sharing is on too.
std::span<const WGPUFeatureName> compat::implicitFeatures() {
  static constexpr WGPUFeatureName kFeatures[] = {
      WGPUFeatureName_SkuaMultiDrawIndirect, WGPUFeatureName_SkuaSharedMemoryOpaqueFD,
      WGPUFeatureName_SkuaHostMemory, WGPUFeatureName_SkuaSharedFenceOpaqueFD,
      WGPUFeatureName_SkuaSharedFenceSyncFD};
  return kFeatures;
}

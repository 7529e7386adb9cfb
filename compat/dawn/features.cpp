// Which of Dawn's features the library offers, and what it calls Dawn's values.

#include <dawn/native/DawnNative.h>

#include "common/features.h"

using namespace skua;
using namespace skua::compat;

std::span<const PeerFeature> compat::peerFeatures() {
  static constexpr PeerFeature kFeatures[] = {
      {WGPUFeatureName_DawnNative},
      {WGPUFeatureName_ChromiumExperimentalTimestampQueryInsidePasses,
       WGPUFeatureName_TimestampQuery},
      {WGPUFeatureName_ImplicitDeviceSynchronization},
      {WGPUFeatureName_TransientAttachments},
      {WGPUFeatureName_BufferMapExtendedUsages, WGPUFeatureName_SkuaExtendedMapUsages,
       WGPUFeatureName_BufferMapWriteExtendedUsages},
      {WGPUFeatureName_BufferMapWriteExtendedUsages, WGPUFeatureName_SkuaExtendedMapWriteUsages},
      {WGPUFeatureName_Unorm16TextureFormats, WGPUFeatureName_SkuaNorm16TextureFormats},
      {WGPUFeatureName_AdapterPropertiesMemoryHeaps},
      {WGPUFeatureName_AdapterPropertiesVk},
      {WGPUFeatureName_DawnFormatCapabilities},
      {WGPUFeatureName_ShaderModuleCompilationOptions},
      {WGPUFeatureName_MultiDrawIndirect, WGPUFeatureName_SkuaMultiDrawIndirect},
      {WGPUFeatureName_ChromiumExperimentalSubgroupMatrix, WGPUFeatureName_SkuaSubgroupMatrix},
      {WGPUFeatureName_AtomicVec2uMinMax, WGPUFeatureName_SkuaAtomicVec2uMinMax},
      {WGPUFeatureName_Unorm16Filterable, WGPUFeatureName_SkuaNorm16TextureFormats},
      {WGPUFeatureName_HostMappedPointer, WGPUFeatureName_SkuaHostMemory},
      {WGPUFeatureName_SharedTextureMemoryOpaqueFD, WGPUFeatureName_SkuaSharedMemoryOpaqueFD},
      {WGPUFeatureName_SharedFenceVkSemaphoreOpaqueFD, WGPUFeatureName_SkuaSharedFenceOpaqueFD},
      {WGPUFeatureName_SharedFenceSyncFD, WGPUFeatureName_SkuaSharedFenceSyncFD}};
  static_assert(std::size(kFeatures) <= kMostPeerFeatures);
  return kFeatures;
}

std::span<const PeerLanguageFeature> compat::peerLanguageFeatures() {
  static constexpr PeerLanguageFeature kFeatures[] = {
      {WGPUWGSLLanguageFeatureName_BufferView, WGPUWGSLLanguageFeatureName_SkuaBufferView},
      {WGPUWGSLLanguageFeatureName_FragmentDepth, WGPUWGSLLanguageFeatureName_SkuaFragmentDepth},
      {WGPUWGSLLanguageFeatureName_SizedBindingArray, {}, WGPUFeatureName_SkuaBindingArrays},
      {WGPUWGSLLanguageFeatureName_ChromiumPrint, WGPUWGSLLanguageFeatureName_SkuaPrint},
      {WGPUWGSLLanguageFeatureName_SwizzleAssignment,
       WGPUWGSLLanguageFeatureName_SkuaSwizzleAssignment}};
  return kFeatures;
}

// Dawn's binding arrays are a language feature, which no device asks for.
std::span<const WGPUFeatureName> compat::implicitFeatures() {
  static constexpr WGPUFeatureName kFeatures[] = {WGPUFeatureName_SkuaBindingArrays};
  return kFeatures;
}

namespace {

constexpr ForeignName kDawnsNames[] = {
#include "generated/names.inc"
};

[[maybe_unused]] const bool areNamesSet = (setForeignNames(kDawnsNames), true);

}  // namespace

const void* wgpuSkuaDawnGetFeatureInfo(WGPUFeatureName feature) {
  constexpr const char* kStandard = "A standard feature of WebGPU.";
  constexpr const char* kOffered = "A feature of Dawn's, which Skua offers where the driver can.";
  constexpr const char* kAbsent = "A feature of Dawn's, which Skua does not offer.";
  constexpr const char* kUrl = "";
  static constexpr std::pair<WGPUFeatureName, dawn::native::FeatureInfo> kInfos[] = {
#include "generated/features.inc"
  };
  for (const auto& [name, info] : kInfos) {
    if (name == feature) {
      return &info;
    }
  }
  return nullptr;
}

#include "vulkan/features.h"

namespace skua::vk {

FeatureSet FeatureSet::withImplied() const {
  struct Implication {
    WGPUFeatureName feature;
    WGPUFeatureName implies;
  };
  // In an order that needs only one pass.
  static constexpr Implication kImplications[] = {
      {WGPUFeatureName_TextureFormatsTier2, WGPUFeatureName_TextureFormatsTier1},
      {WGPUFeatureName_TextureFormatsTier1, WGPUFeatureName_RG11B10UfloatRenderable},
      {WGPUFeatureName_TextureCompressionBCSliced3D, WGPUFeatureName_TextureCompressionBC},
      {WGPUFeatureName_TextureCompressionASTCSliced3D, WGPUFeatureName_TextureCompressionASTC},
      {WGPUFeatureName_SubgroupSizeControl, WGPUFeatureName_Subgroups},
  };

  FeatureSet result = *this;
  result.add(WGPUFeatureName_CoreFeaturesAndLimits);
  for (const Implication& rule : kImplications) {
    if (result.has(rule.feature)) result.add(rule.implies);
  }
  return result;
}

std::vector<WGPUFeatureName> FeatureSet::list() const {
  std::vector<WGPUFeatureName> features;
  for (uint32_t index = 0; index < 64; ++index) {
    const uint32_t value = index < 32 ? index : kSkuaBlock + index - 32;
    if ((bits_ >> index & 1) != 0) features.push_back(static_cast<WGPUFeatureName>(value));
  }
  return features;
}

}  // namespace skua::vk

#include "vulkan/features.h"

#include "vulkan/feature_rows.h"

namespace skua::vk {

FeatureSet FeatureSet::withImplied() const {
  FeatureSet result = *this;
  result.add(WGPUFeatureName_CoreFeaturesAndLimits);
  for (const FeatureRow& row : featureRows()) {
    if (has(row.name)) result = result | row.implies;
  }
  return result;
}

std::vector<WGPUFeatureName> FeatureSet::list() const {
  std::vector<WGPUFeatureName> features;
  for (const WGPUFeatureName feature : kEveryFeatureName) {
    if (has(feature)) features.push_back(feature);
  }
  return features;
}

}  // namespace skua::vk

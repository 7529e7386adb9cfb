// Sets of WebGPU's standard features, and which features imply which.

#pragma once

#include <webgpu/webgpu.h>

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace skua::vk {

class FeatureSet {
 public:
  constexpr FeatureSet() = default;
  constexpr FeatureSet(std::initializer_list<WGPUFeatureName> features) {
    for (WGPUFeatureName feature : features) add(feature);
  }

  // Whether `feature` is one of the standard features, which are all that a set can hold.
  static constexpr bool isKnown(WGPUFeatureName feature) {
    return feature >= WGPUFeatureName_CoreFeaturesAndLimits &&
           feature <= WGPUFeatureName_SubgroupSizeControl;
  }

  constexpr bool has(WGPUFeatureName feature) const { return (bits_ & bit(feature)) != 0; }
  constexpr void add(WGPUFeatureName feature) { bits_ |= bit(feature); }
  constexpr bool operator==(const FeatureSet&) const = default;

  // This set, the features that its members imply, and CoreFeaturesAndLimits.
  FeatureSet withImplied() const;

  // The members, in increasing order.
  std::vector<WGPUFeatureName> list() const;

 private:
  static constexpr uint32_t bit(WGPUFeatureName feature) {
    return isKnown(feature) ? 1U << feature : 0;
  }

  uint32_t bits_ = 0;
};

}  // namespace skua::vk

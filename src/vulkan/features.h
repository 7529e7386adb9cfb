// Sets of features, the standard ones and those of skua.h, and which features imply which.

#pragma once

#include <skua/skua.h>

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

  constexpr bool has(WGPUFeatureName feature) const { return (bits_ & bit(feature)) != 0; }
  constexpr void add(WGPUFeatureName feature) { bits_ |= bit(feature); }
  constexpr bool operator==(const FeatureSet&) const = default;

  // This set, the features that its members imply, and CoreFeaturesAndLimits.
  FeatureSet withImplied() const;

  // The members, in increasing order.
  std::vector<WGPUFeatureName> list() const;

 private:
  // The standard features take the lower half of the bits, and Skua's the upper.
  static constexpr uint32_t kSkuaBlock = 0x534B0000;
  static constexpr uint64_t bit(uint32_t feature) {
    if (feature - kSkuaBlock < 32) return uint64_t{1} << (32 + feature - kSkuaBlock);
    return feature < 32 ? uint64_t{1} << feature : 0;
  }

  uint64_t bits_ = 0;
};

}  // namespace skua::vk

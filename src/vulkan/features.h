// Sets of features, the standard ones and those of skua.h.

#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "base/check.h"
#include "base/enum_index.h"

namespace skua::vk {

// Has one bit for each feature of the API table.
class FeatureSet {
 public:
  constexpr FeatureSet() = default;
  constexpr FeatureSet(std::initializer_list<WGPUFeatureName> features) {
    for (WGPUFeatureName feature : features) add(feature);
  }

  // False for a value that is no feature.
  constexpr bool has(WGPUFeatureName feature) const {
    const uint32_t index = indexOf(feature);
    return index < kEveryFeatureName.size() && (words_[index / 64] >> index % 64 & 1) != 0;
  }

  constexpr void add(WGPUFeatureName feature) {
    const uint32_t index = indexOf(feature);
    SKUA_CHECK(index < kEveryFeatureName.size());
    words_[index / 64] |= uint64_t{1} << index % 64;
  }

  constexpr FeatureSet operator|(FeatureSet other) const {
    for (size_t i = 0; i < words_.size(); ++i) other.words_[i] |= words_[i];
    return other;
  }

  constexpr bool hasAll(FeatureSet other) const { return (*this | other) == *this; }
  constexpr bool operator==(const FeatureSet&) const = default;

  // This set, the features that its members imply, and CoreFeaturesAndLimits.
  FeatureSet withImplied() const;

  // The members, in increasing order.
  std::vector<WGPUFeatureName> list() const;

 private:
  std::array<uint64_t, (kEveryFeatureName.size() + 63) / 64> words_ = {};
};

}  // namespace skua::vk

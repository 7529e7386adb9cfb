// How a message names a limit or a feature. Each says whether the adapter has more than the program
// asked for when it requested the device, and how to ask.

#pragma once

#include <functional>
#include <string>

#include "device/handles.h"
#include "vulkan/formats.h"

namespace skua {

// Its text is: maxBindGroups 4 (the adapter allows 8, if requiredLimits asks for it).
struct NamedLimit {
  template <typename Number>
  NamedLimit(const Device& device, Number WGPULimits::*member) : device(device) {
    static constexpr WGPULimits kAny{};
    offset = reinterpret_cast<const char*>(&(kAny.*member)) - reinterpret_cast<const char*>(&kAny);
  }

  const Device& device;
  size_t offset;  // In WGPULimits.
};
std::string toText(const NamedLimit& named);

// For a feature that the device lacks. Its text is: the feature ShaderF16 (the adapter has it, if
// requiredFeatures asks for it).
struct NamedFeature {
  const Device& device;
  WGPUFeatureName feature;
};
std::string toText(const NamedFeature& named);

// The end of a message which says that a format lacks an ability: " without the feature ...", or
// nothing if no feature of the adapter would make `hasAbility` true.
std::string withoutFeature(const Device& device, WGPUTextureFormat format,
                           const std::function<bool(const vk::Format&)>& hasAbility);

}  // namespace skua

// The rule that the device has a feature if it is used. `subject` ends with its verb:
// REQUIRE_FEATURE(device, desc.unclippedDepth, DepthClipControl, "unclippedDepth needs").
#define REQUIRE_FEATURE(device, isUsed, Name, subject)                      \
  REQUIRE(!(isUsed) || (device).has(WGPUFeatureName_##Name), subject " {}", \
          (::skua::NamedFeature{device, WGPUFeatureName_##Name}))

#include "device/requirements.h"

#include <algorithm>

#include "device/device.h"

namespace skua {

std::string toText(const NamedLimit& named) {
  const auto table = vk::limitTable();
  const vk::Limit& limit = *std::find_if(table.begin(), table.end(), [&](const vk::Limit& each) {
    return each.offset == named.offset;
  });
  const uint64_t value = limit.get(named.device.limits());
  const uint64_t best = limit.get(named.device.adapter().limits());
  return limit.isBetter(best, value)
             ? format("{} {} (the adapter allows {}, if requiredLimits asks for it)", limit.name,
                      value, best)
             : format("{} {} (the adapter's own limit)", limit.name, value);
}

std::string toText(const NamedFeature& named) {
  return format("the feature {} ({})", named.feature,
                named.device.adapter().features().has(named.feature)
                    ? "the adapter has it, if requiredFeatures asks for it"
                    : "the adapter lacks it");
}

std::string withoutFeature(const Device& device, WGPUTextureFormat format,
                           const std::function<bool(const vk::Format&)>& hasAbility) {
  for (const WGPUFeatureName feature : device.adapter().features().list()) {
    vk::FeatureSet features = device.features();
    features.add(feature);
    if (!device.has(feature) &&
        hasAbility(vk::FormatTable(device.adapter().physical(), features)[format])) {
      return skua::format(" without {}", NamedFeature{device, feature});
    }
  }
  return {};
}

}  // namespace skua

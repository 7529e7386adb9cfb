#include "vulkan/driver_features.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/log.h"
#include "vulkan/enumerate.h"
#include "vulkan/physical_device.h"

namespace skua::vk {

namespace {

bool isListed(ExtensionNames names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// Chains to `structs.core` each struct that is in Vulkan's core or in one of the extensions.
template <typename Structs>
auto* chainStructs(Structs& structs, ExtensionNames extensions) {
  void** end = &structs.core.pNext;
  structs.forEachLink([&](auto& link, const char* extension) {
    if (extension && !isListed(extensions, extension)) return;
    *end = &link;
    end = &link.pNext;
  });
  return &structs.core;
}

// Whether Khronos's validation layer is listening, and was made before the extension.
Result<bool> layerPredates(const InstanceFunctions& fn, VkPhysicalDevice handle,
                           std::string_view extension) {
  const auto* newer = std::ranges::find(kNewerExtensions, extension, &NewerExtension::name);
  if (newer == std::end(kNewerExtensions)) return false;
  // Such old layers announce themselves through this entry, and not through that of Vulkan 1.3.
  if (!fn.GetPhysicalDeviceToolPropertiesEXT) return false;
  const VkPhysicalDeviceToolProperties blank = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES};
  TRY_ASSIGN(const auto tools, enumerateFrom(blank, "vkGetPhysicalDeviceToolPropertiesEXT",
                                             fn.GetPhysicalDeviceToolPropertiesEXT, handle));
  return std::any_of(tools.begin(), tools.end(), [&](const auto& tool) {
    // Its version is that of the headers that it was built with, such as "239".
    const char* end = tool.version + std::strlen(tool.version);
    uint32_t header = UINT32_MAX;
    return std::string_view(tool.layer) == "VK_LAYER_KHRONOS_validation" &&
           std::from_chars(tool.version, end, header).ptr == end &&
           header < newer->firstHeaderVersion;
  });
}

Result<> findExtensions(const InstanceFunctions& fn, ExtensionNames ofInstance,
                        PhysicalDevice& device) {
  TRY_ASSIGN(const auto offered, enumerateExtensions(fn, device.handle));
  for (const DriverExtension& extension : kDriverExtensions) {
    const bool isOffered = hasExtension(offered, extension.name) &&
                           (!extension.after || isListed(ofInstance, extension.after) ||
                            isListed(device.extensions, extension.after));
    TRY_ASSIGN(const bool isTooNew,
               isOffered ? layerPredates(fn, device.handle, extension.name) : false);
    if (isTooNew) {
      log(LogLevel::Info, "{} is not used, because the validation layer is older than it",
          extension.name);
    }
    const bool isUsable = isOffered && !isTooNew;
    REQUIRE(isUsable || !extension.isRequired, "it lacks the Vulkan extension {}", extension.name);
    if (isUsable) device.extensions.push_back(extension.name);
    if (extension.capability) device.capabilities.*extension.capability = isUsable;
  }
  return {};
}

Result<> findFeatureBits(const InstanceFunctions& fn, PhysicalDevice& device) {
  DriverFeatures offered;
  fn.GetPhysicalDeviceFeatures2(device.handle, chainStructs(offered, device.extensions));
  const char* missing = nullptr;
  offered.forEachBit([&](const DriverBit& bit, VkBool32 value) {
    device.capabilities.*bit.capability = value != VK_FALSE;
    if (bit.isRequired && !value && !missing) missing = bit.name;
  });
  REQUIRE(!missing, "it lacks the Vulkan feature {}", missing);
  return {};
}

void findProperties(const InstanceFunctions& fn, PhysicalDevice& device) {
  DriverProperties& properties = device.driverProperties;
  fn.GetPhysicalDeviceProperties2(device.handle, chainStructs(properties, device.extensions));
  // The device is moved afterwards, which would leave the chain pointing at its old place.
  properties.core.pNext = nullptr;
  properties.forEachLink([](auto& link, const char*) { link.pNext = nullptr; });
}

}  // namespace

Result<> queryDriver(const InstanceFunctions& fn, ExtensionNames ofInstance,
                     PhysicalDevice& device) {
  TRY(findExtensions(fn, ofInstance, device));
  TRY(findFeatureBits(fn, device));
  findProperties(fn, device);
  return {};
}

const VkPhysicalDeviceFeatures2* enableFeatures(const PhysicalDevice& device,
                                                DriverFeatures& features) {
  features.forEachBit(
      [&](const DriverBit& bit, VkBool32& value) { value = device.capabilities.*bit.capability; });
  return chainStructs(features, device.extensions);
}

}  // namespace skua::vk

// The steps of PhysicalDevice::describe() that have files of their own, and what they share.

#pragma once

#include "vulkan/physical_device.h"

namespace skua::vk {

// Not copyable in any useful way, since its members are chained.
struct DriverProperties {
  DriverProperties(const InstanceFunctions& fn, VkPhysicalDevice device, bool hasRobustness2) {
    core.pNext = &v11;
    v11.pNext = &v12;
    v12.pNext = &v13;
    v13.pNext = hasRobustness2 ? &robustness2 : nullptr;
    fn.GetPhysicalDeviceProperties2(device, &core);
  }

  VkPhysicalDeviceProperties2 core = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceVulkan11Properties v11 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties v12 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceVulkan13Properties v13 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  VkPhysicalDeviceRobustness2PropertiesEXT robustness2 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_PROPERTIES_EXT};
};

inline bool hasAll(VkFlags flags, VkFlags wanted) { return (flags & wanted) == wanted; }

// describe_features.cpp
Result<> chooseDepthStencilFormats(const InstanceFunctions& fn, PhysicalDevice& device);
FeatureSet findFeatures(const InstanceFunctions& fn, const PhysicalDevice& device,
                        const DriverProperties& properties);

// describe_limits.cpp. It fails if a limit is worse than WebGPU's default.
Result<> findLimits(const DriverProperties& properties, PhysicalDevice& device);

}  // namespace skua::vk

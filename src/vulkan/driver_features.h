// The Vulkan features that Skua needs, and those that it uses where the driver has them.

#pragma once

#include "base/result.h"
#include "vulkan/functions.h"

namespace skua::vk {

struct DriverFeatures {
  // The features of `device` that Skua uses. Fails if one that it needs is missing.
  static Result<DriverFeatures> query(const InstanceFunctions& fn, VkPhysicalDevice device,
                                      bool hasRobustness2);

  // Links the members into one chain, which is good until this object moves.
  VkPhysicalDeviceFeatures2* chain(bool withRobustness2);

  VkPhysicalDeviceFeatures2 core = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features v11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan13Features v13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceRobustness2FeaturesEXT robustness2 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
};

}  // namespace skua::vk

#include <gtest/gtest.h>

#include "support/odd_drivers.h"

namespace skua::test {
namespace {

std::function<void(VkPhysicalDeviceLimits&)> worsenLimits;

void getLowestLimits(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  DRIVER_ENTRY(vkGetPhysicalDeviceProperties)(device, properties);
  VkPhysicalDeviceLimits& limits = properties->limits;
  limits.maxImageDimension1D = limits.maxImageDimension2D = 8192;
  limits.maxImageDimension3D = 2048;
  limits.maxImageArrayLayers = 256;
  limits.maxUniformBufferRange = 64 << 10;
  limits.maxStorageBufferRange = 128 << 20;
  limits.minUniformBufferOffsetAlignment = limits.minStorageBufferOffsetAlignment = 256;
  limits.maxPushConstantsSize = 128;
  limits.maxBoundDescriptorSets = 4;
  limits.maxPerStageResources = 48;
  limits.maxFragmentCombinedOutputResources = 20;
  limits.maxVertexOutputComponents = limits.maxFragmentInputComponents = 64;
  limits.maxComputeSharedMemorySize = 16384;
  limits.maxComputeWorkGroupInvocations = 256;
  limits.maxSamplerAnisotropy = 1;
  limits.timestampPeriod = 0;
  if (worsenLimits) worsenLimits(limits);
}

void getFewestFeatures(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* features) {
  DRIVER_ENTRY(vkGetPhysicalDeviceFeatures2)(device, features);
  features->features = {.robustBufferAccess = true,
                        .fullDrawIndexUint32 = true,
                        .imageCubeArray = true,
                        .independentBlend = true,
                        .sampleRateShading = true,
                        .depthBiasClamp = true,
                        .fragmentStoresAndAtomics = true,
                        .shaderStorageImageExtendedFormats = true};
  for (auto* link = static_cast<VkBaseOutStructure*>(features->pNext); link; link = link->pNext) {
    if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES) {
      *reinterpret_cast<VkPhysicalDeviceVulkan11Features*>(link) = {link->sType, link->pNext};
    } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES) {
      auto& v12 = *reinterpret_cast<VkPhysicalDeviceVulkan12Features*>(link);
      v12.drawIndirectCount = v12.shaderFloat16 = v12.scalarBlockLayout = false;
    } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES) {
      reinterpret_cast<VkPhysicalDeviceVulkan13Features*>(link)->subgroupSizeControl = false;
    }
  }
}

VkResult listNoExtensions(VkPhysicalDevice, const char*, uint32_t* count, VkExtensionProperties*) {
  *count = 0;
  return VK_SUCCESS;
}

bool isMissing(VkFormat format) {
  return format == VK_FORMAT_D24_UNORM_S8_UINT || format == VK_FORMAT_S8_UINT ||
         format == VK_FORMAT_R16_UNORM;
}

void getFewestFormats(VkPhysicalDevice device, VkFormat format, VkFormatProperties* properties) {
  DRIVER_ENTRY(vkGetPhysicalDeviceFormatProperties)(device, format, properties);
  VkFormatFeatureFlags& features = properties->optimalTilingFeatures;
  if (isMissing(format)) features = 0;
  if (format == VK_FORMAT_R32_SFLOAT || format == VK_FORMAT_B10G11R11_UFLOAT_PACK32) {
    features &= ~VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT;
  }
  if (format == VK_FORMAT_R32_SFLOAT)
    features &= ~VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
}

VkResult createImage(VkDevice device, const VkImageCreateInfo* info,
                     const VkAllocationCallbacks* allocator, VkImage* image) {
  EXPECT_FALSE(isMissing(info->format)) << "an image of the missing format " << info->format;
  return DRIVER_ENTRY(vkCreateImage)(device, info, allocator, image);
}

}  // namespace

BareDriver::BareDriver(std::function<void(VkPhysicalDeviceLimits&)> worsen) {
  worsenLimits = std::move(worsen);
  const auto replace = [&](std::string_view entry, auto function) {
    replacements_.push_back(std::make_unique<Replacement>(entry, function));
  };
  replace("vkGetPhysicalDeviceProperties", getLowestLimits);
  replace("vkGetPhysicalDeviceFeatures2", getFewestFeatures);
  replace("vkEnumerateDeviceExtensionProperties", listNoExtensions);
  replace("vkGetPhysicalDeviceFormatProperties", getFewestFormats);
  replace("vkCreateImage", createImage);
}

}  // namespace skua::test

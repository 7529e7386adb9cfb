// Drivers that put Vulkan on top of another API, as MoltenVK does on Metal. Such a driver has the
// extension VK_KHR_portability_subset, whose feature bits say which parts of Vulkan it lacks.

#pragma once

#include "base/result.h"
#include "vulkan/functions.h"

namespace skua::vk {

struct PhysicalDevice;

// VkPhysicalDevicePortabilitySubsetFeaturesKHR, which Vulkan's headers have only among the
// provisional extensions.
struct PortableFeatures {
  VkStructureType sType = static_cast<VkStructureType>(1000163000);
  void* pNext = nullptr;
  VkBool32 constantAlphaColorBlendFactors = VK_FALSE;
  VkBool32 events = VK_FALSE;
  VkBool32 imageViewFormatReinterpretation = VK_FALSE;
  VkBool32 imageViewFormatSwizzle = VK_FALSE;
  VkBool32 imageView2DOn3DImage = VK_FALSE;
  VkBool32 multisampleArrayImage = VK_FALSE;
  VkBool32 mutableComparisonSamplers = VK_FALSE;
  VkBool32 pointPolygons = VK_FALSE;
  VkBool32 samplerMipLodBias = VK_FALSE;
  VkBool32 separateStencilMaskRef = VK_FALSE;
  VkBool32 shaderSampleRateInterpolationFunctions = VK_FALSE;
  VkBool32 tessellationIsolines = VK_FALSE;
  VkBool32 tessellationPointMode = VK_FALSE;
  VkBool32 triangleFans = VK_FALSE;
  VkBool32 vertexAttributeAccessBeyondStride = VK_FALSE;
};

// If the driver has a subset, adds the extension to the device's and takes away the features that
// lie outside the subset. Fails if a part of core WebGPU does.
Result<> keepToPortableSubset(const InstanceFunctions& fn, PhysicalDevice& device);

// Puts `features` at the head of a chain for vkCreateDevice, if the driver has a subset, so that
// all of the subset is enabled. Returns the head.
const void* enablePortableSubset(const InstanceFunctions& fn, const PhysicalDevice& device,
                                 PortableFeatures& features, const void* chain);

}  // namespace skua::vk

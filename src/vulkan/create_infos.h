// What every VkBuffer and VkImage has in common, whether its memory is pooled or shared.

#pragma once

#include "vulkan/device.h"

namespace skua::vk {

// Every buffer allows every usage.
inline VkBufferCreateInfo bufferInfo(uint64_t size) {
  return {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
          .size = size,
          .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                   VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                   VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                   VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT};
}

inline VkBufferCreateInfo addressedBufferInfo(uint64_t size) {
  VkBufferCreateInfo info = bufferInfo(size);
  info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  return info;
}

// Adapters offer only what the driver can do for the most part, but Vulkan promises less than
// WebGPU for some images, such as those of integers with four samples.
inline Result<> checkImageSupport(const Device& device, const VkImageCreateInfo& info) {
  VkImageFormatProperties most = {};
  const VkResult result = device.instance->fn.GetPhysicalDeviceImageFormatProperties(
      device.physical.handle, info.format, info.imageType, info.tiling, info.usage, info.flags,
      &most);
  if (result != VK_ERROR_FORMAT_NOT_SUPPORTED) {
    TRY(check(result, "vkGetPhysicalDeviceImageFormatProperties"));
  }
  if (result != VK_SUCCESS || !(most.sampleCounts & info.samples) ||
      info.extent.width > most.maxExtent.width || info.extent.height > most.maxExtent.height ||
      info.extent.depth > most.maxExtent.depth || info.mipLevels > most.maxMipLevels ||
      info.arrayLayers > most.maxArrayLayers) {
    return Error(ErrorKind::Internal,
                 "the driver cannot make a texture with this format, usage, size and sample count");
  }
  return {};
}

// What the driver can do with buffers whose memory has a handle of this type.
inline VkExternalMemoryFeatureFlags externalBufferFeatures(
    const InstanceFunctions& fn, VkPhysicalDevice device, VkExternalMemoryHandleTypeFlagBits type) {
  const VkPhysicalDeviceExternalBufferInfo query{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO,
      .usage = bufferInfo(0).usage,
      .handleType = type};
  VkExternalBufferProperties answer{VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
  fn.GetPhysicalDeviceExternalBufferProperties(device, &query, &answer);
  return answer.externalMemoryProperties.externalMemoryFeatures;
}

}  // namespace skua::vk

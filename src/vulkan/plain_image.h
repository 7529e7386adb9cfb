// Plain images, which have colours in two dimensions, one mip level and one layer. Skua makes some
// for itself, and a swapchain's are such images too.

#pragma once

#include "vulkan/functions.h"

namespace skua::vk {

inline constexpr VkImageSubresourceRange kWholePlainImage{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

inline VkImageCreateInfo describePlainImage(VkFormat format, VkExtent2D size,
                                            VkImageUsageFlags usage) {
  return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
          .imageType = VK_IMAGE_TYPE_2D,
          .format = format,
          .extent = {size.width, size.height, 1},
          .mipLevels = 1,
          .arrayLayers = 1,
          .samples = VK_SAMPLE_COUNT_1_BIT,
          .tiling = VK_IMAGE_TILING_OPTIMAL,
          .usage = usage};
}

// Changes the layout of a plain image, or of `part` of any image. The change comes after all
// earlier commands and before all later ones, whatever stages the command buffer's other barriers
// cover.
inline void recordLayoutChange(const DeviceFunctions& fn, VkCommandBuffer commands, VkImage image,
                               VkImageLayout from, VkImageLayout to,
                               const VkImageSubresourceRange& part = kWholePlainImage) {
  const VkImageMemoryBarrier2 barrier{
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
      .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
      .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
      .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
      // The display's reads are ordered by a semaphore.
      .dstAccessMask = to == VK_IMAGE_LAYOUT_PRESENT_SRC_KHR
                           ? VK_ACCESS_2_NONE
                           : VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT,
      .oldLayout = from,
      .newLayout = to,
      .image = image,
      .subresourceRange = part};
  const VkDependencyInfo info{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                              .imageMemoryBarrierCount = 1,
                              .pImageMemoryBarriers = &barrier};
  fn.CmdPipelineBarrier2(commands, &info);
}

}  // namespace skua::vk

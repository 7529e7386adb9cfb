// The last commands of a frame, which leave its picture in a swapchain's image, ready to be shown.

#pragma once

#include "pipelines/own_kernel.h"
#include "resources/texture.h"

namespace skua {

// The swapchain's side of a frame.
struct Presentation {
  static constexpr uint32_t kTileSide = 16;

  VkImage image = VK_NULL_HANDLE;  // It has been acquired, and the display has finished with it.
  VkExtent2D size = {};
  VkSemaphore rendered = VK_NULL_HANDLE;  // The submission signals this.
  // If not null, this first converts the colours of a picture that is not the swapchain's image.
  const OwnKernel* kernel = nullptr;
  vk::DescriptorSet set = {};
  std::array<uint32_t, 2> immediates = {};
};

// `picture` is the image of the frame's texture, in its resting layout. If it is not the
// swapchain's own image, it is scaled to fill that one. The texture cannot be used afterwards.
void recordPresentation(const vk::DeviceFunctions& fn, VkCommandBuffer commands,
                        const Texture& texture, VkImage picture, const Presentation& to);

}  // namespace skua

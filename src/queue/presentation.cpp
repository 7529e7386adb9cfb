#include "queue/presentation.h"

#include "base/math.h"
#include "vulkan/plain_image.h"

namespace skua {
namespace {

VkOffset3D farCorner(uint32_t width, uint32_t height) {
  return {static_cast<int32_t>(width), static_cast<int32_t>(height), 1};
}

}  // namespace

void recordPresentation(const vk::DeviceFunctions& fn, VkCommandBuffer commands,
                        const Texture& texture, VkImage picture, const Presentation& to) {
  constexpr VkImageLayout kSource = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  constexpr VkImageLayout kDestination = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
  VkImageLayout layout = texture.restingLayout();
  if (to.kernel) {
    vk::recordLayoutChange(fn, commands, picture, layout, VK_IMAGE_LAYOUT_GENERAL);
    layout = VK_IMAGE_LAYOUT_GENERAL;
    to.kernel->dispatch(commands, to.set,
                        {divideRoundingUp(texture.size().width, Presentation::kTileSide),
                         divideRoundingUp(texture.size().height, Presentation::kTileSide)},
                        to.immediates);
  }
  if (picture != to.image) {
    vk::recordLayoutChange(fn, commands, picture, layout, kSource);
    vk::recordLayoutChange(fn, commands, to.image, VK_IMAGE_LAYOUT_UNDEFINED, kDestination);
    constexpr VkImageSubresourceLayers kWhole{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    const VkImageBlit region{
        .srcSubresource = kWhole,
        .srcOffsets = {{}, farCorner(texture.size().width, texture.size().height)},
        .dstSubresource = kWhole,
        .dstOffsets = {{}, farCorner(to.size.width, to.size.height)}};
    // Vulkan guarantees linear blits for every format that a surface can offer.
    fn.CmdBlitImage(commands, picture, kSource, to.image, kDestination, 1, &region,
                    VK_FILTER_LINEAR);
    layout = kDestination;
  }
  vk::recordLayoutChange(fn, commands, to.image, layout, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}

}  // namespace skua

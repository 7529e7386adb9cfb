#include "commands/resolve_stand_ins.h"

#include "device/device.h"
#include "vulkan/plain_image.h"

namespace skua {

bool ResolveStandIns::isNeededFor(const command::Attachment& attachment) const {
  return attachment.role == command::Attachment::Resolve && attachment.view.baseLayer != 0 &&
         device_.vulkan().workarounds.resolveLayersByCopy;
}

Result<VkImageView> ResolveStandIns::prepare(VkCommandBuffer commands,
                                             const command::Attachment& target, VkExtent2D size) {
  StandIn& standIn = standIns_[keyOf(target, size)];
  TRY(complete(standIn, target.view.format, size));
  vk::recordLayoutChange(device_.vulkan().fn, commands, standIn.image.image,
                         VK_IMAGE_LAYOUT_UNDEFINED, kLayout);
  return standIn.view;
}

// Makes what the stand-in lacks. Its image has the format of the target's view, so that samples are
// averaged as they would be in the target; the copy then keeps the bits.
Result<> ResolveStandIns::complete(StandIn& standIn, VkFormat format, VkExtent2D size) const {
  if (!standIn.image.image) {
    TRY_ASSIGN(
        standIn.image,
        device_.allocator().createImage(vk::describePlainImage(
            format, size, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT)));
  }
  if (!standIn.view) {
    const VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = standIn.image.image,
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = format,
                                     .subresourceRange = vk::kWholePlainImage};
    const vk::Device& vulkan = device_.vulkan();
    VkImageView view = VK_NULL_HANDLE;
    TRY(vk::check(vulkan.fn.CreateImageView(vulkan.handle, &info, nullptr, &view),
                  "vkCreateImageView"));
    standIn.view = view;
  }
  return {};
}

void ResolveStandIns::copyToTarget(VkCommandBuffer commands, const command::Attachment& target,
                                   VkExtent2D size, VkImage image, VkImageLayout layout) const {
  constexpr VkImageLayout kSource = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  constexpr VkImageLayout kDestination = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
  const vk::DeviceFunctions& fn = device_.vulkan().fn;
  VkImage standIn = standIns_.at(keyOf(target, size)).image.image;
  const Subresources& part = target.subresources;
  const VkImageCopy region{
      .srcSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
      .dstSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, part.baseMipLevel, part.baseArrayLayer, 1},
      .extent = {size.width, size.height, 1}};
  vk::recordLayoutChange(fn, commands, standIn, kLayout, kSource);
  vk::recordLayoutChange(fn, commands, image, layout, kDestination, part);
  fn.CmdCopyImage(commands, standIn, kSource, image, kDestination, 1, &region);
  vk::recordLayoutChange(fn, commands, image, kDestination, layout, part);
}

void ResolveStandIns::clear() noexcept {
  for (const auto& [key, standIn] : standIns_) {
    device_.vulkan().fn.DestroyImageView(device_.vulkan().handle, standIn.view, nullptr);
    if (standIn.image.image) device_.free(standIn.image);
  }
  standIns_.clear();
}

}  // namespace skua

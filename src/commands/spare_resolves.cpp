#include "commands/spare_resolves.h"

#include "device/device.h"
#include "vulkan/plain_image.h"

namespace skua {

bool SpareResolves::standInFor(const command::Attachment& attachment) const {
  return attachment.role == command::Attachment::Resolve && attachment.view.baseLayer != 0 &&
         device_.vulkan().workarounds.resolveLayersByCopy;
}

Result<VkImageView> SpareResolves::prepare(VkCommandBuffer commands,
                                           const command::Attachment& target, VkExtent2D size) {
  Spare& spare = spares_[keyOf(target, size)];
  TRY(complete(spare, target.view.format, size));
  vk::recordLayoutChange(device_.vulkan().fn, commands, spare.image.image,
                         VK_IMAGE_LAYOUT_UNDEFINED, kLayout);
  return spare.view;
}

// Makes what the spare lacks. Its image has the format of the target's view, so that samples are
// averaged as they would be in the target; the copy then keeps the bits.
Result<> SpareResolves::complete(Spare& spare, VkFormat format, VkExtent2D size) const {
  if (!spare.image.image) {
    TRY_ASSIGN(spare.image,
               device_.allocator().createImage(vk::describePlainImage(
                   format, size,
                   VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT)));
  }
  if (!spare.view) {
    const VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = spare.image.image,
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = format,
                                     .subresourceRange = vk::kWholePlainImage};
    const vk::Device& vulkan = device_.vulkan();
    VkImageView view = VK_NULL_HANDLE;
    TRY(vk::check(vulkan.fn.CreateImageView(vulkan.handle, &info, nullptr, &view),
                  "vkCreateImageView"));
    spare.view = view;
  }
  return {};
}

void SpareResolves::copyToTarget(VkCommandBuffer commands, const command::Attachment& target,
                                 VkExtent2D size, VkImage image, VkImageLayout layout) const {
  constexpr VkImageLayout kSource = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  constexpr VkImageLayout kDestination = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
  const vk::DeviceFunctions& fn = device_.vulkan().fn;
  VkImage spare = spares_.at(keyOf(target, size)).image.image;
  const Subresources& part = target.subresources;
  const VkImageCopy region{
      .srcSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
      .dstSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, part.baseMipLevel, part.baseArrayLayer, 1},
      .extent = {size.width, size.height, 1}};
  vk::recordLayoutChange(fn, commands, spare, kLayout, kSource);
  vk::recordLayoutChange(fn, commands, image, layout, kDestination, part);
  fn.CmdCopyImage(commands, spare, kSource, image, kDestination, 1, &region);
  vk::recordLayoutChange(fn, commands, image, kDestination, layout, part);
}

void SpareResolves::clear() noexcept {
  for (const auto& [key, spare] : spares_) {
    device_.vulkan().fn.DestroyImageView(device_.vulkan().handle, spare.view, nullptr);
    if (spare.image.image) device_.free(spare.image);
  }
  spares_.clear();
}

}  // namespace skua

// Images that stand in for the resolve targets of one recording, on drivers that need
// `resolveLayersByCopy`. A pass resolves into one of them, and the result is copied to the target
// after the pass. Passes that are alike share an image, so drawing to many layers takes one.

#pragma once

#include <map>
#include <tuple>

#include "commands/commands.h"

namespace skua {

class ResolveStandIns {
 public:
  static constexpr VkImageLayout kLayout = VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL;

  explicit ResolveStandIns(Device& device) : device_(device) {}
  ResolveStandIns(const ResolveStandIns&) = delete;
  ResolveStandIns& operator=(const ResolveStandIns&) = delete;
  ~ResolveStandIns() { clear(); }

  // Whether an attachment is a resolve target that the driver would miss.
  bool isNeededFor(const command::Attachment& attachment) const;

  // Before the pass. Returns the view to resolve into, whose image is then in `kLayout`.
  Result<VkImageView> prepare(VkCommandBuffer commands, const command::Attachment& target,
                              VkExtent2D size);
  // After the pass. `image` is the target's, and is left in the `layout` that it has.
  void copyToTarget(VkCommandBuffer commands, const command::Attachment& target, VkExtent2D size,
                    VkImage image, VkImageLayout layout) const;

  // Frees the images. The GPU must have finished with them.
  void clear() noexcept;

 private:
  // The index of the colour attachment, the format of the view, the width and the height.
  using Key = std::tuple<uint8_t, VkFormat, uint32_t, uint32_t>;

  struct StandIn {
    vk::Image image;
    VkImageView view = VK_NULL_HANDLE;
  };

  static Key keyOf(const command::Attachment& target, VkExtent2D size) {
    return {target.index, target.view.format, size.width, size.height};
  }
  Result<> complete(StandIn& standIn, VkFormat format, VkExtent2D size) const;

  Device& device_;
  std::map<Key, StandIn> standIns_;
};

}  // namespace skua

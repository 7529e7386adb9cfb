// Clears of large colour attachments by a dispatch, for the workaround `clearByDispatch`. The
// dispatch comes just before the render pass, which then loads the attachment.

#pragma once

#include <vector>

#include "commands/commands.h"
#include "pipelines/own_kernel.h"

namespace skua {

// Those of one recording.
class AttachmentClears {
 public:
  // Whether a pass of this size should clear an attachment of the texture in this way.
  static bool suits(const Texture& texture, VkExtent2D size);

  explicit AttachmentClears(Device& device) : device_(device) {}
  AttachmentClears(const AttachmentClears&) = delete;
  AttachmentClears& operator=(const AttachmentClears&) = delete;
  ~AttachmentClears() { reset(); }

  // The view that record() writes the attachment through.
  static ImageViewKey storageKey(const Texture& texture, const command::Attachment& attachment);
  // Compiles a kernel, the first time for each format. It disturbs the bound compute state.
  Result<> record(VkCommandBuffer commands, const Texture& texture,
                  const command::Attachment& attachment, VkImageView storageView, VkExtent2D size);

  // The GPU must have finished with the commands.
  void reset() noexcept;

 private:
  struct Set {
    const OwnKernel* kernel;
    vk::DescriptorSet set;
  };

  Device& device_;
  std::vector<Set> sets_;
};

}  // namespace skua

// The attachments of a render pass descriptor: their rules (WebGPU, "Color Attachments" and
// "Depth/Stencil Attachments"), and the command::Attachments that they become.

#pragma once

#include "commands/draw_encoder.h"

namespace skua {

class Attachments {
 public:
  // Validates the descriptor's attachments, and adds their uses to the tracker's open scope.
  Result<> add(const Device& device, Tracker& tracker, const WGPURenderPassDescriptor& desc);

  // Tells the tracker what the pass leaves undefined, when it ends.
  void discard(Tracker& tracker) const;

  std::span<const command::Attachment> list() const { return {list_.data(), list_.size()}; }
  const RenderTargets& targets() const { return targets_; }
  VkExtent2D extent() const { return extent_; }

 private:
  // The operations on the colour, the depth or the stencil of one view.
  struct Operations {
    WGPULoadOp load;
    WGPUStoreOp store;
    bool readOnly;
    VkClearValue clearValue;
  };

  Result<> addColor(const Device& device, Tracker& tracker, uint8_t index,
                    const WGPURenderPassColorAttachment& color);
  Result<> addResolve(const Device& device, Tracker& tracker, uint8_t index,
                      const TextureView& source, const TextureView* target);
  Result<> addDepthStencil(const Device& device, Tracker& tracker,
                           const WGPURenderPassDepthStencilAttachment& attachment);
  Result<> addAspect(Tracker& tracker, command::Attachment::Role role, const TextureView& view,
                     const Operations& operations);
  Result<> chooseViews(const TextureView& first);
  Result<> matchOthers(const TextureView& view, bool isResolveTarget);
  Result<> append(Tracker& tracker, command::Attachment attachment, const TextureView& view,
                  const Operations& operations);

  SmallVector<command::Attachment, 3> list_;
  RenderTargets targets_;
  VkExtent2D extent_{};
  uint32_t layerCount_ = 1;
  bool skipsLayers_ = false;  // The view mask leaves some of them as they are.
};

}  // namespace skua

// The translator's part for the start and end of a render pass, and for its dynamic state.

#include "commands/translator.h"
#include "pipelines/pipeline_layout.h"

namespace skua {

using command::Attachment;

// Vulkan allows no dispatch or query reset inside a render pass, so those that the pass needs
// come first.
Result<> Translator::translate(const command::BeginRenderPass& pass) {
  pass_ = &pass;
  attachments_ = pass.array();
  TRY(runChecksOfPass());
  TRY(clearByDispatches());
  claimQueriesOfPass();

  SecondaryList secondaries;
  TRY(findSecondaries(secondaries));
  if (secondaries.empty()) {
    TRY(beginRendering(0));
    setState(initialState());
  } else {
    TRY(beginRendering(VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT));
    fn_.CmdExecuteCommands(commands_, secondaries.size(), secondaries.data());
    variantState_.forget();  // Secondary command buffers leave all state undefined.
  }
  return {};
}

// Every barrier holds back dispatches, so these wait for all that the pass must wait for.
Result<> Translator::clearByDispatches() {
  bool isAnyCleared = false;
  for (const Attachment& attachment : attachments_) {
    if (attachment.isClearedByDispatch) {
      const Texture& target = texture(attachment.texture);
      const ImageViewKey key = AttachmentClears::storageKey(target, attachment);
      TRY_ASSIGN(VkImageView view, recording_.imageView(attachment.texture, key, guard_));
      TRY(recording_.attachmentClears.record(commands_, target, attachment, view, pass_->extent));
      isAnyCleared = true;
    }
  }
  if (isAnyCleared) {
    barriers_.wait();
  }
  return {};
}

Result<> Translator::beginRendering(VkRenderingFlags flags) {
  constexpr VkRenderingAttachmentInfo kUnused{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO};
  std::array<VkRenderingAttachmentInfo, kMaxColorAttachments> colors;
  colors.fill(kUnused);
  VkRenderingAttachmentInfo depth = kUnused;
  VkRenderingAttachmentInfo stencil = kUnused;
  VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                       .flags = flags,
                       .renderArea = {{0, 0}, pass_->extent},
                       .layerCount = 1,
                       .viewMask = pass_->viewMask,
                       .pColorAttachments = colors.data()};

  for (const Attachment& attachment : attachments_) {
    TRY_ASSIGN(VkImageView view, recording_.imageView(attachment.texture, attachment.view, guard_));
    VkImageLayout layout = texture(attachment.texture).layoutFor(attachment.usage);
    if (recording_.resolveStandIns.isNeededFor(attachment)) {
      TRY_ASSIGN(view, recording_.resolveStandIns.prepare(commands_, attachment, pass_->extent));
      layout = ResolveStandIns::kLayout;
    }
    VkRenderingAttachmentInfo* target = &colors[attachment.index];
    switch (attachment.role) {
      case Attachment::Color: info.colorAttachmentCount = attachment.index + 1; break;
      case Attachment::Depth: info.pDepthAttachment = target = &depth; break;
      case Attachment::Stencil: info.pStencilAttachment = target = &stencil; break;
      case Attachment::Resolve:
        target->resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
        target->resolveImageView = view;
        target->resolveImageLayout = layout;
        continue;
    }
    target->imageView = view;
    target->imageLayout = layout;
    target->loadOp =
        attachment.isClearedByDispatch ? VK_ATTACHMENT_LOAD_OP_LOAD : attachment.loadOp;
    const bool isKept = attachment.storeOp == VK_ATTACHMENT_STORE_OP_DONT_CARE &&
                        device_.vulkan().workarounds.storeDiscardedAttachments;
    target->storeOp = isKept ? VK_ATTACHMENT_STORE_OP_STORE : attachment.storeOp;
    target->clearValue = attachment.clearValue;
  }
  fn_.CmdBeginRendering(commands_, &info);
  return {};
}

void Translator::translate(const command::EndRenderPass&) {
  for (const Attachment& attachment : attachments_) {
    if (attachment.zeroAfterwards) {
      const VkClearAttachment clear{VK_IMAGE_ASPECT_COLOR_BIT, attachment.index, {}};
      const VkClearRect area{{{0, 0}, pass_->extent}, 0, 1};
      fn_.CmdClearAttachments(commands_, 1, &clear, 1, &area);
    }
  }
  fn_.CmdEndRendering(commands_);
  if (pass_->viewMask != 0 && device_.vulkan().workarounds.resetViewMask) {
    const VkRenderingInfo empty{
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = {{0, 0}, {1, 1}}, .layerCount = 1};
    fn_.CmdBeginRendering(commands_, &empty);
    fn_.CmdEndRendering(commands_);
  }
  for (const Attachment& attachment : attachments_) {
    if (recording_.resolveStandIns.isNeededFor(attachment)) {
      recording_.resolveStandIns.copyToTarget(
          commands_, attachment, pass_->extent, image(attachment.texture),
          texture(attachment.texture).layoutFor(attachment.usage));
    }
  }
  pass_ = nullptr;
}

// The state that a pass begins with.
DynamicState Translator::initialState() const {
  const auto [width, height] = pass_->extent;
  return {.viewport = {0, 0, static_cast<float>(width), static_cast<float>(height), 0, 1},
          .scissor = {{0, 0}, pass_->extent}};
}

// Sets all the dynamic state at the start of a pass or of a secondary command buffer, when no
// pipeline is bound yet.
void Translator::setState(const DynamicState& state) {
  pipeline_ = VK_NULL_HANDLE;
  depthRangeLayout_ = VK_NULL_HANDLE;
  translate(command::SetViewport{.viewport = state.viewport});
  translate(command::SetScissor{.rectangle = state.scissor});
  translate(command::SetBlendConstant{.color = state.blendConstant});
  translate(command::SetStencilReference{.reference = state.stencilReference});
}

void Translator::translate(const command::SetViewport& set) {
  const VkViewport& viewport = set.viewport;
  // A negative height turns Y up, as WebGPU has it.
  VkViewport flipped = viewport;
  flipped.y += viewport.height;
  flipped.height = -viewport.height;
  // Vulkan allows a height of 0 but not a width of 0, so an empty viewport gets the former.
  if (viewport.width == 0) {
    flipped.x = 0;
    flipped.width = 1;
    flipped.height = 0;
  }
  fn_.CmdSetViewport(commands_, 0, 1, &flipped);
  depthRange_ = {viewport.minDepth, viewport.maxDepth};
  pushDepthRange();
}

void Translator::translate(const command::SetScissor& set) {
  fn_.CmdSetScissor(commands_, 0, 1, &set.rectangle);
}

void Translator::translate(const command::SetBlendConstant& set) {
  fn_.CmdSetBlendConstants(commands_, set.color.data());
}

void Translator::translate(const command::SetStencilReference& set) {
  fn_.CmdSetStencilReference(commands_, VK_STENCIL_FACE_FRONT_AND_BACK, set.reference);
}

// A shader that writes frag_depth clamps it to the viewport's depth range, which it reads from push
// constants.
void Translator::pushDepthRange() {
  if (depthRangeLayout_) {
    fn_.CmdPushConstants(commands_, depthRangeLayout_, kPushConstantStages,
                         depthRangeOffset(device_.vulkan()), sizeof depthRange_,
                         depthRange_.data());
  }
}

}  // namespace skua

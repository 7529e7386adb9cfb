#include "commands/barriers.h"

#include <array>

namespace skua {
namespace {

struct ActivityRow {
  Activities activities;
  VkPipelineStageFlags2 stages;
  VkAccessFlags2 reads;
  VkAccessFlags2 writes;
};

constexpr VkAccessFlags2 kShaderReads = VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_UNIFORM_READ_BIT;

constexpr ActivityRow kActivityRows[] = {
    {kTransfers, VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT, VK_ACCESS_2_TRANSFER_READ_BIT,
     VK_ACCESS_2_TRANSFER_WRITE_BIT},
    {kDispatches, VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT, kShaderReads,
     VK_ACCESS_2_SHADER_WRITE_BIT},
    {kIndirect | kUncheckedDraws, VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT,
     VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT, 0},
    {kRendering, VK_PIPELINE_STAGE_2_VERTEX_INPUT_BIT,
     VK_ACCESS_2_INDEX_READ_BIT | VK_ACCESS_2_VERTEX_ATTRIBUTE_READ_BIT, 0},
    {kRendering, VK_PIPELINE_STAGE_2_VERTEX_SHADER_BIT | VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT,
     kShaderReads, VK_ACCESS_2_SHADER_WRITE_BIT},
    {kRendering | kAttachments,
     VK_PIPELINE_STAGE_2_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_2_LATE_FRAGMENT_TESTS_BIT,
     VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_READ_BIT, VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT},
    {kRendering | kAttachments, VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT,
     VK_ACCESS_2_COLOR_ATTACHMENT_READ_BIT, VK_ACCESS_2_COLOR_ATTACHMENT_WRITE_BIT},
};

// A barrier for each set of activities, from its stages to the same stages.
constexpr auto kBarriersWithin = [] {
  std::array<VkMemoryBarrier2, 2 * kAttachments> barriers{};
  for (size_t activities = 0; activities < barriers.size(); ++activities) {
    VkMemoryBarrier2& barrier = barriers[activities];
    barrier.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2;
    for (const ActivityRow& row : kActivityRows) {
      if (activities & row.activities) {
        barrier.srcStageMask = barrier.dstStageMask |= row.stages;
        barrier.srcAccessMask |= row.writes;
        barrier.dstAccessMask |= row.reads | row.writes;
      }
    }
  }
  return barriers;
}();

// For two steps of one command buffer. `before` has all of that command buffer's activities.
VkMemoryBarrier2 barrierBetween(Activities before, Activities after) {
  VkMemoryBarrier2 barrier = kBarriersWithin[after];
  barrier.srcStageMask = kBarriersWithin[before].srcStageMask;
  barrier.srcAccessMask = kBarriersWithin[before].srcAccessMask;
  if (!(before & kWritesUniforms)) {
    barrier.dstAccessMask &= ~VK_ACCESS_2_UNIFORM_READ_BIT;
  }
  return barrier;
}

// The range that a barrier must give for some subresources. An image that stands for stencil8 may
// have a depth aspect too, which follows the stencil; and to some drivers the slices of a 3D image
// are layers.
Subresources forBarrier(const Texture& texture, Subresources subresources) {
  if (texture.is3D()) {
    subresources.layerCount = VK_REMAINING_ARRAY_LAYERS;
  }
  if (subresources.aspectMask == texture.format().aspects) {
    subresources.aspectMask = texture.format().vkAspects;
  }
  return subresources;
}

}  // namespace

Barriers::Barriers(const vk::DeviceFunctions& fn, VkCommandBuffer commandBuffer,
                   Activities activities, Activities heldBack)
    : fn_(fn),
      commandBuffer_(commandBuffer),
      activities_(activities),
      heldBack_(activities),
      memory_(barrierBetween(activities, activities & ~(kIndirect | kUncheckedDraws))) {
  setRendering(false);
  if (heldBack != 0) {
    VkMemoryBarrier2 opening = kBarriersWithin[heldBack & ~kIndirect];
    opening.srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
    opening.srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT;
    record(&opening);
  }
}

void Barriers::giveFirstLayout(const Texture& texture, VkImage image) {
  transition({image, forBarrier(texture, texture.whole())}, VK_IMAGE_LAYOUT_UNDEFINED,
             texture.restingLayout());
}

VkImageLayout Barriers::require(const Texture& texture, VkImage image, Subresources subresources,
                                Usage usage) {
  SKUA_CHECK(activities_ & (usage & (kCopySource | kCopyDestination) ? kTransfers : kRendering));
  const Part part{image, forBarrier(texture, subresources), texture.layoutFor(usage),
                  texture.restingLayout()};
  // Several slices of one 3D subresource may be attachments of one pass.
  const bool isRepeat = std::any_of(required_.begin(), required_.end(), [&](const Part& other) {
    return other.image == image && equal(other.subresources, part.subresources);
  });
  if (part.layout != part.restingLayout && !isRepeat) {
    required_.push_back(part);
  }
  return part.layout;
}

void Barriers::recordScopeEntry(bool dependent) {
  // The transitions of one barrier have no order among them. So a part that is required as it is
  // goes straight to its new layout, and one that only overlaps must come to rest first.
  SmallVector<VkImageLayout, 4> from;
  for (const Part& part : required_) {
    from.push_back(part.restingLayout);
  }
  bool needsTwoSteps = !transitions_.empty() && !required_.empty();
  for (const Part& old : away_) {
    bool staysAway = false;
    for (uint32_t i = 0; i < required_.size(); ++i) {
      if (required_[i].image != old.image) {
        continue;
      }
      if (equal(required_[i].subresources, old.subresources)) {
        from[i] = old.layout;
        staysAway = true;
      } else {
        needsTwoSteps |= overlap(required_[i].subresources, old.subresources);
      }
    }
    if (!staysAway) {
      transition(old, old.layout, old.restingLayout);
    }
  }
  if (needsTwoSteps) {
    record(false);
  }

  for (uint32_t i = 0; i < required_.size(); ++i) {
    if (from[i] != required_[i].layout) {
      transition(required_[i], from[i], required_[i].layout);
    }
  }
  record(dependent);
  away_ = required_;
  required_.clear();
}

void Barriers::waitForAttachments() {
  SKUA_CHECK((needed_ & kRendering) && isScopeHeldBack());
  const Activities all = needed_;
  needed_ = (all & ~(kRendering | kUncheckedDraws)) | kAttachments;
  recordScopeEntry(true);
  needed_ = heldBack_ = all;
}

void Barriers::close() {
  SKUA_CHECK(required_.empty());
  needed_ = 0;
  enterScope(false);
  SKUA_CHECK(away_.empty() && transitions_.empty());
  if (activities_ & kWritesMappable) {
    VkMemoryBarrier2 host = memory_;
    host.dstStageMask = VK_PIPELINE_STAGE_2_HOST_BIT;
    host.dstAccessMask = VK_ACCESS_2_HOST_READ_BIT | VK_ACCESS_2_HOST_WRITE_BIT;
    record(&host);
  }
}

void Barriers::transition(const Part& part, VkImageLayout from, VkImageLayout to) {
  transitions_.push_back({.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                          .srcStageMask = memory_.srcStageMask,
                          .srcAccessMask = memory_.srcAccessMask,
                          .dstStageMask = memory_.dstStageMask,
                          .dstAccessMask = memory_.dstAccessMask,
                          .oldLayout = from,
                          .newLayout = to,
                          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                          .image = part.image,
                          .subresourceRange = part.subresources});
}

void Barriers::record(bool withMemoryBarrier) {
  if (withMemoryBarrier) {
    recordHoldingBack(needed_);
  } else if (!transitions_.empty()) {
    record(nullptr);
  }
}

void Barriers::recordHoldingBack(Activities activities) {
  SKUA_CHECK(activities != 0 && (activities & ~(activities_ | kAttachments)) == 0);
  const VkMemoryBarrier2 barrier = barrierBetween(activities_, activities);
  record(&barrier);
  heldBack_ = activities;
}

void Barriers::record(const VkMemoryBarrier2* memory) {
  SKUA_CHECK(memory_.dstStageMask != 0);  // A barrier with no stages would order nothing.
  const VkDependencyInfo info{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                              .memoryBarrierCount = memory ? 1U : 0U,
                              .pMemoryBarriers = memory,
                              .imageMemoryBarrierCount = transitions_.size(),
                              .pImageMemoryBarriers = transitions_.data()};
  fn_.CmdPipelineBarrier2(commandBuffer_, &info);
  transitions_.clear();
  ++count_;
}

}  // namespace skua

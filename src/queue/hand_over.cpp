#include "queue/hand_over.h"

#include "base/undo.h"
#include "device/device.h"
#include "resources/buffer.h"
#include "vulkan/fill.h"
#include "vulkan/plain_image.h"

namespace skua {
namespace {

struct LayoutRow {
  VkImageLayout layout;
  VkImageUsageFlags needsOneOf;
};

constexpr VkImageUsageFlags kDepthAttachment = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
constexpr VkImageUsageFlags kReadByShaders =
    VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;

// The layouts that a whole image can be handed over in (Vulkan, "Image Memory Barriers").
constexpr LayoutRow kLayoutRows[] = {
    {VK_IMAGE_LAYOUT_GENERAL, ~0U},
    {VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT},
    {VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL, kDepthAttachment},
    {VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL, kDepthAttachment},
    {VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, kReadByShaders},
    {VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_USAGE_TRANSFER_SRC_BIT},
    {VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_USAGE_TRANSFER_DST_BIT},
    {VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL, kReadByShaders | kDepthAttachment},
    {VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | kDepthAttachment}};

// `given` is the member `name` of a descriptor, where 0 stands for `usual`.
Result<VkImageLayout> layoutFor(const Texture* texture, const char* name, uint32_t given,
                                VkImageLayout usual) {
  if (given == 0) {
    return usual;
  }
  REQUIRE(texture, "{} is {}, but only a texture has a layout", name, given);
  const auto* row = std::ranges::find_if(kLayoutRows, [&](const LayoutRow& each) {
    return static_cast<uint32_t>(each.layout) == given;
  });
  REQUIRE(row != std::end(kLayoutRows),
          "{} is {}, which is no VkImageLayout that a texture can be handed over in", name, given);
  REQUIRE(texture->imageUsage() & row->needsOneOf,
          "{} is {}, which needs one of the VkImageUsageFlags {:#x}, but {} has {:#x}", name, given,
          row->needsOneOf, *texture, texture->imageUsage());
  return row->layout;
}

}  // namespace

// ---- Describing ----

Result<HandOver> HandOver::describe(Device& device, Direction direction, Resource* resource,
                                    WGPUSkuaSharedFence fence, uint64_t value) {
  HandOver handOver;
  handOver.direction_ = direction;
  handOver.claimed_.value = value;
  if (fence || !resource) {
    TRY(validateUse(device, fromApi(fence), "fence"));
    handOver.fence_ = fromApi(fence);
  }
  // On a lost device every new resource is invalid, and the fence must still be signalled.
  if (resource && !device.isLost()) {
    TRY(validateUse(device, resource, "the resource"));
    handOver.resource_ = resource;
  }
  if (const Texture* texture = handOver.texture()) {
    TRY(texture->validateShareable());
  }
  return handOver;
}

Result<HandOver> HandOver::describe(Device& device, Resource* resource,
                                    const WGPUSkuaBeginAccessDescriptor& desc) {
  TRY(validateChain(desc));
  TRY_ASSIGN(HandOver in, describe(device, Direction::In, resource, desc.fence, desc.value));
  in.discardsContents_ = desc.discardContents;
  if (in.resource_) {
    TRY_ASSIGN(in.layout_, layoutFor(in.texture(), "layout", desc.layout, VK_IMAGE_LAYOUT_GENERAL));
    TRY_ASSIGN(in.previousLayout_,
               layoutFor(in.texture(), "previousLayout", desc.previousLayout, in.layout_));
  }
  return in;
}

Result<HandOver> HandOver::describe(Device& device, Resource* resource,
                                    const WGPUSkuaEndAccessDescriptor& desc) {
  TRY(validateChain(desc));
  TRY_ASSIGN(HandOver out, describe(device, Direction::Out, resource, desc.fence, desc.value));
  if (out.resource_) {
    TRY_ASSIGN(out.layout_,
               layoutFor(out.texture(), "layout", desc.layout, VK_IMAGE_LAYOUT_GENERAL));
  }
  return out;
}

bool HandOver::dropAllButSignal() noexcept {
  resource_ = nullptr;
  return fence_ && direction_ == Direction::Out;
}

Buffer* HandOver::buffer() const {
  const bool isBuffer = resource_ && resource_->type() == WGPUSkuaObjectType_Buffer;
  return isBuffer ? static_cast<Buffer*>(resource_.get()) : nullptr;
}

Texture* HandOver::texture() const {
  return buffer() ? nullptr : static_cast<Texture*>(resource_.get());
}

// ---- Checking and committing ----

// The fence calls the driver, so it cannot be claimed under the queue-state lock. Access that ends
// is therefore taken away first, which keeps a map from starting, and given back after a failure.
Result<> HandOver::claim(const SnatchGuard& guard) {
  if (!resource_) {
    return claimFence();
  }
  QueueBase& queue = resource_->device().queue();
  TRY(readHandles(guard));
  TRY(claimAccess(guard, QueueStateLock(queue)));
  Undo giveBack([&] {
    const QueueStateLock lock(queue);
    resource_->setAccess(direction_ == Direction::Out);
  });
  TRY(claimFence());
  giveBack.dismiss();
  return {};
}

Result<> HandOver::readHandles(const SnatchGuard& guard) {
  const SharedMemory* shared = nullptr;
  if (buffer()) {
    range_ = buffer()->raw(guard);
    shared = range_ ? buffer()->shared(guard) : nullptr;
  } else if (const RawTexture* raw = texture()->raw(guard)) {
    image_ = raw->image();
    shared = texture()->shared(guard);
  }
  isExternal_ = shared && shared->isExternal();
  return range_ || image_ ? Result<>() : destroyedError(*resource_);
}

Result<> HandOver::claimAccess(const SnatchGuard& guard, const QueueStateLock& lock) {
  if (direction_ == Direction::In) {
    REQUIRE(!resource_->hasAccess(), "{} already has access", *resource_);
    return {};
  }
  REQUIRE(resource_->hasAccess(), "{} has no access to end", *resource_);
  if (buffer()) {
    TRY(availableRange(*buffer(), guard, lock));
  }
  resource_->setAccess(false);
  return {};
}

Result<> HandOver::claimFence() {
  if (fence_) {
    const uint64_t value = claimed_.value;
    TRY_ASSIGN(claimed_,
               direction_ == Direction::In ? fence_->claimWait(value) : fence_->claimSignal(value));
  }
  return {};
}

void HandOver::commit(Transfers& pending, Serial serial, const QueueStateLock& lock) {
  if (!resource_) {
    return;
  }
  resource_->stampSubmit(serial);
  resource_->setAccess(direction_ == Direction::In);
  resource_->unsettle(lock);
  if (direction_ == Direction::Out && buffer()) {
    pending.initialise(*buffer(), *range_, 0, lock);
  } else if (direction_ == Direction::Out) {
    pending.prepare(*texture(), image_, texture()->whole(), Contents::Needed, lock);
  } else if (buffer()) {
    buffer()->markInitialised(lock);
  } else {
    // A discarded image is as good as new, and needs no barrier to acquire it.
    TextureContents& contents = texture()->contents(lock);
    contents.hasLayout = !discardsContents_;
    discardsContents_ ? contents.undefined.insert(texture()->whole())
                      : contents.undefined.erase(texture()->whole());
  }
}

// ---- Recording ----

bool HandOver::hasCommands() const { return buffer() || (texture() && !discardsContents_); }

void HandOver::record(const vk::Device& vulkan, VkCommandBuffer commands) const {
  buffer() ? recordForBuffer(vulkan, commands) : recordForTexture(vulkan, commands);
}

// Orders everything on one side of the hand-over with everything on the other, and passes external
// memory between the queue families (Vulkan, "External Resource Sharing").
template <typename Barrier>
Barrier HandOver::barrierAtEdge(const vk::Device& vulkan, VkStructureType type) const {
  const uint32_t own = isExternal_ ? vulkan.physical.queueFamily : VK_QUEUE_FAMILY_IGNORED;
  const uint32_t other = isExternal_ ? VK_QUEUE_FAMILY_EXTERNAL : VK_QUEUE_FAMILY_IGNORED;
  const bool isIn = direction_ == Direction::In;
  return {.sType = type,
          .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
          .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
          .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
          .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT,
          .srcQueueFamilyIndex = isIn ? other : own,
          .dstQueueFamilyIndex = isIn ? own : other};
}

void HandOver::recordForBuffer(const vk::Device& vulkan, VkCommandBuffer commands) const {
  auto barrier =
      barrierAtEdge<VkBufferMemoryBarrier2>(vulkan, VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER_2);
  barrier.buffer = range_->buffer;
  barrier.offset = range_->offset;
  barrier.size = range_->ownsBuffer ? VK_WHOLE_SIZE : range_->size;
  // The program may write host memory after this is submitted, and before it signals the fence.
  const bool isOnHost = buffer()->isSeenByHost();
  if (isOnHost && direction_ == Direction::In) {
    barrier.srcStageMask |= VK_PIPELINE_STAGE_2_HOST_BIT;
    barrier.srcAccessMask |= VK_ACCESS_2_HOST_WRITE_BIT;
  }
  // It may also map the buffer next, to read what its own commands wrote.
  if (isOnHost) {
    barrier.dstStageMask |= VK_PIPELINE_STAGE_2_HOST_BIT;
    barrier.dstAccessMask |= VK_ACCESS_2_HOST_READ_BIT;
  }
  const VkDependencyInfo info{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                              .bufferMemoryBarrierCount = 1,
                              .pBufferMemoryBarriers = &barrier};
  vulkan.fn.CmdPipelineBarrier2(commands, &info);

  // What follows the buffer in shared memory may be the program's.
  if (const uint64_t size = roundUp(buffer()->size(), uint64_t{4});
      discardsContents_ && size != 0) {
    Barriers barriers(vulkan.fn, commands, kTransfers | (isOnHost ? kWritesMappable : 0), 0);
    vk::recordZeros(vulkan, commands, {range_->buffer, range_->offset}, size);
    barriers.close();
  }
}

// Both sides of a transfer between queue families must name the same layouts. So Skua changes to
// and from the resting layout in barriers of its own.
void HandOver::recordForTexture(const vk::Device& vulkan, VkCommandBuffer commands) const {
  const VkImageSubresourceRange whole{texture()->format().vkAspects, 0, VK_REMAINING_MIP_LEVELS, 0,
                                      VK_REMAINING_ARRAY_LAYERS};
  const VkImageLayout resting = texture()->restingLayout();
  const bool isIn = direction_ == Direction::In;
  if (!isIn && layout_ != resting) {
    vk::recordLayoutChange(vulkan.fn, commands, image_, resting, layout_, whole);
  }
  auto barrier =
      barrierAtEdge<VkImageMemoryBarrier2>(vulkan, VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2);
  barrier.oldLayout = isIn && isExternal_ ? previousLayout_ : layout_;
  barrier.newLayout = layout_;
  barrier.image = image_;
  barrier.subresourceRange = whole;
  const VkDependencyInfo info{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                              .imageMemoryBarrierCount = 1,
                              .pImageMemoryBarriers = &barrier};
  vulkan.fn.CmdPipelineBarrier2(commands, &info);
  if (isIn && layout_ != resting) {
    vk::recordLayoutChange(vulkan.fn, commands, image_, layout_, resting, whole);
  }
}

}  // namespace skua

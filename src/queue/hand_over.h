// A *hand-over* passes work between the queue and the outside. One that comes *in* may wait for a
// shared fence and then begin a resource's access. One that goes *out* may end the access and then
// signal a fence. Each is a batch of its own, and is sent at once.
//
// Access changes only here, under both the VkQueue's lock and the queue-state lock. So a submit can
// read it under the first, and a queue write or a map under the second.

#pragma once

#include "queue/transfers.h"
#include "resources/shared_fence.h"

namespace skua {

class HandOver {
 public:
  enum class Direction : uint8_t { In, Out };

  // `resource` is a buffer, a texture or null.
  static Result<HandOver> describe(Device& device, Resource* resource,
                                   const WGPUSkuaBeginAccessDescriptor& desc);
  static Result<HandOver> describe(Device& device, Resource* resource,
                                   const WGPUSkuaEndAccessDescriptor& desc);

  // A lost device changes no access. But it still signals, since others may be waiting for that.
  // Returns whether anything is left to do.
  bool dropAllButSignal() noexcept;

  // The steps of a batch, in order. claim() checks all, and either changes nothing or must be
  // followed by the commit.
  Result<> claim(const SnatchGuard& guard);
  void commit(Transfers& pending, Serial serial, const QueueStateLock& lock);
  bool hasCommands() const;
  void record(const vk::Device& vulkan, VkCommandBuffer commands) const;

  Direction direction() const { return direction_; }
  SharedFence* fence() const { return fence_.get(); }
  uint64_t fenceValue() const { return claimed_.value; }
  // What the submission waits for, if it comes in, or signals.
  const vk::SemaphoreValue& claimed() const { return claimed_; }

 private:
  static Result<HandOver> describe(Device& device, Direction direction, Resource* resource,
                                   WGPUSkuaSharedFence fence, uint64_t value);
  Buffer* buffer() const;
  Texture* texture() const;
  Result<> readHandles(const SnatchGuard& guard);
  Result<> claimAccess(const SnatchGuard& guard, const QueueStateLock& lock);
  Result<> claimFence();
  void recordForBuffer(const vk::Device& vulkan, VkCommandBuffer commands) const;
  void recordForTexture(const vk::Device& vulkan, VkCommandBuffer commands) const;
  template <typename Barrier>
  Barrier barrierAtEdge(const vk::Device& vulkan, VkStructureType type) const;

  Direction direction_ = Direction::In;
  Ref<Resource> resource_;
  Ref<SharedFence> fence_;
  vk::SemaphoreValue claimed_;
  bool discardsContents_ = false;
  VkImageLayout layout_ = VK_IMAGE_LAYOUT_GENERAL;
  VkImageLayout previousLayout_ = VK_IMAGE_LAYOUT_GENERAL;

  // What the guard gave. The stamp keeps it good.
  const vk::BufferRange* range_ = nullptr;
  VkImage image_ = VK_NULL_HANDLE;
  bool isExternal_ = false;
};

}  // namespace skua

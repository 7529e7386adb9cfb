// A command pool with one main command buffer, so that whoever owns it can record with no lock.

#pragma once

#include <vector>

#include "vulkan/device.h"

namespace skua::vk {

class CommandPool {
 public:
  // What the driver is taken to hold for a pool that has recorded `commandBytes` of the library's
  // commands. Resetting the pool may give none of it back.
  static constexpr uint64_t estimatedBytes(uint64_t commandBytes) {
    return (64 << 10) + 2 * commandBytes;
  }

  explicit CommandPool(const Device& device) : device_(device) {}
  CommandPool(const CommandPool&) = delete;
  CommandPool& operator=(const CommandPool&) = delete;
  ~CommandPool();

  // Starts afresh: a primary command buffer for one submit or for any number, or a secondary one
  // for any number of render passes that match `rendering`. A pool must keep to one level.
  Result<VkCommandBuffer> begin();
  Result<VkCommandBuffer> beginReusable();
  Result<VkCommandBuffer> beginSecondary(const VkCommandBufferInheritanceRenderingInfo& rendering);
  Result<> end();

  // Begins a secondary command buffer for the pool's primary one to execute, which lasts as long as
  // that one's commands do. The caller ends it.
  Result<VkCommandBuffer> beginFiller(const VkCommandBufferInheritanceRenderingInfo& rendering);

  // Forgets the commands, which lets some drivers free them. The GPU must have finished with them.
  void reset() noexcept;

  VkCommandBuffer commandBuffer() const { return commandBuffer_; }

 private:
  Result<VkCommandBuffer> begin(VkCommandBufferLevel level, const VkCommandBufferBeginInfo& info);
  Result<VkCommandBuffer> allocate(VkCommandBufferLevel level) const;

  const Device& device_;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkCommandBuffer commandBuffer_ = VK_NULL_HANDLE;
  std::vector<VkCommandBuffer> fillers_;
  size_t fillersInUse_ = 0;
};

}  // namespace skua::vk

#include "vulkan/command_pool.h"

namespace skua::vk {
namespace {

// Several command buffers may execute a secondary one, and each of them may be in flight twice.
constexpr VkCommandBufferUsageFlags kSecondaryUsage =
    VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT | VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;

}  // namespace

// If this fails, the next begin() tries again. Once teardown is closed, a device that ends does not
// wait for its queue, so the commands may still be running.
void CommandPool::reset() noexcept {
  if (pool_ && !isClosed(EntryKind::Teardown)) {
    device_.fn.ResetCommandPool(device_.handle, pool_, 0);
  }
}

CommandPool::~CommandPool() {
  if (pool_) {
    device_.fn.DestroyCommandPool(device_.handle, pool_, nullptr);
  }
}

Result<VkCommandBuffer> CommandPool::begin() {
  return begin(VK_COMMAND_BUFFER_LEVEL_PRIMARY,
               {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT});
}

Result<VkCommandBuffer> CommandPool::beginReusable() {
  return begin(VK_COMMAND_BUFFER_LEVEL_PRIMARY,
               {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT});
}

Result<VkCommandBuffer> CommandPool::beginSecondary(
    const VkCommandBufferInheritanceRenderingInfo& rendering) {
  const VkCommandBufferInheritanceInfo inheritance{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, .pNext = &rendering};
  return begin(VK_COMMAND_BUFFER_LEVEL_SECONDARY,
               {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                .flags = kSecondaryUsage,
                .pInheritanceInfo = &inheritance});
}

Result<VkCommandBuffer> CommandPool::beginFiller(
    const VkCommandBufferInheritanceRenderingInfo& rendering) {
  if (fillersInUse_ == fillers_.size()) {
    TRY_ASSIGN(VkCommandBuffer fresh, allocate(VK_COMMAND_BUFFER_LEVEL_SECONDARY));
    fillers_.push_back(fresh);
  }
  VkCommandBuffer filler = fillers_[fillersInUse_++];
  const VkCommandBufferInheritanceInfo inheritance{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, .pNext = &rendering};
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = kSecondaryUsage,
                                      .pInheritanceInfo = &inheritance};
  TRY(check(device_.fn.BeginCommandBuffer(filler, &info), "vkBeginCommandBuffer"));
  return filler;
}

Result<VkCommandBuffer> CommandPool::begin(VkCommandBufferLevel level,
                                           const VkCommandBufferBeginInfo& info) {
  if (pool_) {
    TRY(check(device_.fn.ResetCommandPool(device_.handle, pool_, 0), "vkResetCommandPool"));
  } else {
    const VkCommandPoolCreateInfo poolInfo{
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = level == VK_COMMAND_BUFFER_LEVEL_PRIMARY
                     ? VkCommandPoolCreateFlags{VK_COMMAND_POOL_CREATE_TRANSIENT_BIT}
                     : 0,
        .queueFamilyIndex = device_.physical.queueFamily};
    VkCommandPool pool = VK_NULL_HANDLE;
    TRY(check(device_.fn.CreateCommandPool(device_.handle, &poolInfo, nullptr, &pool),
              "vkCreateCommandPool"));
    pool_ = pool;
  }
  if (!commandBuffer_) {
    TRY_ASSIGN(commandBuffer_, allocate(level));
  }
  fillersInUse_ = 0;
  TRY(check(device_.fn.BeginCommandBuffer(commandBuffer_, &info), "vkBeginCommandBuffer"));
  return commandBuffer_;
}

Result<VkCommandBuffer> CommandPool::allocate(VkCommandBufferLevel level) const {
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool_,
                                         .level = level,
                                         .commandBufferCount = 1};
  VkCommandBuffer commandBuffer = VK_NULL_HANDLE;
  TRY(check(device_.fn.AllocateCommandBuffers(device_.handle, &info, &commandBuffer),
            "vkAllocateCommandBuffers"));
  return commandBuffer;
}

Result<> CommandPool::end() {
  return check(device_.fn.EndCommandBuffer(commandBuffer_), "vkEndCommandBuffer");
}

}  // namespace skua::vk

// Just enough Vulkan for the baseline: no validation, no tracking, and only the barriers that a
// workload needs. Nothing is destroyed before the process ends.

#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "common/harness.h"

// The functions that are timed go straight to the driver: these pointers hide the loader's.
// clang-format off
#define BENCH_TIMED_FUNCTIONS(X) \
  X(vkBeginCommandBuffer) X(vkCmdBindDescriptorSets) X(vkCmdBindPipeline) \
  X(vkCmdBindVertexBuffers) X(vkCmdCopyBuffer) X(vkCmdDispatch) X(vkCmdDraw) \
  X(vkCmdPipelineBarrier) X(vkCmdUpdateBuffer) X(vkEndCommandBuffer) X(vkQueueSubmit) \
  X(vkWaitSemaphores)
// clang-format on

namespace bench {

#define BENCH_DECLARE_FUNCTION(name) inline PFN_##name name = nullptr;
BENCH_TIMED_FUNCTIONS(BENCH_DECLARE_FUNCTION)

inline void checkVk(VkResult result) { check(result == VK_SUCCESS, "a Vulkan call failed"); }

// A descriptor set layout of buffers of one type, and the pipeline layout that holds it.
struct Layout {
  VkDescriptorType type;
  VkDescriptorSetLayout set;
  VkPipelineLayout pipeline;
};

struct Readback {
  VkBuffer buffer;
  const uint32_t* words;
};

class Context {
 public:
  static Context& shared();

  VkDevice device() const { return device_; }

  VkBuffer buffer(VkDeviceSize size, VkBufferUsageFlags usage);
  Readback readback(VkDeviceSize size) const;
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags) const;
  Layout layout(VkDescriptorType type, VkShaderStageFlags stage, uint32_t buffers = 1) const;
  VkDescriptorSet descriptorSet(const Layout& layout,
                                std::initializer_list<VkBuffer> buffers) const;
  VkPipelineShaderStageCreateInfo stage(VkShaderStageFlagBits stage,
                                        std::span<const uint32_t> code) const;
  VkPipeline computePipeline(const Layout& layout, std::span<const uint32_t> code) const;

  // There is a fixed number of command buffers; waitIdle() makes them all free again.
  VkCommandBuffer begin();
  void submit(VkCommandBuffer commands);
  void waitIdle();

 private:
  Context();
  void choosePhysicalDevice();
  void createDevice();
  void createPools();

  VkPhysicalDevice physical_{};
  VkDevice device_{};
  VkQueue queue_{};
  VkSemaphore timeline_{};
  uint64_t serial_ = 0;
  std::array<VkCommandBuffer, 128> commandBuffers_{};
  size_t next_ = 0;
  VkDescriptorPool descriptors_{};
  VkDeviceMemory block_{};
  VkDeviceSize blockUsed_ = 0;
};

constexpr VkPipelineStageFlags kCompute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
constexpr VkPipelineStageFlags kTransfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags kShaderAccess = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;

// Makes the writes of `fromAccess` available to `toAccess`.
void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkAccessFlags fromAccess,
             VkPipelineStageFlags to, VkAccessFlags toAccess);
// Orders everything before it against everything after it, the host's reads included.
void fullBarrier(VkCommandBuffer commands);

}  // namespace bench

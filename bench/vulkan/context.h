// Just enough Vulkan for the baseline: no validation, no tracking, and only the barriers that a
// workload needs. Nothing is destroyed before the process ends.

#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "common/harness.h"

// The functions that are timed go straight to the driver: these pointers hide the loader's.
// clang-format off
#define BENCH_TIMED_FUNCTIONS(X) \
  X(vkBeginCommandBuffer) X(vkCmdBindDescriptorSets) X(vkCmdBindPipeline) \
  X(vkCmdBindVertexBuffers) X(vkCmdCopyBuffer) X(vkCmdDispatch) X(vkCmdDraw) \
  X(vkCmdPipelineBarrier2) X(vkEndCommandBuffer) X(vkGetSemaphoreCounterValue) X(vkQueueSubmit2) \
  X(vkResetCommandPool)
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

struct Mapped {
  VkBuffer buffer;
  uint32_t* words;
};

class Context {
 public:
  static Context& shared();

  VkDevice device() const { return device_; }

  VkBuffer buffer(VkDeviceSize size, VkBufferUsageFlags usage);
  // A buffer in the host's cached memory, and a storage buffer in the device's that the host
  // writes.
  Mapped readback(VkDeviceSize size) const;
  Mapped writable(VkDeviceSize size) const;
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags) const;
  Layout layout(VkDescriptorType type, VkShaderStageFlags stage, uint32_t buffers = 1) const;
  // Binds the same range of each buffer.
  VkDescriptorSet descriptorSet(const Layout& layout, std::initializer_list<VkBuffer> buffers,
                                VkDeviceSize offset = 0, VkDeviceSize size = VK_WHOLE_SIZE);
  VkPipelineShaderStageCreateInfo stage(VkShaderStageFlagBits stage,
                                        std::span<const uint32_t> code) const;
  VkPipeline computePipeline(const Layout& layout, std::span<const uint32_t> code) const;

  // A command buffer for one submit, which ends it.
  VkCommandBuffer begin();
  void submit(VkCommandBuffer commands);
  // One that the caller ends, and may then submit any number of times.
  VkCommandBuffer beginReusable() const;
  void submitEnded(VkCommandBuffer commands);
  // It polls, since waking a thread that sleeps takes longer than a small job.
  void waitIdle();
  // Commands that are submitted while this is true need no barrier against earlier ones.
  bool isIdle() const { return completed_ == serial_; }

 private:
  // A command buffer with a pool of its own, which is the quickest kind to reset.
  struct Commands {
    VkCommandPool pool;
    VkCommandBuffer buffer;
  };

  Context();
  void choosePhysicalDevice();
  void createDevice();
  Commands createCommands(VkCommandPoolCreateFlags flags) const;
  VkDescriptorSet allocateSet(const Layout& layout);
  Mapped mapped(VkDeviceSize size, VkBufferUsageFlags usage, VkMemoryPropertyFlags flags) const;

  VkPhysicalDevice physical_{};
  VkDevice device_{};
  VkQueue queue_{};
  VkSemaphore timeline_{};
  uint64_t serial_ = 0;
  uint64_t completed_ = 0;
  std::vector<Commands> free_;
  std::vector<Commands> begun_;  // Since the last wait.
  VkDescriptorPool descriptors_{};
  uint32_t setsLeft_ = 0;
  VkDeviceMemory block_{};
  VkDeviceSize blockUsed_ = 0;
};

constexpr VkBufferUsageFlags kStorage =
    VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
constexpr VkPipelineStageFlags kCompute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
constexpr VkPipelineStageFlags kTransfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags kShaderAccess = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;

// Makes the writes of `fromAccess` available to `toAccess`.
void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkAccessFlags fromAccess,
             VkPipelineStageFlags to, VkAccessFlags toAccess);
// Orders everything before it against everything after it, the host's reads included.
void fullBarrier(VkCommandBuffer commands);

}  // namespace bench

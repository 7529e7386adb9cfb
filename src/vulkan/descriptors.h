// Descriptor sets of one layout: a free list over pools that grow. Thread-safe. Sets are recycled
// and never given back to the driver, so the pools live as long as the allocator.

#pragma once

#include <span>
#include <vector>

#include "base/mutex.h"
#include "base/result.h"
#include "vulkan/device.h"

namespace skua::vk {

class DescriptorAllocator {
 public:
  // `layout` was made from `bindings`, which may be empty, and stays the caller's.
  DescriptorAllocator(const Device& device, VkDescriptorSetLayout layout,
                      std::span<const VkDescriptorSetLayoutBinding> bindings);
  DescriptorAllocator(const DescriptorAllocator&) = delete;
  DescriptorAllocator& operator=(const DescriptorAllocator&) = delete;
  // The GPU must have finished with every set.
  ~DescriptorAllocator();

  // The set may hold an earlier user's descriptors.
  Result<VkDescriptorSet> allocate();

  // The GPU must have finished with `set`. Never allocates or calls the driver.
  void free(VkDescriptorSet set);

 private:
  Result<VkDescriptorSet> allocateFromNewPool(uint32_t setCount);

  const Device& device_;
  const VkDescriptorSetLayout layout_;
  std::vector<VkDescriptorPoolSize> sizesPerSet_;
  uint32_t maxSetsPerPool_ = 0;

  Mutex mutex_{LockRank::Allocator};
  std::vector<VkDescriptorPool> pools_;
  std::vector<VkDescriptorSet> freeSets_;  // Has room for all `setCount_` sets.
  uint32_t setCount_ = 0;
};

}  // namespace skua::vk

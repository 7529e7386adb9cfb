// Descriptor sets of one layout, from pools that grow. Thread-safe. A set is recycled within its
// pool, and pools that are partly in use are filled first. A pool with no set in use is spare. In
// the others, sets that have been unused for as long go back to the driver.

#pragma once

#include <span>
#include <vector>

#include "base/result.h"
#include "base/spares.h"
#include "vulkan/device.h"

namespace skua::vk {

struct DescriptorPool;

struct DescriptorSet {
  VkDescriptorSet handle = VK_NULL_HANDLE;
  DescriptorPool* pool = nullptr;
};

class DescriptorAllocator final : private SparePool {
 public:
  // `layout` was made from `bindings`, which may be empty, and stays the caller's. The allocator is
  // part of `owner`.
  DescriptorAllocator(const Device& device, Spares& spares, const RefCounted* owner,
                      VkDescriptorSetLayout layout,
                      std::span<const VkDescriptorSetLayoutBinding> bindings);
  // The GPU must have finished with every set.
  ~DescriptorAllocator();

  // The set may hold an earlier user's descriptors.
  Result<DescriptorSet> allocate();

  // The GPU must have finished with `set`. Never allocates.
  void free(DescriptorSet set) noexcept;

 private:
  using Pools = IntrusiveList<DescriptorPool>;

  Result<std::unique_ptr<DescriptorPool>> createPool(uint32_t setCount) const;
  bool sweep() noexcept override;

  Result<> allocateBatch(DescriptorPool& pool) const;  // Needs the lock.

  const Device& device_;
  const VkDescriptorSetLayout layout_;
  std::vector<VkDescriptorPoolSize> sizesPerSet_;
  uint32_t maxSetsPerPool_ = 0;
  uint64_t bytesPerSet_ = 0;

  Mutex mutex_{LockRank::Allocator};
  // These own the pools: those with every set in use, with some, and with none. Of the spare ones
  // the longest unused comes first.
  Pools full_;
  Pools open_;
  Pools spare_;
  uint32_t setCount_ = 0;
};

}  // namespace skua::vk

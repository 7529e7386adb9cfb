#include "vulkan/descriptors.h"

#include <algorithm>
#include <bit>

#include "base/undo.h"

namespace skua::vk {

namespace {

// Each pool doubles the number of sets, within these bounds.
constexpr uint32_t kMinSetsPerPool = 4;
constexpr uint32_t kMaxSetsPerPool = 1024;
constexpr uint32_t kMaxDescriptorsPerPool = 8192;

}  // namespace

DescriptorAllocator::DescriptorAllocator(const Device& device, VkDescriptorSetLayout layout,
                                         std::span<const VkDescriptorSetLayoutBinding> bindings)
    : device_(device), layout_(layout) {
  uint32_t descriptors = 0;
  for (const VkDescriptorSetLayoutBinding& binding : bindings) {
    if (binding.descriptorCount == 0) continue;
    auto size = std::find_if(sizesPerSet_.begin(), sizesPerSet_.end(), [&](const auto& known) {
      return known.type == binding.descriptorType;
    });
    if (size == sizesPerSet_.end()) size = sizesPerSet_.insert(size, {binding.descriptorType, 0});
    size->descriptorCount += binding.descriptorCount;
    descriptors += binding.descriptorCount;
  }
  maxSetsPerPool_ = std::clamp(kMaxDescriptorsPerPool / std::max(descriptors, 1U), kMinSetsPerPool,
                               kMaxSetsPerPool);
}

DescriptorAllocator::~DescriptorAllocator() {
  for (VkDescriptorPool pool : pools_) {
    device_.fn.DestroyDescriptorPool(device_.handle, pool, nullptr);
  }
}

Result<VkDescriptorSet> DescriptorAllocator::allocate() {
  uint32_t setCount = 0;
  {
    const Lock lock(mutex_);
    if (!freeSets_.empty()) {
      VkDescriptorSet set = freeSets_.back();
      freeSets_.pop_back();
      return set;
    }
    setCount = std::clamp(setCount_, kMinSetsPerPool, maxSetsPerPool_);
  }
  return allocateFromNewPool(setCount);
}

void DescriptorAllocator::free(VkDescriptorSet set) {
  const Lock lock(mutex_);
  freeSets_.push_back(set);
}

Result<VkDescriptorSet> DescriptorAllocator::allocateFromNewPool(uint32_t setCount) {
  std::vector<VkDescriptorPoolSize> sizes = sizesPerSet_;
  for (VkDescriptorPoolSize& size : sizes) size.descriptorCount *= setCount;
  // Older validation layers and drivers refuse a pool with no descriptors.
  if (sizes.empty()) sizes.push_back({VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1});
  const std::vector<VkDescriptorSetLayout> layouts(setCount, layout_);
  std::vector<VkDescriptorSet> sets(setCount);

  const VkDescriptorPoolCreateInfo poolInfo = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = setCount,
      .poolSizeCount = static_cast<uint32_t>(sizes.size()),
      .pPoolSizes = sizes.data()};
  VkDescriptorPool pool = VK_NULL_HANDLE;
  TRY(check(device_.fn.CreateDescriptorPool(device_.handle, &poolInfo, nullptr, &pool),
            "vkCreateDescriptorPool"));
  Undo destroyPool([&] { device_.fn.DestroyDescriptorPool(device_.handle, pool, nullptr); });

  const VkDescriptorSetAllocateInfo setInfo = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = pool,
      .descriptorSetCount = setCount,
      .pSetLayouts = layouts.data()};
  TRY(check(device_.fn.AllocateDescriptorSets(device_.handle, &setInfo, sets.data()),
            "vkAllocateDescriptorSets"));

  const Lock lock(mutex_);
  freeSets_.reserve(std::bit_ceil(setCount_ + setCount));
  pools_.push_back(pool);
  destroyPool.dismiss();
  setCount_ += setCount;
  freeSets_.insert(freeSets_.end(), sets.rbegin(), sets.rend() - 1);
  return sets.front();
}

}  // namespace skua::vk

#include "vulkan/descriptors.h"

#include <algorithm>

namespace skua::vk {

namespace {

// Each pool doubles the number of sets, within these bounds.
constexpr uint32_t kMinSetsPerPool = 4;
constexpr uint32_t kMaxSetsPerPool = 1024;
constexpr uint32_t kMaxDescriptorsPerPool = 8192;

constexpr uint64_t kBytesPerPool = 4096;
constexpr uint64_t kBytesPerSet = 256;
constexpr uint64_t kBytesPerDescriptor = 64;

}  // namespace

struct DescriptorPool : ListNode<DescriptorPool> {
  DescriptorPool(const Device& device, uint32_t setCount, uint64_t bytes)
      : device(device), setCount(setCount), bytes(bytes), freeSets(setCount) {}
  ~DescriptorPool() { device.fn.DestroyDescriptorPool(device.handle, handle, nullptr); }

  const Device& device;
  const uint32_t setCount;
  const uint64_t bytes;
  VkDescriptorPool handle = VK_NULL_HANDLE;
  std::vector<VkDescriptorSet> freeSets;  // Has room for all of them.
  SweepCount lastUse = 0;
};

DescriptorAllocator::DescriptorAllocator(const Device& device, Spares& spares,
                                         const RefCounted* owner, VkDescriptorSetLayout layout,
                                         std::span<const VkDescriptorSetLayoutBinding> bindings)
    : SparePool(spares, SpareKind::Descriptors, owner), device_(device), layout_(layout) {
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
  bytesPerSet_ = kBytesPerSet + kBytesPerDescriptor * descriptors;
}

DescriptorAllocator::~DescriptorAllocator() {
  while (const std::unique_ptr<DescriptorPool> pool{spare_.popFront()}) countOut(pool->bytes);
  full_.splice(open_);
  while (const DescriptorPool* pool = full_.popFront()) delete pool;
}

Result<DescriptorSet> DescriptorAllocator::allocate() {
  Lock lock(mutex_);
  if (open_.empty() && !spare_.empty()) {
    open_.pushBack(*spare_.popBack());
    countOut(open_.front()->bytes);
  }
  if (!open_.empty()) return takeFrom(*open_.front());

  const uint32_t setCount = std::clamp(setCount_, kMinSetsPerPool, maxSetsPerPool_);
  lock.unlock();
  TRY_ASSIGN(std::unique_ptr<DescriptorPool> pool, createPool(setCount));
  lock.lock();
  setCount_ += setCount;
  open_.pushBack(*pool);
  return takeFrom(*pool.release());
}

DescriptorSet DescriptorAllocator::takeFrom(DescriptorPool& pool) {
  const DescriptorSet set = {pool.freeSets.back(), &pool};
  pool.freeSets.pop_back();
  if (pool.freeSets.empty()) {
    pool.unlink();
    full_.pushBack(pool);
  }
  return set;
}

void DescriptorAllocator::free(DescriptorSet set) noexcept {
  DescriptorPool& pool = *set.pool;
  Lock lock(mutex_);
  pool.freeSets.push_back(set.handle);
  if (pool.freeSets.size() == 1) {
    pool.unlink();
    open_.pushBack(pool);
  }
  if (pool.freeSets.size() < pool.setCount) return;

  pool.unlink();
  if (hasRoomFor(pool.bytes)) {
    countIn(pool.bytes);
    pool.lastUse = sweepCount();
    spare_.pushBack(pool);
    lock.unlock();
    requestSweep();
  } else {
    setCount_ -= pool.setCount;
    lock.unlock();
    delete &pool;
  }
}

bool DescriptorAllocator::sweep() noexcept {
  Lock lock(mutex_);
  while (!spare_.empty() && isStale(spare_.front()->lastUse)) {
    const DescriptorPool* pool = spare_.popFront();
    countOut(pool->bytes);
    setCount_ -= pool->setCount;
    lock.unlock();
    delete pool;
    lock.lock();
  }
  return !spare_.empty();
}

Result<std::unique_ptr<DescriptorPool>> DescriptorAllocator::createPool(uint32_t setCount) const {
  std::vector<VkDescriptorPoolSize> sizes = sizesPerSet_;
  for (VkDescriptorPoolSize& size : sizes) size.descriptorCount *= setCount;
  // Older validation layers and drivers refuse a pool with no descriptors.
  if (sizes.empty()) sizes.push_back({VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1});
  const std::vector<VkDescriptorSetLayout> layouts(setCount, layout_);
  auto pool =
      std::make_unique<DescriptorPool>(device_, setCount, kBytesPerPool + bytesPerSet_ * setCount);

  const VkDescriptorPoolCreateInfo poolInfo = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = setCount,
      .poolSizeCount = static_cast<uint32_t>(sizes.size()),
      .pPoolSizes = sizes.data()};
  VkDescriptorPool handle = VK_NULL_HANDLE;
  TRY(check(device_.fn.CreateDescriptorPool(device_.handle, &poolInfo, nullptr, &handle),
            "vkCreateDescriptorPool"));
  pool->handle = handle;

  const VkDescriptorSetAllocateInfo setInfo = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = handle,
      .descriptorSetCount = setCount,
      .pSetLayouts = layouts.data()};
  TRY(check(device_.fn.AllocateDescriptorSets(device_.handle, &setInfo, pool->freeSets.data()),
            "vkAllocateDescriptorSets"));
  std::reverse(pool->freeSets.begin(), pool->freeSets.end());  // They are taken from the back.
  return pool;
}

}  // namespace skua::vk

#include "vulkan/descriptors.h"

#include <algorithm>

namespace skua::vk {

namespace {

// Each pool doubles the number of sets, within these bounds. A set with large binding arrays has a
// pool to itself.
constexpr uint32_t kMinSetsPerPool = 4;
constexpr uint32_t kMaxSetsPerPool = 256;
constexpr uint32_t kMaxDescriptorsPerPool = 8192;

constexpr uint32_t kSetsPerBatch = 32;

constexpr uint64_t kBytesPerPool = 4096;
constexpr uint64_t kBytesPerSet = 256;
constexpr uint64_t kBytesPerDescriptor = 64;

}  // namespace

struct DescriptorPool : ListNode<DescriptorPool> {
  DescriptorPool(const Device& device, uint32_t setCount, uint64_t bytes)
      : device(device), setCount(setCount), bytes(bytes) {
    freeSets.reserve(setCount);
  }
  ~DescriptorPool() { device.fn.DestroyDescriptorPool(device.handle, handle, nullptr); }

  const Device& device;
  const uint32_t setCount;
  const uint64_t bytes;
  VkDescriptorPool handle = VK_NULL_HANDLE;
  uint32_t usedCount = 0;
  std::vector<VkDescriptorSet> freeSets;  // Allocated, and not in use. It has room for all.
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
  maxSetsPerPool_ =
      std::clamp(kMaxDescriptorsPerPool / std::max(descriptors, 1U), 1U, kMaxSetsPerPool);
  bytesPerSet_ = kBytesPerSet + kBytesPerDescriptor * descriptors;
}

DescriptorAllocator::~DescriptorAllocator() {
  while (const std::unique_ptr<DescriptorPool> pool{spare_.popFront()}) countOut(pool->bytes);
  full_.splice(open_);
  while (const DescriptorPool* pool = full_.popFront()) delete pool;
}

Result<DescriptorSet> DescriptorAllocator::allocate() {
  Lock lock(mutex_);
  DescriptorPool* made = nullptr;  // It is used first, or else no sweep would ever find it spare.
  if (open_.empty() && !spare_.empty()) {
    open_.pushBack(*spare_.popBack());
    countOut(open_.front()->bytes);
  } else if (open_.empty()) {
    const uint32_t setCount = std::min(std::max(setCount_, kMinSetsPerPool), maxSetsPerPool_);
    lock.unlock();
    TRY_ASSIGN(std::unique_ptr<DescriptorPool> pool, createPool(setCount));
    lock.lock();
    setCount_ += setCount;
    made = pool.release();
    open_.pushBack(*made);
  }

  DescriptorPool& pool = made ? *made : *open_.front();
  if (pool.freeSets.empty()) TRY(allocateBatch(pool));
  const DescriptorSet set = {pool.freeSets.back(), &pool};
  pool.freeSets.pop_back();
  pool.lastUse = sweepCount();
  if (++pool.usedCount == pool.setCount) {
    pool.unlink();
    full_.pushBack(pool);
  }
  return set;
}

// All sets of a pool are alike, so Vulkan guarantees that those which were freed can be had again.
Result<> DescriptorAllocator::allocateBatch(DescriptorPool& pool) const {
  std::array<VkDescriptorSetLayout, kSetsPerBatch> layouts;
  layouts.fill(layout_);
  std::array<VkDescriptorSet, kSetsPerBatch> sets;
  const VkDescriptorSetAllocateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = pool.handle,
      .descriptorSetCount = std::min(kSetsPerBatch, pool.setCount - pool.usedCount),
      .pSetLayouts = layouts.data()};
  TRY(check(device_.fn.AllocateDescriptorSets(device_.handle, &info, sets.data()),
            "vkAllocateDescriptorSets"));
  pool.freeSets.assign(sets.rend() - info.descriptorSetCount, sets.rend());
  return {};
}

void DescriptorAllocator::free(DescriptorSet set) noexcept {
  std::unique_ptr<DescriptorPool> unwanted;  // Destroyed after the lock is given up.
  DescriptorPool& pool = *set.pool;
  Lock lock(mutex_);
  pool.freeSets.push_back(set.handle);
  pool.lastUse = sweepCount();
  if (pool.usedCount-- == pool.setCount) {
    pool.unlink();
    open_.pushBack(pool);
  }
  if (pool.usedCount == 0) {
    pool.unlink();
    if (hasRoomFor(pool.bytes)) {
      countIn(pool.bytes);
      spare_.pushBack(pool);
    } else {
      setCount_ -= pool.setCount;
      unwanted.reset(&pool);
    }
  }
  lock.unlock();
  requestSweep();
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

  // Some drivers have memory for each set, which a few survivors in a pool must not keep.
  bool isAnyLeft = !spare_.empty();
  if (isClosed(EntryKind::Teardown)) return isAnyLeft;  // The sets would stay allocated.
  for (DescriptorPool* pool = open_.front(); pool; pool = open_.after(*pool)) {
    if (!pool->freeSets.empty() && isStale(pool->lastUse)) {
      device_.fn.FreeDescriptorSets(device_.handle, pool->handle,
                                    static_cast<uint32_t>(pool->freeSets.size()),
                                    pool->freeSets.data());
      pool->freeSets.clear();
    }
    isAnyLeft |= !pool->freeSets.empty();
  }
  return isAnyLeft;
}

Result<std::unique_ptr<DescriptorPool>> DescriptorAllocator::createPool(uint32_t setCount) const {
  std::vector<VkDescriptorPoolSize> sizes = sizesPerSet_;
  for (VkDescriptorPoolSize& size : sizes) size.descriptorCount *= setCount;
  // Older validation layers and drivers refuse a pool with no descriptors.
  if (sizes.empty()) sizes.push_back({VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1});
  auto pool =
      std::make_unique<DescriptorPool>(device_, setCount, kBytesPerPool + bytesPerSet_ * setCount);

  const VkDescriptorPoolCreateInfo poolInfo = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .flags = VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT,
      .maxSets = setCount,
      .poolSizeCount = static_cast<uint32_t>(sizes.size()),
      .pPoolSizes = sizes.data()};
  VkDescriptorPool handle = VK_NULL_HANDLE;
  TRY(check(device_.fn.CreateDescriptorPool(device_.handle, &poolInfo, nullptr, &handle),
            "vkCreateDescriptorPool"));
  pool->handle = handle;
  return pool;
}

}  // namespace skua::vk

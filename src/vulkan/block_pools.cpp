#include "vulkan/block_pools.h"

#include <algorithm>
#include <bit>

#include "base/math.h"
#include "base/undo.h"
#include "vulkan/churn.h"
#include "vulkan/create_infos.h"

namespace skua::vk {

namespace {

// A pool's blocks double in size between these two. A request for more than half of the largest
// gets a block of its own.
constexpr uint64_t kMinBlockSize = 4 << 20;
constexpr uint64_t kMaxBlockSize = 32 << 20;

// Empty blocks are kept for a program that churns only up to this fraction of their heap.
constexpr uint64_t kKeptShareOfHeap = 4;

uint32_t toUnits(uint64_t bytes) {
  return static_cast<uint32_t>((bytes + kRangeUnit - 1) / kRangeUnit);
}

bool getsDedicated(const RangeRequest& request) {
  return request.wantsDedicated || request.size > kMaxBlockSize / 2;
}

size_t poolIndexOf(uint32_t type, BlockContents contents) {
  return kBlockContentsCount * type + static_cast<size_t>(contents);
}

}  // namespace

// A block moves between lists by splicing, so its address never changes.
struct BlockPools::Pool {
  Tlsf ranges;
  std::list<MemoryBlock> inUse;
  // Empty blocks, the most recently used first.
  std::list<MemoryBlock> emptyShared;
  std::list<MemoryBlock> emptyDedicated;
  uint64_t sharedBytes = 0;  // In blocks that are not dedicated.
  ChurnDetector churn;

  std::list<MemoryBlock>& emptyListOf(const MemoryBlock& block) {
    return block.isDedicated ? emptyDedicated : emptyShared;
  }
};

struct BlockPools::NewBlock {
  uint64_t size;
  bool isAskedAgain = false;  // The program has given up a block like it lately.
};

BlockPools::BlockPools(const Device& device, DriverMemory& driverMemory, Spares& spares,
                       bool mapsImages)
    : SparePool(spares, SpareKind::Blocks),
      device_(device),
      driverMemory_(driverMemory),
      mapsImages_(mapsImages) {}

BlockPools::~BlockPools() {
  for (const std::unique_ptr<Pool>& pool : pools_) {
    if (!pool) continue;
    for (const auto* blocks : {&pool->inUse, &pool->emptyShared, &pool->emptyDedicated}) {
      for (const MemoryBlock& block : *blocks) returnMemory(block);
    }
  }
}

void BlockPools::setFrugal(bool isFrugal) {
  Lock lock(mutex_);
  if (std::exchange(isFrugal_, isFrugal) != isFrugal) {
    lock.unlock();
    trim();
  }
}

uint64_t BlockPools::allocatedBytes() const {
  const Lock lock(mutex_);
  return allocatedBytes_;
}

// ---- Allocating ----

Result<Allocation> BlockPools::allocate(const RangeRequest& request) {
  Lock lock(mutex_);
  Pool& pool = poolFor(request.type, request.contents);
  const Allocation found =
      getsDedicated(request) ? reuseDedicated(pool, request) : allocateShared(pool, request);
  if (found.block) return found;
  const NewBlock plan = planBlock(pool, request);
  lock.unlock();

  Result<Allocation> result = allocateFromNewBlock(request, plan);
  if (!isOutOfMemory(result)) return result;
  returnEmptyBlocks();
  const uint64_t leastSize =
      getsDedicated(request) ? request.size : roundUp(request.size, kRangeUnit);
  return allocateFromNewBlock(request, {leastSize});
}

BlockPools::Pool& BlockPools::poolFor(uint32_t type, BlockContents contents) {
  std::unique_ptr<Pool>& pool = pools_[poolIndexOf(type, contents)];
  if (!pool) pool = std::make_unique<Pool>();
  return *pool;
}

Allocation BlockPools::allocateShared(Pool& pool, const RangeRequest& request) {
  const auto range = pool.ranges.allocate(toUnits(request.size), toUnits(request.alignment));
  if (!range) return {};
  auto* block = static_cast<MemoryBlock*>(range->region);
  if (block->isEmpty) reuse(pool, *block);
  allocatedBytes_ += request.size;
  return {block, range->offset * kRangeUnit, request.size, range->id};
}

Allocation BlockPools::reuseDedicated(Pool& pool, const RangeRequest& request) {
  if (request.mustBeTied || isFrugal_) return {};
  MemoryBlock* best = nullptr;
  for (MemoryBlock& block : pool.emptyDedicated) {
    if (block.isTied || !ChurnDetector::suits(block.usableSize, request.size)) continue;
    if (!best || block.usableSize < best->usableSize) best = &block;
    if (best->usableSize == request.size) break;
  }
  if (!best) return {};
  reuse(pool, *best);
  allocatedBytes_ += request.size;
  return {.block = best, .size = request.size};
}

// To use an empty block again is to churn, unless the block is the reserve.
void BlockPools::reuse(Pool& pool, MemoryBlock& block) {
  const bool isReserve = !block.isDedicated && !block.isKept() && pool.emptyShared.size() == 1;
  if (block.isSpare()) countOut(block.size);
  pool.inUse.splice(pool.inUse.begin(), pool.emptyListOf(block), block.position);
  block.isEmpty = false;
  block.keepIfEmptyBy = isReserve ? 0 : deadlineAfter(ChurnDetector::kLately);
}

BlockPools::NewBlock BlockPools::planBlock(const Pool& pool, const RangeRequest& request) const {
  if (!getsDedicated(request)) {
    return {std::clamp(std::bit_ceil(std::max(pool.sharedBytes, 2 * request.size)), kMinBlockSize,
                       kMaxBlockSize),
            pool.churn.hasGivenUpShared()};
  }
  if (request.mustBeTied || isFrugal_ || !pool.churn.hasGivenUpLike(request.size)) {
    return {request.size};
  }
  const uint64_t most = std::max(request.size, device_.physical.limits.maxBufferSize);
  return {std::min(pool.churn.sizeToKeep(request.size), most), true};
}

// A driver may do better for an image that is tied to its block, but such a block is of no use to
// the next image. So a block that is likely to be kept is not tied.
Result<Allocation> BlockPools::allocateFromNewBlock(const RangeRequest& request, NewBlock plan) {
  std::list<MemoryBlock> fresh;
  MemoryBlock& block = fresh.emplace_back(
      MemoryBlock{.usableSize = plan.size,
                  .type = request.type,
                  .contents = request.contents,
                  .isDedicated = getsDedicated(request),
                  .isTied = request.image && getsDedicated(request) && !plan.isAskedAgain});
  block.position = fresh.begin();
  Undo undo([&] { returnMemory(block); });
  TRY(obtainMemory(block, request.image));
  block.keepIfEmptyBy = plan.isAskedAgain ? deadlineAfter(ChurnDetector::kLately) : 0;

  Allocation allocation = {.block = &block, .size = request.size};
  const Lock lock(mutex_);
  Pool& pool = poolFor(block.type, block.contents);
  if (!block.isDedicated) {
    allocation.id = pool.ranges.addRegion(&block, toUnits(plan.size), toUnits(request.size)).id;
    pool.sharedBytes += block.size;
  }
  pool.inUse.splice(pool.inUse.begin(), fresh);
  allocatedBytes_ += request.size;
  undo.dismiss();
  return allocation;
}

// On failure, leaves in `block` whatever `returnMemory` must undo.
Result<> BlockPools::obtainMemory(MemoryBlock& block, VkImage image) {
  const DeviceFunctions& fn = device_.fn;
  const bool isAddressed = block.contents == BlockContents::AddressedBuffers;
  block.size = block.usableSize;
  if (!image) {
    const VkBufferCreateInfo info =
        isAddressed ? addressedBufferInfo(block.usableSize) : bufferInfo(block.usableSize);
    VkBuffer buffer = VK_NULL_HANDLE;
    TRY(check(fn.CreateBuffer(device_.handle, &info, nullptr, &buffer), "vkCreateBuffer"));
    block.buffer = buffer;
    VkMemoryRequirements needs;
    fn.GetBufferMemoryRequirements(device_.handle, buffer, &needs);
    block.size = roundUp(needs.size, kRangeUnit);
  }

  const VkMemoryDedicatedAllocateInfo dedicated = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .image = image};
  const VkMemoryAllocateFlagsInfo addressed = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
      .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                               .allocationSize = block.size,
                               .memoryTypeIndex = block.type};
  if (block.isTied) info.pNext = &dedicated;
  if (isAddressed) info.pNext = &addressed;
  TRY_ASSIGN(block.memory, driverMemory_.allocate(info, block.size));

  if (!image) {
    TRY(check(fn.BindBufferMemory(device_.handle, block.buffer, block.memory, 0),
              "vkBindBufferMemory"));
  }
  const VkMemoryType& type = device_.physical.memory.memoryTypes[block.type];
  if ((type.propertyFlags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) && (!image || mapsImages_)) {
    void* mapped = nullptr;
    TRY(check(fn.MapMemory(device_.handle, block.memory, 0, VK_WHOLE_SIZE, 0, &mapped),
              "vkMapMemory"));
    block.mapped = static_cast<std::byte*>(mapped);
  }
  return {};
}

// ---- Freeing ----

void BlockPools::returnMemory(const MemoryBlock& block) {
  if (block.buffer) device_.fn.DestroyBuffer(device_.handle, block.buffer, nullptr);
  if (block.memory) driverMemory_.free(block.memory, block.type, block.size);
}

bool BlockPools::free(const Allocation& allocation) {
  MemoryBlock* block = allocation.block;
  if (!block) return false;

  Lock lock(mutex_);
  Pool& pool = *pools_[poolIndexOf(block->type, block->contents)];
  SKUA_CHECK(!block->isEmpty && allocatedBytes_ >= allocation.size);
  allocatedBytes_ -= allocation.size;
  if (block->isDedicated) {
    pool.churn.noteGivenUp(allocation.size);
  } else if (const std::optional<Tlsf::Id> whole = pool.ranges.free(allocation.id)) {
    block->wholeRange = *whole;
  } else {
    return false;
  }

  block->isEmpty = true;
  block->lastUse = sweepCount();
  if (block->isKept() && !mayKeep(*block)) block->keepIfEmptyBy = 0;
  std::list<MemoryBlock>& empty = pool.emptyListOf(*block);
  empty.splice(empty.begin(), pool.inUse, block->position);
  if (!block->isSpare()) return true;

  countIn(block->size);
  const bool hasExcess = !block->isKept() && (empty.size() > 1 || !hasRoomFor(0));
  lock.unlock();
  requestSweep();
  return hasExcess;
}

bool BlockPools::mayKeep(const MemoryBlock& block) const {
  const VkPhysicalDeviceMemoryProperties& memory = device_.physical.memory;
  const uint64_t heapSize = memory.memoryHeaps[memory.memoryTypes[block.type].heapIndex].size;
  return !isFrugal_ && now() <= block.keepIfEmptyBy &&
         spareBytes() + block.size <= heapSize / kKeptShareOfHeap;
}

bool BlockPools::releaseEmptyBlocks(bool leaveSpare) {
  const Lock returning(returnMutex_);
  std::list<MemoryBlock> unwanted;
  bool isAnyLeft = false;
  {
    const Lock lock(mutex_);
    for (const std::unique_ptr<Pool>& pool : pools_) {
      if (!pool) continue;
      takeUnwanted(*pool, pool->emptyDedicated, leaveSpare, unwanted);
      takeUnwanted(*pool, pool->emptyShared, leaveSpare, unwanted);
      isAnyLeft |= !pool->emptyDedicated.empty() || !pool->emptyShared.empty();
    }
  }
  for (const MemoryBlock& block : unwanted) returnMemory(block);
  return isAnyLeft;
}

// The oldest go first, so that the newest may be left as the reserve.
void BlockPools::takeUnwanted(Pool& pool, std::list<MemoryBlock>& empty, bool leaveSpare,
                              std::list<MemoryBlock>& unwanted) {
  for (auto after = empty.end(); after != empty.begin();) {
    const MemoryBlock& block = *std::prev(after);
    const bool isFresh = !isStale(block.lastUse);
    const bool isReserve = !block.isDedicated && &block == &empty.front() && hasRoomFor(0);
    if (leaveSpare && isFresh && (isReserve || (block.isKept() && !isFrugal_))) {
      --after;
      continue;
    }
    if (block.isSpare()) countOut(block.size);
    if (!block.isDedicated) {
      pool.ranges.removeRegion(block.wholeRange);
      pool.sharedBytes -= block.size;
      if (isFresh) pool.churn.noteGivenUpShared();
    }
    unwanted.splice(unwanted.end(), empty, block.position);
  }
}

}  // namespace skua::vk

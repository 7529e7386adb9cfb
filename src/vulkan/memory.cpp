#include "vulkan/memory.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <list>

#include "base/math.h"
#include "base/undo.h"
#include "vulkan/churn.h"
#include "vulkan/create_infos.h"

namespace skua::vk {

namespace {

// Every range starts and ends on a multiple of this: Vulkan lets no buffer offset alignment, and no
// non-coherent atom, be larger.
constexpr uint64_t kUnit = 256;

// A pool's blocks double in size between these two. A request for more than half of the largest
// gets a block of its own.
constexpr uint64_t kMinBlockSize = 4 << 20;
constexpr uint64_t kMaxBlockSize = 32 << 20;

// Below this size, a driver's mere preference for a dedicated block is not worth the allocation.
constexpr uint64_t kMinPreferredDedicatedSize = 4 << 20;

// Empty blocks are kept for a program that churns only up to this fraction of their heap.
constexpr uint64_t kKeptShareOfHeap = 4;

constexpr int kFillByte = 0xA5;

// The whole atoms that hold part of an allocation.
VkMappedMemoryRange atomsOf(VkDeviceMemory memory, uint64_t offset, uint64_t size) {
  const uint64_t start = offset / kUnit * kUnit;
  return {.sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
          .memory = memory,
          .offset = start,
          .size = roundUp(offset + size, kUnit) - start};
}

bool isOutOfMemory(const Result<Allocation>& result) {
  return !result && result.error().kind() == ErrorKind::OutOfMemory;
}

Error tooLargeForBuffer(uint64_t size) {
  return makeError(ErrorKind::OutOfMemory,
                   "{} bytes are more than the driver can put in one buffer", size);
}

uint32_t toUnits(uint64_t bytes) { return static_cast<uint32_t>((bytes + kUnit - 1) / kUnit); }

VkMemoryRequirements needsOf(const Device& device, const VkBufferCreateInfo& info) {
  const VkDeviceBufferMemoryRequirements query = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_BUFFER_MEMORY_REQUIREMENTS, .pCreateInfo = &info};
  VkMemoryRequirements2 needs = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
  device.fn.GetDeviceBufferMemoryRequirements(device.handle, &query, &needs);
  return needs.memoryRequirements;
}

VkBufferCreateInfo addressedBufferInfo(uint64_t size) {
  VkBufferCreateInfo info = bufferInfo(size);
  info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  return info;
}

}  // namespace

struct MemoryBlock {
  VkDeviceMemory memory = VK_NULL_HANDLE;
  VkBuffer buffer = VK_NULL_HANDLE;  // Covers the block, unless that holds images.
  std::byte* mapped = nullptr;
  uint64_t size = 0;        // What the driver was asked for.
  uint64_t usableSize = 0;  // What `buffer` covers of that.
  uint32_t type = 0;
  uint32_t pool = 0;
  bool isDedicated = false;  // Holds one allocation, and is unknown to the pool's TLSF.
  bool isTied = false;       // The driver allows only one particular image in it.

  // Guarded by the allocator's lock.
  std::list<MemoryBlock>::iterator position;
  bool isEmpty = false;
  Tlsf::Id wholeRange = nullptr;  // These two are set when it becomes empty.
  SweepCount lastUse = 0;
  // While the block is in use: it will be kept if it is empty again by this time. While it is
  // empty: non-zero if it is kept.
  Nanoseconds keepIfEmptyBy = 0;

  bool isKept() const { return isEmpty && keepIfEmptyBy != 0; }
  bool isSpare() const { return isEmpty && (!isDedicated || isKept()); }
};

// The blocks of one memory type that have one kind of Contents.
// A block moves between lists by splicing, so its address never changes.
struct MemoryAllocator::Pool {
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

struct MemoryAllocator::Request {
  uint64_t size;
  uint64_t alignment;
  MemoryUse use;
  uint32_t type;
  uint32_t fallbackTypes;  // Those that it may take if the heap of `type` is full.
  VkImage image = VK_NULL_HANDLE;
  bool wantsDedicated = false;
  bool mustBeTied = false;
  bool isAddressed = false;

  bool isDedicated() const { return wantsDedicated || size > kMaxBlockSize / 2; }
  uint32_t pool() const {
    const Contents ofBuffer = isAddressed ? AddressedBuffers : Buffers;
    return kKindsOfContents * type + (image ? Images : ofBuffer);
  }
};

struct MemoryAllocator::NewBlock {
  uint64_t size;
  bool isAskedAgain = false;  // The program has given up a block like it lately.
};

MemoryAllocator::MemoryAllocator(const Device& device, Spares& spares, bool fillNewMemory)
    : SparePool(spares, SpareKind::Blocks), device_(device), fillNewMemory_(fillNewMemory) {
  // The alignment and the types are the same for all buffers of one usage.
  const VkMemoryRequirements needs = needsOf(device, bufferInfo(kUnit));
  bufferAlignment_ = std::max<uint64_t>(needs.alignment, device.physical.robustAccessAlignment);
  allowedBufferTypes_ = needs.memoryTypeBits;
  for (MemoryUse use : kBufferUses) {
    bufferTypes_[static_cast<size_t>(use)] =
        chooseType(device.physical.memory, allowedBufferTypes_, use);
  }
}

MemoryAllocator::~MemoryAllocator() {
  for (const std::unique_ptr<Pool>& pool : pools_) {
    if (!pool) continue;
    for (const auto* blocks : {&pool->inUse, &pool->emptyShared, &pool->emptyDedicated}) {
      for (const MemoryBlock& block : *blocks) returnMemory(block);
    }
  }
}

Result<BufferRange> MemoryAllocator::createBuffer(uint64_t size, MemoryUse use, Sharing sharing,
                                                  Heaps heaps) {
  if (size > device_.physical.limits.maxBufferSize) return tooLargeForBuffer(size);
  size = std::max<uint64_t>(size, 1);
  SKUA_CHECK(use != MemoryUse::Transient);
  Request request = {.alignment = kUnit,
                     .use = use,
                     .type = bufferTypes_[static_cast<size_t>(use)],
                     .fallbackTypes = heaps == Heaps::Any ? allowedBufferTypes_ : 0};

  BufferRange range;
  if (sharing == Sharing::OwnBuffer) {
    request.size = roundUp(size, bufferAlignment_);
    TRY_ASSIGN(range, createOwnBuffer(request));
  } else {
    range.size = request.size = roundUp(size, uint64_t{device_.physical.robustAccessAlignment});
    TRY_ASSIGN(range.allocation, allocate(request));
    range.buffer = range.allocation.block->buffer;
    range.offset = range.allocation.offset;
  }
  // Offsets within a WebGPU buffer are validated as if it began at zero, and a shader can reach all
  // of the padding.
  SKUA_CHECK(range.offset % kUnit == 0 && range.size % 4 == 0);
  SKUA_CHECK(size <= range.size && range.size <= range.allocation.size);

  const VkMemoryPropertyFlags flags =
      device_.physical.memory.memoryTypes[range.allocation.block->type].propertyFlags;
  range.coherent = flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  range.cached = flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  range.isBorrowed = use == MemoryUse::BulkUpload && (flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  if (range.isBorrowed) borrowedBytes_ += range.size;
  std::byte* mapped = range.allocation.block->mapped;
  if (mapped && (range.coherent || use != MemoryUse::Device)) {
    range.mapped = mapped + range.allocation.offset;
  }
  return range;
}

Result<AddressedRange> MemoryAllocator::createAddressedBuffer(uint64_t size) {
  if (size > device_.physical.limits.maxBufferSize) return tooLargeForBuffer(size);
  const uint32_t types = needsOf(device_, addressedBufferInfo(kUnit)).memoryTypeBits;
  TRY_ASSIGN(const Allocation allocation,
             allocate({.size = size,
                       .alignment = kUnit,
                       .use = MemoryUse::Device,
                       .type = chooseType(device_.physical.memory, types, MemoryUse::Device),
                       .fallbackTypes = types,
                       .isAddressed = true}));
  const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                          .buffer = allocation.block->buffer};
  return AddressedRange{
      {.buffer = info.buffer, .offset = allocation.offset, .size = size, .allocation = allocation},
      device_.fn.GetBufferDeviceAddress(device_.handle, &info) + allocation.offset};
}

Result<BufferRange> MemoryAllocator::createOwnBuffer(Request request) {
  const VkBufferCreateInfo info = bufferInfo(request.size);
  VkBuffer buffer = VK_NULL_HANDLE;
  TRY(check(device_.fn.CreateBuffer(device_.handle, &info, nullptr, &buffer), "vkCreateBuffer"));
  BufferRange range = {.buffer = buffer, .size = request.size, .ownsBuffer = true};
  Undo undo([&] { free(range); });

  VkMemoryRequirements needs;
  device_.fn.GetBufferMemoryRequirements(device_.handle, buffer, &needs);
  request.size = needs.size;
  request.alignment = needs.alignment;
  TRY_ASSIGN(range.allocation, allocate(request));
  TRY(check(device_.fn.BindBufferMemory(device_.handle, buffer, range.allocation.block->memory,
                                        range.allocation.offset),
            "vkBindBufferMemory"));
  undo.dismiss();
  return range;
}

Result<Image> MemoryAllocator::createImage(const VkImageCreateInfo& info, Heaps heaps) {
  TRY(checkImageSupport(device_, info));
  VkImage handle = VK_NULL_HANDLE;
  TRY(check(device_.fn.CreateImage(device_.handle, &info, nullptr, &handle), "vkCreateImage"));
  Image image = {.image = handle};
  Undo undo([&] { free(image); });

  const VkImageMemoryRequirementsInfo2 query = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2, .image = handle};
  VkMemoryDedicatedRequirements dedicated = {VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
  VkMemoryRequirements2 answer = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, &dedicated};
  device_.fn.GetImageMemoryRequirements2(device_.handle, &query, &answer);
  const VkMemoryRequirements& needs = answer.memoryRequirements;
  const bool hasBlocksToSpare =
      blockCount_ < device_.physical.properties.limits.maxMemoryAllocationCount / 2;
  const bool isTransient = info.usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
  const MemoryUse use = isTransient ? MemoryUse::Transient : MemoryUse::Device;
  // A driver commits lazily allocated memory by whole blocks, and never takes that back.
  const bool mustBeTied =
      dedicated.requiresDedicatedAllocation || (isTransient && hasBlocksToSpare) ||
      (device_.workarounds.separate2DImages && info.imageType == VK_IMAGE_TYPE_2D);
  const Request request = {
      .size = needs.size,
      .alignment = needs.alignment,
      .use = use,
      .type = chooseType(device_.physical.memory, needs.memoryTypeBits, use),
      .fallbackTypes = heaps == Heaps::Any ? needs.memoryTypeBits : 0,
      .image = handle,
      .wantsDedicated =
          mustBeTied || (dedicated.prefersDedicatedAllocation &&
                         needs.size >= kMinPreferredDedicatedSize && hasBlocksToSpare),
      .mustBeTied = mustBeTied};
  TRY_ASSIGN(image.allocation, allocate(request));
  TRY(check(device_.fn.BindImageMemory(device_.handle, handle, image.allocation.block->memory,
                                       image.allocation.offset),
            "vkBindImageMemory"));
  undo.dismiss();
  return image;
}

bool MemoryAllocator::free(const BufferRange& range) {
  // What the CPU has left in its cache could otherwise land on the next owner's data.
  if (range.mapped && !range.coherent) flushQuietly(range.allocation);
  if (range.ownsBuffer) device_.fn.DestroyBuffer(device_.handle, range.buffer, nullptr);
  const bool isWorthTrimming = release(range.allocation);
  if (range.isBorrowed) borrowedBytes_ -= range.size;
  return isWorthTrimming;
}

bool MemoryAllocator::free(const Image& image) {
  device_.fn.DestroyImage(device_.handle, image.image, nullptr);
  return release(image.allocation);
}

void MemoryAllocator::trim() { releaseEmptyBlocks(true); }

void MemoryAllocator::setFrugal(bool isFrugal) {
  Lock lock(mutex_);
  if (std::exchange(isFrugal_, isFrugal) != isFrugal) {
    lock.unlock();
    trim();
  }
}

MemoryStatistics MemoryAllocator::statistics() const {
  MemoryStatistics statistics;
  {
    const Lock lock(mutex_);
    statistics.allocatedBytes = allocatedBytes_;
  }
  for (const std::atomic<uint64_t>& usage : heapUsage_) statistics.reservedBytes += usage.load();

  const PhysicalDevice& physical = device_.physical;
  const uint32_t heap =
      physical.memory.memoryTypes[bufferTypes_[static_cast<size_t>(MemoryUse::Device)]].heapIndex;
  statistics.budgetBytes = physical.memory.memoryHeaps[heap].size;
  statistics.driverUsageBytes = heapUsage_[heap].load();
  if (physical.capabilities.memoryBudget) {
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 answer = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &budget};
    device_.instance->fn.GetPhysicalDeviceMemoryProperties2(physical.handle, &answer);
    statistics.budgetBytes = budget.heapBudget[heap];
    statistics.driverUsageBytes = budget.heapUsage[heap];
  }
  return statistics;
}

// If no heap has room, the error is that of the best.
Result<Allocation> MemoryAllocator::allocate(Request request) {
  const VkPhysicalDeviceMemoryProperties& memory = device_.physical.memory;
  Result<Allocation> best = allocateOfType(request);
  if (!isOutOfMemory(best)) return best;
  for (uint32_t left = typesInOtherHeaps(memory, request.fallbackTypes, request.use, request.type);
       left != 0; left = typesInOtherHeaps(memory, left, request.use, request.type)) {
    request.type = chooseType(memory, left, request.use);
    Result<Allocation> other = allocateOfType(request);
    if (other) other->isSpilled = !isForMapping(request.use);
    if (!isOutOfMemory(other)) return other;
  }
  return best;
}

Result<Allocation> MemoryAllocator::allocateOfType(const Request& request) {
  Allocation allocation;
  NewBlock plan{};
  {
    const Lock lock(mutex_);
    Pool& pool = poolAt(request.pool());
    allocation =
        request.isDedicated() ? reuseDedicated(pool, request) : allocateShared(pool, request);
    if (!allocation.block) plan = planBlock(pool, request);
  }

  if (!allocation.block) {
    Result<Allocation> result = allocateFromNewBlock(request, plan);
    if (isOutOfMemory(result)) {
      releaseEmptyBlocks(false);
      result = allocateFromNewBlock(
          request, {request.isDedicated() ? request.size : roundUp(request.size, kUnit)});
    }
    TRY_ASSIGN(allocation, std::move(result));
  }

  if (fillNewMemory_ && allocation.block->mapped) {
    std::memset(allocation.block->mapped + allocation.offset, kFillByte, allocation.size);
    if (!(device_.physical.memory.memoryTypes[request.type].propertyFlags &
          VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)) {
      flushQuietly(allocation);
    }
  }
  return allocation;
}

MemoryAllocator::Pool& MemoryAllocator::poolAt(uint32_t index) {
  if (!pools_[index]) pools_[index] = std::make_unique<Pool>();
  return *pools_[index];
}

Allocation MemoryAllocator::allocateShared(Pool& pool, const Request& request) {
  const auto range = pool.ranges.allocate(toUnits(request.size), toUnits(request.alignment));
  if (!range) return {};
  auto* block = static_cast<MemoryBlock*>(range->region);
  if (block->isEmpty) reuse(pool, *block);
  allocatedBytes_ += request.size;
  return {block, range->offset * kUnit, request.size, range->id};
}

Allocation MemoryAllocator::reuseDedicated(Pool& pool, const Request& request) {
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
void MemoryAllocator::reuse(Pool& pool, MemoryBlock& block) {
  const bool isReserve = !block.isDedicated && !block.isKept() && pool.emptyShared.size() == 1;
  if (block.isSpare()) countOut(block.size);
  pool.inUse.splice(pool.inUse.begin(), pool.emptyListOf(block), block.position);
  block.isEmpty = false;
  block.keepIfEmptyBy = isReserve ? 0 : deadlineAfter(ChurnDetector::kLately);
}

MemoryAllocator::NewBlock MemoryAllocator::planBlock(const Pool& pool,
                                                     const Request& request) const {
  if (!request.isDedicated()) {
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
Result<Allocation> MemoryAllocator::allocateFromNewBlock(const Request& request, NewBlock plan) {
  std::list<MemoryBlock> fresh;
  MemoryBlock& block = fresh.emplace_back(
      MemoryBlock{.usableSize = plan.size,
                  .type = request.type,
                  .pool = request.pool(),
                  .isDedicated = request.isDedicated(),
                  .isTied = request.image && request.isDedicated() && !plan.isAskedAgain});
  block.position = fresh.begin();
  Undo undo([&] { returnMemory(block); });
  TRY(obtainMemory(block, plan.size, request.image));
  block.keepIfEmptyBy = plan.isAskedAgain ? deadlineAfter(ChurnDetector::kLately) : 0;

  Allocation allocation = {.block = &block, .size = request.size};
  const Lock lock(mutex_);
  Pool& pool = poolAt(block.pool);
  if (!block.isDedicated) {
    allocation.id = pool.ranges.addRegion(&block, toUnits(plan.size), toUnits(request.size)).id;
    pool.sharedBytes += block.size;
  }
  pool.inUse.splice(pool.inUse.begin(), fresh);
  allocatedBytes_ += request.size;
  undo.dismiss();
  return allocation;
}

Result<VkDeviceMemory> MemoryAllocator::allocateWhole(const VkMemoryAllocateInfo& info,
                                                      uint64_t countedSize) {
  Undo undo([&] {
    unreserveRoom(info.memoryTypeIndex, countedSize);
    releaseEmptyBlocks(false);  // For the caller's next try.
  });
  TRY(reserveRoom(info.memoryTypeIndex, countedSize));
  VkDeviceMemory memory = VK_NULL_HANDLE;
  TRY(check(device_.fn.AllocateMemory(device_.handle, &info, nullptr, &memory),
            "vkAllocateMemory"));
  undo.dismiss();
  traceReserved(static_cast<int64_t>(countedSize));
  return memory;
}

void MemoryAllocator::freeWhole(VkDeviceMemory memory, uint32_t type, uint64_t countedSize) {
  device_.fn.FreeMemory(device_.handle, memory, nullptr);
  unreserveRoom(type, countedSize);
  traceReserved(-static_cast<int64_t>(countedSize));
}

void MemoryAllocator::unreserveRoom(uint32_t type, uint64_t size) {
  --blockCount_;
  heapUsage_[device_.physical.memory.memoryTypes[type].heapIndex].fetch_sub(size);
}

// Counts a block in, even if it does not fit. Past these limits a driver may go on into swap, or do
// anything at all, where WebGPU wants an error.
Result<> MemoryAllocator::reserveRoom(uint32_t type, uint64_t size) {
  const PhysicalDevice& physical = device_.physical;
  const uint32_t heap = physical.memory.memoryTypes[type].heapIndex;
  const uint64_t heapSize = physical.memory.memoryHeaps[heap].size;
  const uint64_t used = heapUsage_[heap].fetch_add(size);
  if (++blockCount_ > physical.properties.limits.maxMemoryAllocationCount) {
    return makeError(ErrorKind::OutOfMemory, "the driver allows only {} allocations of memory",
                     physical.properties.limits.maxMemoryAllocationCount);
  }
  if (size > physical.maxAllocationSize || !fitsIn(used, size, heapSize)) {
    return makeError(ErrorKind::OutOfMemory,
                     "{} more bytes do not fit: the memory heap has {}, of which this device holds "
                     "{}, and one allocation may have {}",
                     size, heapSize, used, physical.maxAllocationSize);
  }
  return {};
}

// On failure, leaves in `block` whatever `returnMemory` must undo.
Result<> MemoryAllocator::obtainMemory(MemoryBlock& block, uint64_t size, VkImage image) {
  const DeviceFunctions& fn = device_.fn;
  const bool isAddressed = block.pool % kKindsOfContents == AddressedBuffers;
  if (!image) {
    const VkBufferCreateInfo info = isAddressed ? addressedBufferInfo(size) : bufferInfo(size);
    VkBuffer buffer = VK_NULL_HANDLE;
    TRY(check(fn.CreateBuffer(device_.handle, &info, nullptr, &buffer), "vkCreateBuffer"));
    block.buffer = buffer;
    VkMemoryRequirements needs;
    fn.GetBufferMemoryRequirements(device_.handle, buffer, &needs);
    size = roundUp(needs.size, kUnit);
  }

  block.size = size;
  TRY(reserveRoom(block.type, size));

  const VkMemoryDedicatedAllocateInfo dedicated = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .image = image};
  const VkMemoryAllocateFlagsInfo addressed = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
      .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                               .allocationSize = size,
                               .memoryTypeIndex = block.type};
  if (block.isTied) info.pNext = &dedicated;
  if (isAddressed) info.pNext = &addressed;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  TRY(check(fn.AllocateMemory(device_.handle, &info, nullptr, &memory), "vkAllocateMemory"));
  block.memory = memory;
  traceReserved(static_cast<int64_t>(size));
  if (!image) {
    TRY(check(fn.BindBufferMemory(device_.handle, block.buffer, memory, 0), "vkBindBufferMemory"));
  }

  const VkMemoryType& type = device_.physical.memory.memoryTypes[block.type];
  if ((type.propertyFlags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) && (!image || fillNewMemory_)) {
    void* mapped = nullptr;
    TRY(check(fn.MapMemory(device_.handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped), "vkMapMemory"));
    block.mapped = static_cast<std::byte*>(mapped);
  }
  return {};
}

void MemoryAllocator::returnMemory(const MemoryBlock& block) {
  if (block.buffer) device_.fn.DestroyBuffer(device_.handle, block.buffer, nullptr);
  if (block.memory) {
    freeWhole(block.memory, block.type, block.size);
  } else if (block.size != 0) {
    unreserveRoom(block.type, block.size);
  }
}

void MemoryAllocator::traceReserved(int64_t change) {
  if (device_.traceId == 0) return;
  const Lock lock(mutex_);
  trace::countReservedMemory(device_.traceId, tracedBytes_ += change);
}

bool MemoryAllocator::release(const Allocation& allocation) {
  MemoryBlock* block = allocation.block;
  if (!block) return false;

  Lock lock(mutex_);
  Pool& pool = *pools_[block->pool];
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

bool MemoryAllocator::mayKeep(const MemoryBlock& block) const {
  const VkPhysicalDeviceMemoryProperties& memory = device_.physical.memory;
  const uint64_t heapSize = memory.memoryHeaps[memory.memoryTypes[block.type].heapIndex].size;
  return !isFrugal_ && now() <= block.keepIfEmptyBy &&
         spareBytes() + block.size <= heapSize / kKeptShareOfHeap;
}

bool MemoryAllocator::releaseEmptyBlocks(bool leaveSpare) {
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
void MemoryAllocator::takeUnwanted(Pool& pool, std::list<MemoryBlock>& empty, bool leaveSpare,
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

void MemoryAllocator::flushQuietly(const Allocation& allocation) const noexcept {
  const VkMappedMemoryRange atoms =
      atomsOf(allocation.block->memory, allocation.offset, allocation.size);
  device_.fn.FlushMappedMemoryRanges(device_.handle, 1, &atoms);
}

Result<> MemoryAllocator::synchronize(const BufferRange& range, uint64_t offset, uint64_t size,
                                      bool flush) const {
  if (size == 0) return {};
  const VkMappedMemoryRange atoms =
      atomsOf(range.allocation.block->memory, range.allocation.offset + offset, size);
  return flush ? check(device_.fn.FlushMappedMemoryRanges(device_.handle, 1, &atoms),
                       "vkFlushMappedMemoryRanges")
               : check(device_.fn.InvalidateMappedMemoryRanges(device_.handle, 1, &atoms),
                       "vkInvalidateMappedMemoryRanges");
}

}  // namespace skua::vk

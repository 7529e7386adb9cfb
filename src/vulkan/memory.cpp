#include "vulkan/memory.h"

#include <algorithm>
#include <cstring>

#include "base/math.h"
#include "base/undo.h"
#include "vulkan/create_infos.h"

namespace skua::vk {

namespace {

// Below this size, a driver's mere preference for a dedicated block is not worth the allocation.
constexpr uint64_t kMinPreferredDedicatedSize = 4 << 20;

constexpr int kFillByte = 0xA5;

// The whole atoms that hold part of an allocation.
VkMappedMemoryRange atomsOf(VkDeviceMemory memory, uint64_t offset, uint64_t size) {
  const uint64_t start = offset / kRangeUnit * kRangeUnit;
  return {.sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
          .memory = memory,
          .offset = start,
          .size = roundUp(offset + size, kRangeUnit) - start};
}

Error tooLargeForBuffer(uint64_t size) {
  return makeError(ErrorKind::OutOfMemory,
                   "{} bytes are more than the driver can put in one buffer", size);
}

VkMemoryRequirements needsOf(const Device& device, const VkBufferCreateInfo& info) {
  const VkDeviceBufferMemoryRequirements query = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_BUFFER_MEMORY_REQUIREMENTS, .pCreateInfo = &info};
  VkMemoryRequirements2 needs = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
  device.fn.GetDeviceBufferMemoryRequirements(device.handle, &query, &needs);
  return needs.memoryRequirements;
}

}  // namespace

struct MemoryAllocator::Request {
  RangeRequest range;  // With the best memory type for the use.
  MemoryUse use;
  uint32_t fallbackTypes;  // Those that it may take if the heap of that type is full.
};

MemoryAllocator::MemoryAllocator(const Device& device, Spares& spares, bool fillNewMemory)
    : device_(device),
      fillNewMemory_(fillNewMemory),
      driverMemory_(device),
      pools_(device, driverMemory_, spares, fillNewMemory) {
  // The alignment and the types are the same for all buffers of one usage.
  const VkMemoryRequirements needs = needsOf(device, bufferInfo(kRangeUnit));
  bufferAlignment_ = std::max<uint64_t>(needs.alignment, device.physical.robustAccessAlignment);
  allowedBufferTypes_ = needs.memoryTypeBits;
  for (MemoryUse use : kBufferUses) {
    bufferTypes_[static_cast<size_t>(use)] =
        chooseType(device.physical.memory, allowedBufferTypes_, use);
  }
}

Result<BufferRange> MemoryAllocator::createBuffer(uint64_t size, MemoryUse use, Sharing sharing,
                                                  Heaps heaps) {
  if (size > device_.physical.limits.maxBufferSize) return tooLargeForBuffer(size);
  size = std::max<uint64_t>(size, 1);
  SKUA_CHECK(use != MemoryUse::Transient);
  Request request = {
      .range = {.alignment = kRangeUnit, .type = bufferTypes_[static_cast<size_t>(use)]},
      .use = use,
      .fallbackTypes = heaps == Heaps::Any ? allowedBufferTypes_ : 0};
  BufferRange range;
  if (sharing == Sharing::OwnBuffer) {
    request.range.size = roundUp(size, bufferAlignment_);
    TRY_ASSIGN(range, createOwnBuffer(request));
  } else {
    range.size = request.range.size =
        roundUp(size, uint64_t{device_.physical.robustAccessAlignment});
    TRY_ASSIGN(range.allocation, allocate(request));
    range.buffer = range.allocation.block->buffer;
    range.offset = range.allocation.offset;
  }
  // Offsets within a WebGPU buffer are validated as if it began at zero, and a shader can reach all
  // of the padding.
  SKUA_CHECK(range.offset % kRangeUnit == 0 && range.size % 4 == 0);
  SKUA_CHECK(size <= range.size && range.size <= range.allocation.size);

  const VkMemoryPropertyFlags flags =
      device_.physical.memory.memoryTypes[range.allocation.block->type].propertyFlags;
  range.coherent = flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  range.cached = flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  range.isUploadInGpu =
      use == MemoryUse::BulkUpload && (flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  if (range.isUploadInGpu) uploadBytesInGpu_ += range.size;
  std::byte* mapped = range.allocation.block->mapped;
  if (mapped && (range.coherent || use != MemoryUse::Device)) {
    range.mapped = mapped + range.allocation.offset;
  }
  return range;
}

Result<AddressedRange> MemoryAllocator::createAddressedBuffer(uint64_t size) {
  if (size > device_.physical.limits.maxBufferSize) return tooLargeForBuffer(size);
  const uint32_t types = needsOf(device_, addressedBufferInfo(kRangeUnit)).memoryTypeBits;
  const RangeRequest range = {.size = size,
                              .alignment = kRangeUnit,
                              .type = chooseType(device_.physical.memory, types, MemoryUse::Device),
                              .contents = BlockContents::AddressedBuffers};
  TRY_ASSIGN(const Allocation allocation, allocate({range, MemoryUse::Device, types}));
  const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                          .buffer = allocation.block->buffer};
  return AddressedRange{
      {.buffer = info.buffer, .offset = allocation.offset, .size = size, .allocation = allocation},
      device_.fn.GetBufferDeviceAddress(device_.handle, &info) + allocation.offset};
}

Result<BufferRange> MemoryAllocator::createOwnBuffer(Request request) {
  const VkBufferCreateInfo info = bufferInfo(request.range.size);
  VkBuffer buffer = VK_NULL_HANDLE;
  TRY(check(device_.fn.CreateBuffer(device_.handle, &info, nullptr, &buffer), "vkCreateBuffer"));
  BufferRange range = {.buffer = buffer, .size = request.range.size, .ownsBuffer = true};
  Undo undo([&] { free(range); });

  VkMemoryRequirements needs;
  device_.fn.GetBufferMemoryRequirements(device_.handle, buffer, &needs);
  request.range.size = needs.size;
  request.range.alignment = needs.alignment;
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
  const bool hasBlocksToSpare = driverMemory_.allocationCount() <
                                device_.physical.properties.limits.maxMemoryAllocationCount / 2;
  const bool isTransient = info.usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
  const MemoryUse use = isTransient ? MemoryUse::Transient : MemoryUse::Device;
  // A driver commits lazily allocated memory by whole blocks, and never takes that back.
  const bool mustBeTied =
      dedicated.requiresDedicatedAllocation || (isTransient && hasBlocksToSpare) ||
      (device_.workarounds.separate2DImages && info.imageType == VK_IMAGE_TYPE_2D);
  const RangeRequest range = {
      .size = needs.size,
      .alignment = needs.alignment,
      .type = chooseType(device_.physical.memory, needs.memoryTypeBits, use),
      .contents = BlockContents::Images,
      .image = handle,
      .wantsDedicated =
          mustBeTied || (dedicated.prefersDedicatedAllocation &&
                         needs.size >= kMinPreferredDedicatedSize && hasBlocksToSpare),
      .mustBeTied = mustBeTied};
  TRY_ASSIGN(image.allocation,
             allocate({range, use, heaps == Heaps::Any ? needs.memoryTypeBits : 0}));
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
  const bool isWorthTrimming = pools_.free(range.allocation);
  if (range.isUploadInGpu) uploadBytesInGpu_ -= range.size;
  return isWorthTrimming;
}

bool MemoryAllocator::free(const Image& image) {
  device_.fn.DestroyImage(device_.handle, image.image, nullptr);
  return pools_.free(image.allocation);
}

MemoryStatistics MemoryAllocator::statistics() const {
  MemoryStatistics statistics = {.allocatedBytes = pools_.allocatedBytes(),
                                 .reservedBytes = driverMemory_.bytes()};
  const PhysicalDevice& physical = device_.physical;
  const uint32_t heap =
      physical.memory.memoryTypes[bufferTypes_[static_cast<size_t>(MemoryUse::Device)]].heapIndex;
  statistics.budgetBytes = physical.memory.memoryHeaps[heap].size;
  statistics.driverUsageBytes = driverMemory_.bytesIn(heap);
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
  RangeRequest& range = request.range;
  Result<Allocation> best = allocateOfType(range);
  if (!isOutOfMemory(best)) return best;
  for (uint32_t left = typesInOtherHeaps(memory, request.fallbackTypes, request.use, range.type);
       left != 0; left = typesInOtherHeaps(memory, left, request.use, range.type)) {
    range.type = chooseType(memory, left, request.use);
    Result<Allocation> other = allocateOfType(range);
    if (other) other->isSpilled = !isForMapping(request.use);
    if (!isOutOfMemory(other)) return other;
  }
  return best;
}

Result<Allocation> MemoryAllocator::allocateOfType(const RangeRequest& request) {
  TRY_ASSIGN(const Allocation allocation, pools_.allocate(request));
  if (fillNewMemory_ && allocation.block->mapped) {
    std::memset(allocation.block->mapped + allocation.offset, kFillByte, allocation.size);
    if (!(device_.physical.memory.memoryTypes[request.type].propertyFlags &
          VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)) {
      flushQuietly(allocation);
    }
  }
  return allocation;
}

Result<VkDeviceMemory> MemoryAllocator::allocateUnpooled(const VkMemoryAllocateInfo& info,
                                                         uint64_t countedSize) {
  Undo makeRoom([&] { pools_.returnEmptyBlocks(); });  // For the caller's next try.
  TRY_ASSIGN(VkDeviceMemory memory, driverMemory_.allocate(info, countedSize));
  makeRoom.dismiss();
  return memory;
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

#include <gtest/gtest.h>

#include <cstring>
#include <map>
#include <mutex>
#include <optional>

#include "support/odd_drivers.h"

namespace skua::test {
namespace {

constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kVisible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
constexpr VkMemoryPropertyFlags kCoherent = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags kCached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

constexpr uint32_t kTypeCount = 4;
constexpr uint32_t kImageTypes = 0b0001;

struct Block {
  uint32_t type;
  uint64_t size;
  std::optional<bool> holdsImages;
  std::byte* gpu = nullptr;
  std::vector<std::byte> cpu;
  std::vector<std::byte> cpuWhenInStep;
};

OddMemory::Options odd;
VkPhysicalDeviceMemoryProperties realMemory;
std::mutex blockMutex;
std::map<VkDeviceMemory, Block> blocks;

VkMemoryPropertyFlags flagsOf(uint32_t type) {
  const VkMemoryPropertyFlags types[kTypeCount] = {kLocal, kLocal | kVisible | kCached,
                                                   kVisible | kCached, kVisible | kCoherent};
  return types[type];
}

uint32_t bufferTypes() { return odd.isUnified ? 0b1110 : 0b1101; }

uint32_t realTypeOf(uint32_t type) {
  const VkMemoryPropertyFlags needed = flagsOf(type) & kVisible ? kVisible | kCoherent : kLocal;
  uint32_t real = 0;
  while ((realMemory.memoryTypes[real].propertyFlags & needed) != needed) ++real;
  return real;
}

void getProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  DRIVER_ENTRY(vkGetPhysicalDeviceProperties)(device, properties);
  properties->limits.nonCoherentAtomSize = OddMemory::kAtomSize;
  properties->limits.bufferImageGranularity = OddMemory::kGranularity;
  properties->limits.maxMemoryAllocationCount = odd.maxAllocationCount;
}

void getMemoryProperties(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties2* properties) {
  DRIVER_ENTRY(vkGetPhysicalDeviceMemoryProperties2)(device, properties);
  const std::lock_guard lock(blockMutex);
  VkPhysicalDeviceMemoryProperties& memory = properties->memoryProperties;
  // The first device that the loader lists is the one that tests use.
  if (realMemory.memoryTypeCount == 0) realMemory = memory;
  memory = {.memoryTypeCount = kTypeCount,
            .memoryHeapCount = 2,
            .memoryHeaps = {{odd.heapSize, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, {odd.heapSize}}};
  for (uint32_t type = 0; type < kTypeCount; ++type) {
    memory.memoryTypes[type] = {flagsOf(type), flagsOf(type) & kLocal ? 0U : 1U};
  }
}

void getBufferNeeds(VkDevice device, const VkDeviceBufferMemoryRequirements* info,
                    VkMemoryRequirements2* needs) {
  DRIVER_ENTRY(vkGetDeviceBufferMemoryRequirements)(device, info, needs);
  needs->memoryRequirements.memoryTypeBits = bufferTypes();
}

void getImageNeeds(VkDevice device, const VkImageMemoryRequirementsInfo2* info,
                   VkMemoryRequirements2* needs) {
  DRIVER_ENTRY(vkGetImageMemoryRequirements2)(device, info, needs);
  needs->memoryRequirements.memoryTypeBits = kImageTypes;
  static_cast<VkMemoryDedicatedRequirements*>(needs->pNext)->prefersDedicatedAllocation = VK_TRUE;
}

VkResult allocate(VkDevice device, const VkMemoryAllocateInfo* info,
                  const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  const std::lock_guard lock(blockMutex);
  EXPECT_LT(blocks.size(), odd.maxAllocationCount) << "past maxMemoryAllocationCount";
  VkMemoryAllocateInfo real = *info;
  real.memoryTypeIndex = realTypeOf(info->memoryTypeIndex);
  const VkResult result = DRIVER_ENTRY(vkAllocateMemory)(device, &real, allocator, memory);
  if (result == VK_SUCCESS) blocks[*memory] = {info->memoryTypeIndex, info->allocationSize};
  return result;
}

void freeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* allocator) {
  const std::lock_guard lock(blockMutex);
  blocks.erase(memory);
  DRIVER_ENTRY(vkFreeMemory)(device, memory, allocator);
}

// Buffers and images that never share a block keep to any granularity.
void noteBinding(VkDeviceMemory memory, bool isImage) {
  const std::lock_guard lock(blockMutex);
  Block& block = blocks.at(memory);
  EXPECT_TRUE((isImage ? kImageTypes : bufferTypes()) >> block.type & 1) << "the wrong type";
  EXPECT_EQ(block.holdsImages.value_or(isImage), isImage) << "buffers and images share a block";
  block.holdsImages = isImage;
}

VkResult bindBuffer(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
  noteBinding(memory, false);
  return DRIVER_ENTRY(vkBindBufferMemory)(device, buffer, memory, offset);
}

VkResult bindImage(VkDevice device, VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
  noteBinding(memory, true);
  return DRIVER_ENTRY(vkBindImageMemory)(device, image, memory, offset);
}

VkResult map(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
             VkMemoryMapFlags flags, void** data) {
  const std::lock_guard lock(blockMutex);
  Block& block = blocks.at(memory);
  EXPECT_TRUE(flagsOf(block.type) & kVisible) << "a map of memory that the CPU cannot see";
  const VkResult result = DRIVER_ENTRY(vkMapMemory)(device, memory, offset, size, flags, data);
  if (result == VK_SUCCESS && !(flagsOf(block.type) & kCoherent)) {
    block.gpu = static_cast<std::byte*>(*data);
    block.cpu = block.cpuWhenInStep = std::vector(block.size, std::byte{0xCD});
    *data = block.cpu.data();
  }
  return result;
}

template <bool kFlushes>
VkResult synchronize(VkDevice, uint32_t count, const VkMappedMemoryRange* ranges) {
  const std::lock_guard lock(blockMutex);
  for (uint32_t i = 0; i < count; ++i) {
    Block& block = blocks.at(ranges[i].memory);
    const uint64_t offset = ranges[i].offset;
    const uint64_t size = ranges[i].size;
    EXPECT_EQ((offset | size) % OddMemory::kAtomSize, 0U) << "a range splits an atom";
    if (!block.gpu || offset + size > block.size) {
      ADD_FAILURE() << "a range is coherent already, or outside its memory";
      continue;
    }
    if (kFlushes) {
      std::memcpy(block.gpu + offset, &block.cpu[offset], size);
    } else {
      EXPECT_EQ(std::memcmp(&block.cpu[offset], &block.cpuWhenInStep[offset], size), 0)
          << "writes that were never flushed make the contents undefined";
      std::memcpy(&block.cpu[offset], block.gpu + offset, size);
    }
    std::memcpy(&block.cpuWhenInStep[offset], &block.cpu[offset], size);
  }
  return VK_SUCCESS;
}

}  // namespace

OddMemory::OddMemory(const Options& options) {
  odd = options;
  const auto replace = [&](std::string_view entry, auto function) {
    replacements_.push_back(std::make_unique<Replacement>(entry, function));
  };
  replace("vkGetPhysicalDeviceProperties", getProperties);
  replace("vkGetPhysicalDeviceMemoryProperties2", getMemoryProperties);
  replace("vkGetDeviceBufferMemoryRequirements", getBufferNeeds);
  replace("vkGetImageMemoryRequirements2", getImageNeeds);
  replace("vkAllocateMemory", allocate);
  replace("vkFreeMemory", freeMemory);
  replace("vkBindBufferMemory", bindBuffer);
  replace("vkBindImageMemory", bindImage);
  replace("vkMapMemory", map);
  replace("vkFlushMappedMemoryRanges", synchronize<true>);
  replace("vkInvalidateMappedMemoryRanges", synchronize<false>);
}

OddMemory::~OddMemory() { EXPECT_TRUE(blocks.empty()) << "memory outlives its driver"; }

}  // namespace skua::test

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
constexpr VkMemoryPropertyFlags kLazy = VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT;

constexpr VkMemoryPropertyFlags kTypes[] = {kLocal,
                                            kLocal | kVisible | kCached,
                                            kVisible | kCached,
                                            kVisible | kCoherent,
                                            kLocal | kVisible | kCoherent,
                                            kLocal | kLazy};
constexpr uint32_t kLazyType = 5;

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
std::map<VkImage, bool> isTransient;

VkMemoryPropertyFlags flagsOf(uint32_t type) { return kTypes[type]; }

uint32_t bufferTypes() {
  return (odd.isUnified ? 0b1110 : 0b1101) | (odd.hasCoherentWindow ? 0b10000 : 0);
}

uint32_t imageTypes(VkImage image) {
  return (odd.allowsImagesOnHost ? 0b1001 : 0b0001) | (isTransient.at(image) ? 1 << kLazyType : 0);
}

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
  memory = {.memoryTypeCount = odd.hasLazyMemory ? kLazyType + 1 : kLazyType,
            .memoryHeapCount = 2,
            .memoryHeaps = {{odd.heapSize, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, {odd.heapSize}}};
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    memory.memoryTypes[type] = {flagsOf(type), flagsOf(type) & kLocal ? 0U : 1U};
  }
}

void getBufferNeeds(VkDevice device, const VkDeviceBufferMemoryRequirements* info,
                    VkMemoryRequirements2* needs) {
  DRIVER_ENTRY(vkGetDeviceBufferMemoryRequirements)(device, info, needs);
  needs->memoryRequirements.memoryTypeBits = bufferTypes();
}

VkResult createImage(VkDevice device, const VkImageCreateInfo* info,
                     const VkAllocationCallbacks* allocator, VkImage* image) {
  const VkResult result = DRIVER_ENTRY(vkCreateImage)(device, info, allocator, image);
  const std::lock_guard lock(blockMutex);
  if (result == VK_SUCCESS)
    isTransient[*image] = info->usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
  return result;
}

void getImageNeeds(VkDevice device, const VkImageMemoryRequirementsInfo2* info,
                   VkMemoryRequirements2* needs) {
  DRIVER_ENTRY(vkGetImageMemoryRequirements2)(device, info, needs);
  const std::lock_guard lock(blockMutex);
  needs->memoryRequirements.memoryTypeBits = imageTypes(info->image);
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
void noteBinding(VkDeviceMemory memory, VkImage image) {
  const bool isImage = image != VK_NULL_HANDLE;
  const std::lock_guard lock(blockMutex);
  Block& block = blocks.at(memory);
  EXPECT_TRUE((isImage ? imageTypes(image) : bufferTypes()) >> block.type & 1) << "the wrong type";
  EXPECT_EQ(block.holdsImages.value_or(isImage), isImage) << "buffers and images share a block";
  block.holdsImages = isImage;
}

VkResult bindBuffer(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
  noteBinding(memory, VK_NULL_HANDLE);
  return DRIVER_ENTRY(vkBindBufferMemory)(device, buffer, memory, offset);
}

VkResult bindImage(VkDevice device, VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
  noteBinding(memory, image);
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
  replace("vkCreateImage", createImage);
  replace("vkGetImageMemoryRequirements2", getImageNeeds);
  replace("vkAllocateMemory", allocate);
  replace("vkFreeMemory", freeMemory);
  replace("vkBindBufferMemory", bindBuffer);
  replace("vkBindImageMemory", bindImage);
  replace("vkMapMemory", map);
  replace("vkFlushMappedMemoryRanges", synchronize<true>);
  replace("vkInvalidateMappedMemoryRanges", synchronize<false>);
}

uint64_t OddMemory::bytesWith(VkMemoryPropertyFlags flags, VkMemoryPropertyFlags lacking) {
  const std::lock_guard lock(blockMutex);
  uint64_t bytes = 0;
  for (const auto& [memory, block] : blocks) {
    if ((flagsOf(block.type) & (flags | lacking)) == flags) bytes += block.size;
  }
  return bytes;
}

OddMemory::~OddMemory() { EXPECT_TRUE(blocks.empty()) << "memory outlives its driver"; }

}  // namespace skua::test

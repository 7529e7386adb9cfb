#include "vulkan/memory_types.h"

#include <algorithm>

namespace skua::vk {
namespace {

// Many a GPU lets the CPU reach only a small window of its memory, which it shows as a second heap.
bool isLargestLocalHeap(const VkPhysicalDeviceMemoryProperties& memory, uint32_t heap) {
  return std::none_of(memory.memoryHeaps, memory.memoryHeaps + memory.memoryHeapCount,
                      [&](const VkMemoryHeap& other) {
                        return (other.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) &&
                               other.size > memory.memoryHeaps[heap].size;
                      });
}

bool isLazy(const VkMemoryType& type) {
  return type.propertyFlags ==
         (VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT);
}

// Higher is better; negative is unusable.
int score(const VkPhysicalDeviceMemoryProperties& memory, uint32_t type, MemoryUse use) {
  const auto [flags, heap] = memory.memoryTypes[type];
  const bool local = flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  const bool visible = flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
  const bool coherent = flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  const bool cached = flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  const bool special = flags >= VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT;
  if (use == MemoryUse::Transient && isLazy(memory.memoryTypes[type])) return 4;
  if (special || (isForMapping(use) && !visible)) return -1;
  switch (use) {
    case MemoryUse::Device:
    case MemoryUse::Transient: return 2 * local + !visible;
    case MemoryUse::Upload: return 4 * coherent + 2 * !local + !cached;
    case MemoryUse::Readback: return 4 * cached + 2 * coherent + !local;
    case MemoryUse::CachedUpload: return 4 * coherent + 2 * cached + !local;
    case MemoryUse::BulkUpload:
      return coherent && local && isLargestLocalHeap(memory, heap)
                 ? 8 + !cached
                 : score(memory, type, MemoryUse::Upload);
  }
  return -1;
}

}  // namespace

uint32_t chooseType(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed,
                    MemoryUse use) {
  uint32_t best = 0;
  int bestScore = -1;
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    const int typeScore = score(memory, type, use);
    if ((allowed >> type & 1) == 0 || typeScore <= bestScore) continue;
    best = type;
    bestScore = typeScore;
  }
  return best;
}

uint32_t typesInOtherHeaps(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed,
                           MemoryUse use, uint32_t type) {
  uint32_t others = 0;
  for (uint32_t other = 0; other < memory.memoryTypeCount; ++other) {
    if (memory.memoryTypes[other].heapIndex != memory.memoryTypes[type].heapIndex &&
        score(memory, other, use) >= 0) {
      others |= 1U << other;
    }
  }
  return allowed & others;
}

bool hasLazyType(const VkPhysicalDeviceMemoryProperties& memory) {
  return std::any_of(memory.memoryTypes, memory.memoryTypes + memory.memoryTypeCount, isLazy);
}

}  // namespace skua::vk

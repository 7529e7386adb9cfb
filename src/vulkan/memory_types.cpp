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

// Higher is better; negative is unusable.
int score(const VkPhysicalDeviceMemoryProperties& memory, uint32_t type, MemoryUse use) {
  const auto [flags, heap] = memory.memoryTypes[type];
  const bool local = flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  const bool visible = flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
  const bool coherent = flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  const bool cached = flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  const bool special = flags >= VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT;
  if (special || (use != MemoryUse::Device && !visible)) return -1;
  switch (use) {
    case MemoryUse::Device: return 2 * local + !visible;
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

}  // namespace skua::vk

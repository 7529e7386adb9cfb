// A device's calls of vkAllocateMemory and vkFreeMemory, and the count of what they hold. Past the
// size of a heap, or its other limits, a driver may go on into swap or do anything at all, where
// WebGPU wants an error. So this refuses such an allocation itself. It is thread-safe.

#pragma once

#include <array>
#include <atomic>

#include "base/mutex.h"
#include "vulkan/device.h"

namespace skua::vk {

class DriverMemory {
 public:
  explicit DriverMemory(const Device& device) : device_(device) {}

  // The memory takes `countedSize` bytes of its heap. That is 0 for imported host memory.
  Result<VkDeviceMemory> allocate(const VkMemoryAllocateInfo& info, uint64_t countedSize);
  void free(VkDeviceMemory memory, uint32_t type, uint64_t countedSize);

  uint32_t allocationCount() const { return allocationCount_; }
  uint64_t bytesIn(uint32_t heap) const { return heapBytes_[heap]; }
  uint64_t bytes() const;

 private:
  Result<> countIn(uint32_t type, uint64_t size);
  void countOut(uint32_t type, uint64_t size);
  void traceChange(int64_t bytes);

  const Device& device_;
  std::array<std::atomic<uint64_t>, VK_MAX_MEMORY_HEAPS> heapBytes_ = {};
  std::atomic<uint32_t> allocationCount_{0};

  Mutex traceMutex_{LockRank::Allocator};  // Keeps the events of the trace's counter in order.
  uint64_t tracedBytes_ = 0;
};

}  // namespace skua::vk

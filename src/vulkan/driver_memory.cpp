#include "vulkan/driver_memory.h"

#include "base/math.h"
#include "base/undo.h"

namespace skua::vk {

Result<VkDeviceMemory> DriverMemory::allocate(const VkMemoryAllocateInfo& info,
                                              uint64_t countedSize) {
  Undo undo([&] { countOut(info.memoryTypeIndex, countedSize); });
  TRY(countIn(info.memoryTypeIndex, countedSize));
  VkDeviceMemory memory = VK_NULL_HANDLE;
  TRY(check(device_.fn.AllocateMemory(device_.handle, &info, nullptr, &memory),
            "vkAllocateMemory"));
  undo.dismiss();
  traceChange(static_cast<int64_t>(countedSize));
  return memory;
}

void DriverMemory::free(VkDeviceMemory memory, uint32_t type, uint64_t countedSize) {
  device_.fn.FreeMemory(device_.handle, memory, nullptr);
  countOut(type, countedSize);
  traceChange(-static_cast<int64_t>(countedSize));
}

uint64_t DriverMemory::bytes() const {
  uint64_t total = 0;
  for (const std::atomic<uint64_t>& inHeap : heapBytes_) total += inHeap;
  return total;
}

// Counts an allocation in even if it does not fit, and then fails.
Result<> DriverMemory::countIn(uint32_t type, uint64_t size) {
  const PhysicalDevice& physical = device_.physical;
  const uint32_t heap = physical.memory.memoryTypes[type].heapIndex;
  const uint64_t heapSize = physical.memory.memoryHeaps[heap].size;
  const uint64_t used = heapBytes_[heap].fetch_add(size);
  if (++allocationCount_ > physical.properties.limits.maxMemoryAllocationCount) {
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

void DriverMemory::countOut(uint32_t type, uint64_t size) {
  --allocationCount_;
  heapBytes_[device_.physical.memory.memoryTypes[type].heapIndex] -= size;
}

void DriverMemory::traceChange(int64_t bytes) {
  if (device_.traceId == 0) return;
  const Lock lock(traceMutex_);
  trace::countReservedMemory(device_.traceId, tracedBytes_ += bytes);
}

}  // namespace skua::vk

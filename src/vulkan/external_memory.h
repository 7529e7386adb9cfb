// One VkDeviceMemory that others can reach too, with the VkBuffer or VkImage that lies in it.
//
// It holds a single resource and is never used again, so an export shows nothing of any other. It
// is set up by one call, and is then fixed.

#pragma once

#include "vulkan/memory.h"

namespace skua::vk {

class ExternalMemory {
 public:
  // Where the memory comes from. With neither `imported` nor `host` it is new, and exportable.
  struct Source {
    const WGPUSkuaMemoryHandle* imported = nullptr;  // It has been validated.
    uint64_t offset = 0;                             // In the imported allocation.
    void* host = nullptr;
    uint64_t hostSize = 0;  // Both are multiples of the driver's alignment.
  };

  ExternalMemory(const Device& device, MemoryAllocator& allocator)
      : device_(device), allocator_(allocator) {}
  ExternalMemory(const ExternalMemory&) = delete;
  ExternalMemory& operator=(const ExternalMemory&) = delete;
  ~ExternalMemory();

  // One of these is called, once. The buffer has at least `size` bytes.
  Result<VkBuffer> createBuffer(uint64_t size, const Source& source);
  Result<VkImage> createImage(VkImageCreateInfo info, const Source& source);

  // How much of the GPU's memory it holds.
  uint64_t countedSize() const { return countedSize_; }

  // For new memory, a buffer over all of it, through which it can be zeroed. There is none where
  // the driver lets nothing but the image lie in it.
  BufferRange wholeBuffer() const { return {.buffer = buffer_, .size = bufferSize_}; }

  // Fills in all but the members that describe an image.
  Result<> exportTo(WGPUSkuaMemoryHandle& handle) const;

 private:
  Result<VkMemoryRequirements> makeBuffer(uint64_t size, VkExternalMemoryHandleTypeFlags type);
  Result<VkMemoryRequirements> makeWholeBuffer(uint64_t size);
  Result<> allocate(const VkMemoryRequirements& needs, const Source& source);
  Result<> importAllocation(const VkMemoryRequirements& needs, const Source& source,
                            const void* chain);
  Result<> importHostMemory(const VkMemoryRequirements& needs, const Source& source);
  Result<> allocateWith(const void* chain);

  const Device& device_;
  MemoryAllocator& allocator_;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VkImage image_ = VK_NULL_HANDLE;
  uint64_t size_ = 0;
  uint64_t countedSize_ = 0;
  uint64_t bufferSize_ = 0;
  uint32_t type_ = 0;
  bool isDedicated_ = false;
};

// What an importer compares, to tell whether a handle is of the same GPU and driver.
WGPUSkuaUUID deviceUuidOf(const PhysicalDevice& physical);
WGPUSkuaUUID driverUuidOf(const PhysicalDevice& physical);

// What the address of imported host memory is a multiple of, or 0 if there can be none.
uint64_t hostMemoryAlignmentOf(const PhysicalDevice& physical);

}  // namespace skua::vk

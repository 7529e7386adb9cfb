// The GPU memory allocator: it makes buffers and images, chooses a memory type for each, and binds
// it to a range of a block (block_pools.h). What does not fit in the best heap for its use may go
// to the next that would serve. It is thread-safe.

#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "base/result.h"
#include "vulkan/block_pools.h"
#include "vulkan/memory_types.h"

namespace skua {

// Where some bytes are, for a command.
struct BufferPlace {
  VkBuffer buffer;
  uint64_t offset;
};

}  // namespace skua

namespace skua::vk {

// Whether a range may lie in its block's VkBuffer, which is far cheaper than having its own.
// Only robustBufferAccess2 keeps shaders and vertex fetches within a shared range.
enum class Sharing : uint8_t { Shared, OwnBuffer };

// Allows every buffer usage. Its contents start undefined.
struct BufferRange {
  VkBuffer buffer = VK_NULL_HANDLE;
  uint64_t offset = 0;  // Within `buffer`; a multiple of 256.
  // The size asked for, padded to all that robust access can reach; a non-zero multiple of 4.
  uint64_t size = 0;
  // The range's first byte. Null only for MemoryUse::Device, unless that is coherent host memory.
  std::byte* mapped = nullptr;
  Allocation allocation;
  bool ownsBuffer = false;
  bool coherent = true;
  bool cached = false;         // The CPU reads it quickly.
  bool isUploadInGpu = false;  // It is for MemoryUse::BulkUpload, and lies in the GPU's memory.
};

// GPU memory that shaders reach by its address, with no descriptor.
struct AddressedRange {
  BufferRange range;
  VkDeviceAddress address = 0;
};

struct Image {
  VkImage image = VK_NULL_HANDLE;
  Allocation allocation;
};

struct MemoryStatistics {
  uint64_t allocatedBytes = 0;  // In live buffers and images.
  uint64_t reservedBytes = 0;   // Held from the driver.
  // The driver's figures for the heap of MemoryUse::Device. Where it gives none, the heap's size
  // and this allocator's share of it.
  uint64_t budgetBytes = 0;
  uint64_t driverUsageBytes = 0;
};

class MemoryAllocator final {
 public:
  // `fillNewMemory` is a test mode: each new buffer and image in host-visible memory starts full of
  // non-zero bytes.
  MemoryAllocator(const Device& device, Spares& spares, bool fillNewMemory = false);

  Result<BufferRange> createBuffer(uint64_t size, MemoryUse use, Sharing sharing,
                                   Heaps heaps = Heaps::Any);
  // It needs the capability bufferDeviceAddress. Such ranges have blocks of their own, so that no
  // other memory pays for having an address.
  Result<AddressedRange> createAddressedBuffer(uint64_t size);
  Result<Image> createImage(const VkImageCreateInfo& info, Heaps heaps = Heaps::Any);

  // The GPU must have finished with it. These destroy the range's own VkBuffer or the VkImage, and
  // return whether `trim()` is now worth calling.
  bool free(const BufferRange& range);
  bool free(const Image& image);

  // For memory that is shared with others (external_memory.h), and so is never part of a pool. It
  // takes `countedSize` bytes of its heap.
  Result<VkDeviceMemory> allocateUnpooled(const VkMemoryAllocateInfo& info, uint64_t countedSize);
  void freeUnpooled(VkDeviceMemory memory, uint32_t type, uint64_t countedSize) {
    driverMemory_.free(memory, type, countedSize);
  }

  // As in BlockPools.
  void trim() { pools_.trim(); }
  void setFrugal(bool isFrugal) { pools_.setFrugal(isFrugal); }

  // Call after the CPU has written part of a mapped range, and before it reads one.
  Result<> flush(const BufferRange& range, uint64_t offset, uint64_t size) const {
    return range.coherent ? Result<>() : synchronize(range, offset, size, true);
  }
  Result<> invalidate(const BufferRange& range, uint64_t offset, uint64_t size) const {
    return range.coherent ? Result<>() : synchronize(range, offset, size, false);
  }

  MemoryStatistics statistics() const;
  // How much of the GPU's own memory holds bulk uploads.
  uint64_t uploadBytesInGpu() const { return uploadBytesInGpu_; }

 private:
  struct Request;

  Result<BufferRange> createOwnBuffer(Request request);
  Result<Allocation> allocate(Request request);
  Result<Allocation> allocateOfType(const RangeRequest& request);
  Result<> synchronize(const BufferRange& range, uint64_t offset, uint64_t size, bool flush) const;
  void flushQuietly(const Allocation& allocation) const noexcept;

  const Device& device_;
  const bool fillNewMemory_;
  uint32_t allowedBufferTypes_ = 0;
  // The best of those for each MemoryUse.
  std::array<uint32_t, std::size(kBufferUses)> bufferTypes_ = {};
  uint64_t bufferAlignment_ = 0;
  std::atomic<uint64_t> uploadBytesInGpu_{0};
  DriverMemory driverMemory_;
  BlockPools pools_;
};

}  // namespace skua::vk

// The GPU memory allocator: buffers and images as ranges of a few large blocks.
//
// It is thread-safe, and its lock is never held across a driver call. Buffers and images never
// share a block. A host-visible block of buffers is mapped for as long as it lives. Freeing gives
// no memory back to the driver, which is slow: it says when `trim()` has something to give back.
// The empty blocks that are left after that are spare memory. They are each pool's *reserve*, which
// is the shared block that it used last, and the blocks that are *kept* because the program churns
// (churn.h). What does not fit in the best heap for its use may go to the next that would serve.

#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>

#include "base/result.h"
#include "base/spares.h"
#include "vulkan/device.h"
#include "vulkan/memory_types.h"
#include "vulkan/tlsf.h"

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

struct MemoryBlock;

struct Allocation {
  MemoryBlock* block = nullptr;
  uint64_t offset = 0;  // Within the block.
  uint64_t size = 0;
  Tlsf::Id id = nullptr;
  bool isSpilled = false;  // It is for the GPU's use, and lies in a slower heap for lack of room.
};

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
  bool cached = false;      // The CPU reads it quickly.
  bool isBorrowed = false;  // It is for a bulk upload, and lies where resources would rather be.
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

class MemoryAllocator final : private SparePool {
 public:
  // `fillNewMemory` is a test mode: each new buffer and image in host-visible memory starts full of
  // non-zero bytes.
  MemoryAllocator(const Device& device, Spares& spares, bool fillNewMemory = false);
  ~MemoryAllocator();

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
  Result<VkDeviceMemory> allocateWhole(const VkMemoryAllocateInfo& info, uint64_t countedSize);
  void freeWhole(VkDeviceMemory memory, uint32_t type, uint64_t countedSize);

  // Gives empty blocks back to the driver, less the reserves and the kept blocks that were used
  // lately.
  void trim();
  // A frugal allocator keeps no blocks but the reserves. Becoming so returns the others.
  void setFrugal(bool isFrugal);

  // Call after the CPU has written part of a mapped range, and before it reads one.
  Result<> flush(const BufferRange& range, uint64_t offset, uint64_t size) const {
    return range.coherent ? Result<>() : synchronize(range, offset, size, true);
  }
  Result<> invalidate(const BufferRange& range, uint64_t offset, uint64_t size) const {
    return range.coherent ? Result<>() : synchronize(range, offset, size, false);
  }

  MemoryStatistics statistics() const;
  // How much of the GPU's own memory holds bulk uploads.
  uint64_t borrowedBytes() const { return borrowedBytes_; }

 private:
  // What the blocks of a pool hold.
  enum Contents : uint32_t { Buffers, Images, AddressedBuffers, kKindsOfContents };

  struct Pool;
  struct Request;
  struct NewBlock;

  Result<BufferRange> createOwnBuffer(Request request);
  Result<> reserveRoom(uint32_t type, uint64_t size);
  void unreserveRoom(uint32_t type, uint64_t size);
  Result<Allocation> allocate(Request request);
  Result<Allocation> allocateOfType(const Request& request);
  Result<Allocation> allocateFromNewBlock(const Request& request, NewBlock plan);
  Result<> obtainMemory(MemoryBlock& block, uint64_t size, VkImage image);
  void returnMemory(const MemoryBlock& block);
  void traceReserved(int64_t change);
  bool release(const Allocation& allocation);
  // Returns whether any empty block is left.
  bool releaseEmptyBlocks(bool leaveSpare);
  bool sweep() noexcept override { return releaseEmptyBlocks(true); }
  Result<> synchronize(const BufferRange& range, uint64_t offset, uint64_t size, bool flush) const;
  void flushQuietly(const Allocation& allocation) const noexcept;

  // These need the lock.
  Pool& poolAt(uint32_t index);
  Allocation allocateShared(Pool& pool, const Request& request);
  Allocation reuseDedicated(Pool& pool, const Request& request);
  void reuse(Pool& pool, MemoryBlock& block);
  NewBlock planBlock(const Pool& pool, const Request& request) const;
  bool mayKeep(const MemoryBlock& block) const;
  void takeUnwanted(Pool& pool, std::list<MemoryBlock>& empty, bool leaveSpare,
                    std::list<MemoryBlock>& unwanted);

  const Device& device_;
  const bool fillNewMemory_;
  uint32_t allowedBufferTypes_ = 0;
  // The best of those for each MemoryUse.
  std::array<uint32_t, std::size(kBufferUses)> bufferTypes_ = {};
  uint64_t bufferAlignment_ = 0;
  std::array<std::atomic<uint64_t>, VK_MAX_MEMORY_HEAPS> heapUsage_ = {};
  std::atomic<uint32_t> blockCount_{0};
  std::atomic<uint64_t> borrowedBytes_{0};

  // Held while blocks go back, so that an allocation that has failed can wait for them.
  Mutex returnMutex_{LockRank::Cache};
  mutable Mutex mutex_{LockRank::Allocator};
  std::array<std::unique_ptr<Pool>, size_t{kKindsOfContents} * VK_MAX_MEMORY_TYPES> pools_;
  uint64_t allocatedBytes_ = 0;
  uint64_t tracedBytes_ = 0;
  bool isFrugal_ = false;
};

}  // namespace skua::vk

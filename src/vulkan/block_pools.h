// Hands out ranges of a few large blocks of GPU memory. A *pool* is the blocks of one memory type
// that have one kind of contents, so buffers and images never share a block. A block is *shared* by
// many ranges, or *dedicated* to one. A host-visible block of buffers is mapped for its whole life.
//
// Freeing a range gives no memory back to the driver, which is slow: it says when `trim()` has
// something to give back. The empty blocks that are left after that are spare memory. They are each
// pool's *reserve*, which is the shared block that it used last, and the blocks that are *kept*
// because the program churns (churn.h).
//
// It is thread-safe, and its lock is never held across a driver call.

#pragma once

#include <array>
#include <cstddef>
#include <list>
#include <memory>

#include "base/spares.h"
#include "vulkan/driver_memory.h"
#include "vulkan/tlsf.h"

namespace skua::vk {

// Every range starts and ends on a multiple of this: Vulkan lets no buffer offset alignment, and no
// non-coherent atom, be larger.
inline constexpr uint64_t kRangeUnit = 256;

enum class BlockContents : uint8_t { Buffers, Images, AddressedBuffers };
inline constexpr size_t kBlockContentsCount =
    static_cast<size_t>(BlockContents::AddressedBuffers) + 1;

struct MemoryBlock {
  VkDeviceMemory memory = VK_NULL_HANDLE;
  VkBuffer buffer = VK_NULL_HANDLE;  // Covers the block, unless that holds images.
  std::byte* mapped = nullptr;
  uint64_t size = 0;        // What the driver was asked for.
  uint64_t usableSize = 0;  // What `buffer` covers of that.
  uint32_t type = 0;
  BlockContents contents = BlockContents::Buffers;
  bool isDedicated = false;  // Holds one allocation, and is unknown to the pool's TLSF.
  bool isTied = false;  // Vulkan knows it as dedicated to one image, and allows no other in it.

  // Guarded by the lock of the BlockPools.
  std::list<MemoryBlock>::iterator position;
  bool isEmpty = false;
  Tlsf::Id wholeRange = nullptr;  // These two are set when it becomes empty.
  SweepCount lastUse = 0;
  // While the block is in use: it will be kept if it is empty again by this time. While it is
  // empty: non-zero if it is kept.
  Nanoseconds keepIfEmptyBy = 0;

  bool isKept() const { return isEmpty && keepIfEmptyBy != 0; }
  bool isSpare() const { return isEmpty && (!isDedicated || isKept()); }
};

struct RangeRequest {
  uint64_t size = 0;
  uint64_t alignment = 0;
  uint32_t type = 0;
  BlockContents contents = BlockContents::Buffers;
  // The rest is for an image.
  VkImage image = VK_NULL_HANDLE;
  bool wantsDedicated = false;  // A large range gets a dedicated block in any case.
  bool mustBeTied = false;      // See MemoryBlock::isTied.
};

struct Allocation {
  MemoryBlock* block = nullptr;
  uint64_t offset = 0;  // Within the block.
  uint64_t size = 0;
  Tlsf::Id id = nullptr;
  bool isSpilled = false;  // It is for the GPU's use, and lies in a slower heap for lack of room.
};

inline bool isOutOfMemory(const Result<Allocation>& result) {
  return !result && result.error().kind() == ErrorKind::OutOfMemory;
}

class BlockPools final : private SparePool {
 public:
  // With `mapsImages`, the host-visible blocks of images are mapped too.
  BlockPools(const Device& device, DriverMemory& driverMemory, Spares& spares, bool mapsImages);
  ~BlockPools();

  Result<Allocation> allocate(const RangeRequest& request);
  // Returns whether `trim()` is now worth calling. An allocation with no block is ignored.
  bool free(const Allocation& allocation);

  // Gives empty blocks back to the driver, less the reserves and the kept blocks that were used
  // lately.
  void trim() { releaseEmptyBlocks(true); }
  // Gives all of the empty blocks back.
  void returnEmptyBlocks() { releaseEmptyBlocks(false); }

  // Frugal pools keep no blocks but the reserves. Becoming so returns the others.
  void setFrugal(bool isFrugal);

  uint64_t allocatedBytes() const;

 private:
  struct Pool;
  struct NewBlock;

  Result<Allocation> allocateFromNewBlock(const RangeRequest& request, NewBlock plan);
  Result<> obtainMemory(MemoryBlock& block, VkImage image);
  void returnMemory(const MemoryBlock& block);
  // Returns whether any empty block is left.
  bool releaseEmptyBlocks(bool leaveSpare);
  bool sweep() noexcept override { return releaseEmptyBlocks(true); }

  // These need the lock.
  Pool& poolFor(uint32_t type, BlockContents contents);
  Allocation allocateShared(Pool& pool, const RangeRequest& request);
  Allocation reuseDedicated(Pool& pool, const RangeRequest& request);
  void reuse(Pool& pool, MemoryBlock& block);
  NewBlock planBlock(const Pool& pool, const RangeRequest& request) const;
  bool mayKeep(const MemoryBlock& block) const;
  void takeUnwanted(Pool& pool, std::list<MemoryBlock>& empty, bool leaveSpare,
                    std::list<MemoryBlock>& unwanted);

  const Device& device_;
  DriverMemory& driverMemory_;
  const bool mapsImages_;

  // Held while blocks go back, so that an allocation that has failed can wait for them.
  Mutex returnMutex_{LockRank::Cache};
  mutable Mutex mutex_{LockRank::Allocator};
  std::array<std::unique_ptr<Pool>, kBlockContentsCount * VK_MAX_MEMORY_TYPES> pools_;
  uint64_t allocatedBytes_ = 0;
  bool isFrugal_ = false;
};

}  // namespace skua::vk

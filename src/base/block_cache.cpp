#include "base/block_cache.h"

#include <array>
#include <new>
#include <utility>

namespace skua {
namespace {

constexpr size_t kGranule = 32;
constexpr size_t kMostCachedBytes = 1 << 20;

// AddressSanitizer finds a use after free only in memory that was really freed.
#ifdef __SANITIZE_ADDRESS__
constexpr size_t kSizeClasses = 1;
#else
constexpr size_t kSizeClasses = 17;
#endif

struct FreeBlock {
  FreeBlock* next;
};

// It has no destructor, so it still works for objects that are released late in a thread's end.
struct BlockCache {
  std::array<FreeBlock*, kSizeClasses> lists;
  size_t room;
  bool opened;
};
thread_local BlockCache blockCache{};

struct BlockCacheOwner {
  BlockCacheOwner() {
    blockCache.opened = true;
    blockCache.room = kMostCachedBytes;
  }
  BlockCacheOwner(const BlockCacheOwner&) = delete;
  BlockCacheOwner& operator=(const BlockCacheOwner&) = delete;

  ~BlockCacheOwner() {
    blockCache.room = 0;
    for (FreeBlock*& list : blockCache.lists) {
      while (list) {
        ::operator delete(std::exchange(list, list->next));
      }
    }
  }
};

size_t sizeClassOf(size_t size) { return (size + kGranule - 1) / kGranule; }

}  // namespace

void* takeBlock(size_t size) {
  const size_t sizeClass = sizeClassOf(size);
  if (sizeClass >= kSizeClasses) {
    return ::operator new(size);
  }
  BlockCache& cache = blockCache;
  if (FreeBlock* block = cache.lists[sizeClass]) {
    cache.lists[sizeClass] = block->next;
    cache.room += sizeClass * kGranule;
    return block;
  }
  // Only a thread that takes blocks keeps any.
  if (!cache.opened) {
    thread_local const BlockCacheOwner owner;
  }
  return ::operator new(sizeClass* kGranule);
}

void giveBlock(void* block, size_t size) noexcept {
  const size_t sizeClass = sizeClassOf(size);
  BlockCache& cache = blockCache;
  if (sizeClass >= kSizeClasses || cache.room < sizeClass * kGranule) {
    ::operator delete(block);
    return;
  }
  cache.room -= sizeClass * kGranule;
  cache.lists[sizeClass] = new (block) FreeBlock{cache.lists[sizeClass]};
}

}  // namespace skua

#include "base/block_cache.h"

#include <array>
#include <new>
#include <utility>

#include "base/compiler.h"
#include "base/system.h"

namespace skua {
namespace {

constexpr size_t kGranule = 32;
constexpr uint32_t kBlocksPerBatch = 32;

// AddressSanitizer finds a use after free only in memory that was really freed.
constexpr size_t kSizeClasses = kAddressSanitizer ? 1 : 17;

struct FreeBlock {
  FreeBlock* next;
  FreeBlock* nextBatch;  // Of the first block of a batch in the depot.
};

size_t sizeClassOf(size_t size) { return (size + kGranule - 1) / kGranule; }
size_t batchBytes(size_t sizeClass) { return sizeClass * kGranule * kBlocksPerBatch; }

void freeBlocks(FreeBlock* list) {
  while (list) {
    ::operator delete(std::exchange(list, list->next));
  }
}

// ---- The depot ----

// The batches of one size. The older ones have been there since before the last sweep.
struct Shelf {
  FreeBlock* newer;
  FreeBlock* older;
};

SKUA_NEVER_DESTROYED Mutex depotMutex{LockRank::Leaf};
std::array<Shelf, kSizeClasses> shelves{};
constinit IntrusiveList<BlockDepot> depotUsers;
std::atomic<uint64_t> depotBytes{0};

FreeBlock* takeBatch(size_t sizeClass) {
  if (depotBytes.load(std::memory_order_relaxed) == 0) {
    return nullptr;
  }
  const Lock lock(depotMutex);
  Shelf& shelf = shelves[sizeClass];
  FreeBlock*& batches = shelf.newer ? shelf.newer : shelf.older;
  if (!batches) {
    return nullptr;
  }
  depotBytes -= batchBytes(sizeClass);
  return std::exchange(batches, batches->nextBatch);
}

bool isAnySweepDue() {
  const BlockDepot* user = depotUsers.front();
  while (user && !user->isDue()) {
    user = depotUsers.after(*user);
  }
  return user != nullptr;
}

void giveBatch(size_t sizeClass, FreeBlock* batch) {
  Lock lock(depotMutex);
  if (!isAnySweepDue() ||
      depotBytes + batchBytes(sizeClass) > Spares::maxBytes(SpareKind::Objects)) {
    lock.unlock();
    freeBlocks(batch);
    return;
  }
  depotBytes += batchBytes(sizeClass);
  batch->nextBatch = std::exchange(shelves[sizeClass].newer, batch);
}

void freeOlderBatches() {
  for (size_t sizeClass = 0; sizeClass < kSizeClasses; ++sizeClass) {
    Lock lock(depotMutex);
    Shelf& shelf = shelves[sizeClass];
    FreeBlock* batch = std::exchange(shelf.older, std::exchange(shelf.newer, nullptr));
    lock.unlock();
    while (batch) {
      freeBlocks(std::exchange(batch, batch->nextBatch));
      depotBytes -= batchBytes(sizeClass);
    }
  }
}

// ---- A thread's own blocks ----

struct BlockCache {
  std::array<FreeBlock*, kSizeClasses> lists;
  std::array<uint32_t, kSizeClasses> counts;

  void close() {
    for (FreeBlock* list : lists) {
      freeBlocks(list);
    }
  }
};

// Returns the thread's cache if its empty list of that size has blocks now, and otherwise null.
BlockCache* refill(BlockCache* cache, size_t sizeClass) {
  // Only a thread that takes blocks keeps any.
  cache = cache ? cache : PerThread<BlockCache>::open();
  FreeBlock* batch = cache ? takeBatch(sizeClass) : nullptr;
  if (!batch) {
    return nullptr;
  }
  cache->lists[sizeClass] = batch;
  cache->counts[sizeClass] = kBlocksPerBatch;
  return cache;
}

}  // namespace

void* takeBlock(size_t size) {
  const size_t sizeClass = sizeClassOf(size);
  if (sizeClass >= kSizeClasses) {
    return ::operator new(size);
  }
  BlockCache* cache = PerThread<BlockCache>::find();
  if (!cache || !cache->lists[sizeClass]) {
    cache = refill(cache, sizeClass);
    if (!cache) {
      return ::operator new(sizeClass* kGranule);
    }
  }
  --cache->counts[sizeClass];
  return std::exchange(cache->lists[sizeClass], cache->lists[sizeClass]->next);
}

void giveBlock(void* block, size_t size) noexcept {
  const size_t sizeClass = sizeClassOf(size);
  BlockCache* cache = PerThread<BlockCache>::find();
  if (sizeClass >= kSizeClasses || !cache) {
    ::operator delete(block);
    return;
  }
  if (cache->counts[sizeClass] == kBlocksPerBatch) {
    giveBatch(sizeClass, std::exchange(cache->lists[sizeClass], nullptr));
    cache->counts[sizeClass] = 0;
  }
  ++cache->counts[sizeClass];
  cache->lists[sizeClass] = new (block) FreeBlock{cache->lists[sizeClass]};
}

BlockDepot::BlockDepot(Spares& spares) : SparePool(spares, SpareKind::Objects) {
  const Lock lock(depotMutex);
  depotUsers.pushBack(*this);
}

// No other device may be due to sweep what this one's objects have left.
BlockDepot::~BlockDepot() {
  Lock lock(depotMutex);
  ListNode<BlockDepot>::unlink();
  lock.unlock();
  freeOlderBatches();
  freeOlderBatches();
}

uint64_t BlockDepot::bytes() { return depotBytes; }

bool BlockDepot::sweep() noexcept {
  freeOlderBatches();
  return depotBytes != 0;
}

}  // namespace skua

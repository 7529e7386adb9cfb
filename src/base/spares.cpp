#include "base/spares.h"

namespace skua {
namespace {

constexpr uint64_t kMebibyte = 1 << 20;

// How many sweeps find a thing unused before it is freed. What is slow to make again stays longer.
constexpr SweepCount kShortLife = 2;
constexpr SweepCount kLongLife = 12;

// Items that are larger than they need to be get this fraction of a stack's bound.
constexpr uint64_t kUnneededShare = 8;

struct SpareRules {
  uint64_t maxBytes;
  SweepCount life;
};

constexpr SpareRules rulesOf(SpareKind kind) {
  switch (kind) {
    case SpareKind::Blocks: return {128 * kMebibyte, kShortLife};
    case SpareKind::Staging: return {4 * kMebibyte, kShortLife};
    case SpareKind::Commands: return {64 * kMebibyte, kShortLife};
    case SpareKind::Bundles: return {256 * kMebibyte, kLongLife};
    case SpareKind::Descriptors: return {16 * kMebibyte, kShortLife};
    case SpareKind::ImageViews: return {4 * kMebibyte, kShortLife};
    case SpareKind::Compiled: return {16 * kMebibyte, kLongLife};
    case SpareKind::Objects: return {4 * kMebibyte, kShortLife};
  }
  return {};
}

}  // namespace

uint64_t Spares::maxBytes(SpareKind kind) { return rulesOf(kind).maxBytes; }

void Spares::sweepAll() noexcept { sweep(kLongLife); }

// A pool stops being due before it is swept. So whatever is added to it meanwhile is either seen by
// this sweep, or makes it due again.
void Spares::sweep(SweepCount steps) noexcept {
  sweeps_ += steps;
  IntrusiveList<SparePool> pools;
  Lock lock(mutex_);
  pools.splice(due_);
  while (SparePool* pool = pools.popFront()) {
    pool->isDue_ = false;
    if (pool->owner_ && !pool->owner_->tryAddRef()) {
      continue;
    }
    lock.unlock();
    if (const auto owner = Ref<const RefCounted>::adopt(pool->owner_); pool->sweep()) {
      pool->requestSweep();
    }
    lock.lock();
  }
}

void Spares::enlist(SparePool& pool) noexcept {
  Lock lock(mutex_);
  if (pool.isDue_.exchange(true)) {
    return;
  }
  due_.pushBack(pool);
  lock.unlock();
  sweeper_.scheduleSweep();
}

SparePool::~SparePool() {
  const Lock lock(spares_.mutex_);
  unlink();
}

bool SparePool::isStale(SweepCount lastUse) const {
  return sweepCount() >= lastUse + rulesOf(kind_).life;
}

SpareStack::~SpareStack() {
  while (take<Spare>()) {
  }
}

Spare* SpareStack::pop() noexcept {
  const Lock lock(mutex_);
  Spare* item = items_.popBack();
  if (item) {
    countOut(*item);
  }
  return item;
}

void SpareStack::give(std::unique_ptr<Spare> item, uint64_t bytes, bool wasNeeded) noexcept {
  item->bytes_ = bytes;
  item->wasNeeded_ = wasNeeded;
  if (wasNeeded) {
    item->lastUse_ = sweepCount();
  }
  Lock lock(mutex_);
  if (hasRoomFor(*item) && !isStale(item->lastUse_)) {
    countIn(bytes);
    unneededBytes_ += wasNeeded ? 0 : bytes;
    items_.pushBack(*item.release());
    lock.unlock();
    requestSweep();
  }
}

// There is always room for one unneeded item, since two often take turns at one large job.
bool SpareStack::hasRoomFor(const Spare& item) const {
  return SparePool::hasRoomFor(item.bytes_) &&
         (item.wasNeeded_ || unneededBytes_ == 0 ||
          unneededBytes_ + item.bytes_ <= maxBytes() / kUnneededShare);
}

void SpareStack::countOut(const Spare& item) {
  SparePool::countOut(item.bytes_);
  unneededBytes_ -= item.wasNeeded_ ? 0 : item.bytes_;
}

bool SpareStack::sweep() noexcept {
  IntrusiveList<Spare> stale;
  Lock lock(mutex_);
  items_.moveIf(stale, [&](const Spare& item) { return isStale(item.lastUse_); });
  for (const Spare* item = stale.front(); item; item = stale.after(*item)) {
    countOut(*item);
  }
  const bool isAnyLeft = !items_.empty();
  lock.unlock();
  while (const Spare* item = stale.popFront()) {
    delete item;
  }
  return isAnyLeft;
}

}  // namespace skua
